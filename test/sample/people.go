package sample

import (
	"fmt"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

type person struct {
	login, domain string
	// sig is the group in whose code the person mostly works.
	sig string
	bot bool
}

func (p *person) identity() schemas.Person {
	return schemas.Person{Name: p.login, Email: p.login + "@" + p.domain}
}

var (
	queueRobot = &person{login: "merge-robot", domain: "example.com", bot: true}
	bots       = []*person{
		{login: "deps-bot", domain: "example.com", sig: "release", bot: true},
		{login: "docs-bot", domain: "example.org", sig: "docs", bot: true},
		{login: "image-bot", domain: "example.com", sig: "testing", bot: true},
	}
	sigs    = strings.Fields("node api-machinery storage network scheduling cli apps auth testing cluster-lifecycle autoscaling instrumentation docs release windows")
	roles   = strings.Fields("dev maintainer contributor lead tester operator intern")
	domains = strings.Fields("example.com example.org example.net cloud.example hosting.example linux.example telecom.example university.example")
)

// newPeople returns authors, the most active first.
func newPeople(d dice, count int) []*person {
	people := make([]*person, count)
	for i := range people {
		sig := favored(d, sigs)
		people[i] = &person{login: fmt.Sprintf("%s-%s-%d", sig, favored(d, roles), i+1), domain: favored(d, domains), sig: sig}
	}
	return people
}

package git

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// node is a commit's index in a graph.
type node int32

const noNode node = -1

// graph is the shape of a history without its text: about 80 bytes a commit.
type graph struct {
	// index is keyed by the first half of the id, which no accident repeats.
	index   map[[16]byte]node
	commits []vertex
	// parents holds every commit's parents, one run after another.
	parents []node

	people      []schemas.Person
	peopleIndex map[schemas.Person]int32
}

type vertex struct {
	firstParent, parentCount int32
	author                   int32
	authored, committed      uint32
	// read is false for a commit that is only known as a parent or a tip.
	read bool
	// edge marks a commit whose parents a shallow clone has cut off.
	edge bool
	// reader is the walker that has promised to read it, from 1.
	reader uint8
}

func newGraph() *graph {
	return &graph{index: map[[16]byte]node{}, peopleIndex: map[schemas.Person]int32{}}
}

// node returns the commit's index, adding the commit if it is new.
func (g *graph) node(sha string) node {
	var key [16]byte
	for i := range key {
		key[i] = nibble(sha[2*i])<<4 | nibble(sha[2*i+1])
	}
	n, found := g.index[key]
	if !found {
		n = node(len(g.commits))
		g.index[key] = n
		g.commits = append(g.commits, vertex{})
	}
	return n
}

// nibble is the value of a hexadecimal digit that git wrote.
func nibble(digit byte) byte { return digit&0xf + 9*(digit>>6) }

// fill records what an entry says about its commit.
func (g *graph) fill(n node, e *entry) {
	first := len(g.parents)
	for parent := range strings.FieldsSeq(e.parents) {
		g.parents = append(g.parents, g.node(parent))
	}
	author, known := g.peopleIndex[e.author]
	if !known {
		author = int32(len(g.people))
		person := schemas.Person{Name: strings.Clone(e.author.Name), Email: strings.Clone(e.author.Email)}
		g.peopleIndex[person] = author
		g.people = append(g.people, schemas.Person{Name: validText(person.Name), Email: validText(person.Email)})
	}
	v := &g.commits[n]
	v.firstParent, v.parentCount = int32(first), int32(len(g.parents)-first)
	v.author, v.authored, v.committed, v.read = author, e.authored, e.committed, true
}

func (g *graph) parentsOf(n node) []node {
	v := &g.commits[n]
	return g.parents[v.firstParent : v.firstParent+v.parentCount]
}

func (g *graph) firstParentOf(n node) node {
	if parents := g.parentsOf(n); len(parents) > 0 {
		return parents[0]
	}
	return noNode
}

// skewedUntil is the latest date of a commit that is dated after one of its
// children. Git ends a walk such as NEW ^OLD by dates, and can wrongly list a
// commit of OLD only if it is dated no later than this.
func (g *graph) skewedUntil() (latest uint32) {
	for n := range g.commits {
		for _, parent := range g.parentsOf(node(n)) {
			if date := g.commits[parent].committed; date > g.commits[n].committed {
				latest = max(latest, date)
			}
		}
	}
	return latest
}

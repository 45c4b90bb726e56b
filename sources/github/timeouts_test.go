package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

func (p *poller) wantNotices(parts ...string) {
	p.t.Helper()
	if notices := p.destination.Tally.Totals().Notices; !slices.EqualFunc(notices, parts, strings.Contains) {
		p.t.Errorf("got the notices %q, want %q", notices, parts)
	}
}

func timeOut(pull *fake.Pull) { pull.Slow = "reviews" }

func TestAPullRequestThatAlwaysTimesOutComesFromREST(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 60)
	repo.Edit(1, timeOut)
	repo.Edit(2, timeOut)
	p.read("example/widgets")
	p.wantAll(repo)
	p.wantNotices("example/widgets#1 lacks", "example/widgets#2 lacks")
	for number := 1; number <= 60; number++ {
		if got := p.pull(repo, number); (got.Reviews == nil) != (number <= 2) || int(got.Diff.Additions) != number {
			t.Errorf("got %+v", got)
		}
	}

	// A scan of updates must get past it too, to the edit before.
	for _, number := range []int{30, 2} {
		p.Advance(2 * overlap)
		repo.Edit(number, func(pull *fake.Pull) { pull.Title = "Edited" })
	}
	p.read("example/widgets")
	p.wantAll(repo)
}

func TestAPullRequestThatNoAPIReturnsIsADeadLetter(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 3)
	repo.Edit(3, timeOut)
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if strings.HasSuffix(r.URL.Path, "/pulls/3") {
			return fake.BadGateway
		}
		return nil
	})
	events, err := p.destination.Read(t, p.source("example/widgets"))
	var letters []string
	for _, event := range events {
		if event.Kind == schemas.KindDeadLetter {
			letters = append(letters, event.DeadLetter.Origin)
		}
	}
	if err != nil || countPulls(events) < 2 || !slices.Equal(slices.Compact(letters), []string{"github:example/widgets#3"}) {
		t.Errorf("got %d pull requests, the dead letters %q and error %v", countPulls(events), letters, err)
	}
}

func TestAListWhoseNextPageTimesOutIsUnknown(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 2)
	repo.Edit(1, func(pull *fake.Pull) { pull.Reviews = slices.Repeat(pull.Reviews, 60) })
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if r.Operation == "MoreOfPull" {
			return fake.BadGateway
		}
		return nil
	})
	p.read("example/widgets")
	p.wantAll(repo)
	p.wantNotices("example/widgets#1 lacks")
	if got := p.pull(repo, 1); got.Reviews != nil {
		t.Errorf("%d of 120 reviews were stored as all", len(got.Reviews))
	}
}

func TestAnOutageIsNotBlamedOnAPullRequest(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 1)
	repo.Edit(1, func(pull *fake.Pull) { pull.Reviews = slices.Repeat(pull.Reviews, 60) })
	failures := 0
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if (r.Operation == "MoreOfPull" || failures > 0) && failures <= maxTimeouts {
			failures++
			return fake.BadGateway
		}
		return nil
	})
	p.read("example/widgets")
	p.wantNotices()
	if got := p.pull(repo, 1); len(got.Reviews) != 120 {
		t.Errorf("got %d reviews", len(got.Reviews))
	}
}

func TestAPageDoesNotGrowBackToASizeThatJustTimedOut(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 800)
	p.TimeOutAbove(50)
	var sizes []any
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if isPage(r) {
			sizes = append(sizes, r.Variables["first"])
		}
		return nil
	})
	p.read("example/widgets")
	p.wantAll(repo)
	if got, want := fmt.Sprint(sizes), "[89 44 44 44 44 66 33 33 33 33"+strings.Repeat(" 49", 11)+"]"; got != want {
		t.Errorf("page sizes: %s, want %s", got, want)
	}
}

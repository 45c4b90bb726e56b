package github

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

// poller reads from a fake and keeps the newest sighting of each pull request.
type poller struct {
	*fake.Server
	t           *testing.T
	config      Config
	destination pipelinetest.Destination
	pulls       map[string]schemas.Event
}

func start(t *testing.T, token string) *poller {
	t.Parallel()
	server := fake.Start(t)
	return &poller{Server: server, t: t, config: Config{URL: server.URL, Token: token}, pulls: map[string]schemas.Event{}}
}

func bothModes(t *testing.T, test func(*testing.T, *poller)) {
	t.Parallel()
	for name, token := range map[string]string{"GraphQL": fake.Token, "REST": ""} {
		t.Run(name, func(t *testing.T) { test(t, start(t, token)) })
	}
}

func (p *poller) source(target string) pipeline.Source {
	p.t.Helper()
	client, err := NewClient(p.config)
	if err != nil {
		p.t.Fatal(err)
	}
	source, err := client.Source(target)
	if err != nil {
		p.t.Fatal(err)
	}
	return source
}

func (p *poller) try(target string) ([]schemas.Event, error) {
	p.t.Helper()
	events, err := p.destination.Read(p.t, p.source(target))
	for _, event := range events {
		if event.Kind == schemas.KindDeadLetter {
			p.t.Errorf("dead letter: %s", event.DeadLetter.Reason)
		}
		if event.Kind != schemas.KindPull {
			continue
		}
		if key := fmt.Sprint(event.RepoID, "#", event.Pull.Number); event.AsOf.After(p.pulls[key].AsOf) {
			p.pulls[key] = event
		}
	}
	return events, err
}

func (p *poller) read(target string) []schemas.Event {
	p.t.Helper()
	events, err := p.try(target)
	if err != nil {
		p.t.Fatal(err)
	}
	return events
}

func (p *poller) pull(repo *fake.Repo, number int) *schemas.Pull {
	return p.pulls[fmt.Sprint(repo.ID, "#", number)].Pull
}

// wantAll requires exactly the merged pull requests, each as it is now.
func (p *poller) wantAll(repos ...*fake.Repo) {
	p.t.Helper()
	merged := 0
	for _, repo := range repos {
		for _, want := range repo.Pulls() {
			if want.MergedAt.IsZero() {
				continue
			}
			merged++
			if got := p.pull(repo, want.Number); got == nil || got.Title != want.Title || fmt.Sprint(got.Labels) != fmt.Sprint(want.Labels) {
				p.t.Fatalf("%s#%d is %+v, want %+v", repo.Name, want.Number, got, want)
			}
		}
	}
	if len(p.pulls) != merged {
		p.t.Fatalf("got %d pull requests, want %d", len(p.pulls), merged)
	}
}

func countPulls(events []schemas.Event) (count int) {
	for _, event := range events {
		if event.Kind == schemas.KindPull {
			count++
		}
	}
	return count
}

func isPage(r fake.Request) bool {
	return r.Operation == "Pulls" || r.URL.Query().Has("page")
}

func TestEveryField(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("Example/Widgets", 0)
	in := fake.Merged(7)
	in.Author, in.MergedBy, in.Closes, in.EnqueuedAt = "updater[bot]", "", []int{3}, in.MergedAt.Add(-time.Minute)
	in.Assignees, in.Unassigned = []string{"owner-one"}, []string{"owner-two"}
	in.Reviews = append(in.Reviews, fake.Review{Author: "drafter", State: "PENDING"})
	repo.Add(in)
	p.read("example/widgets")
	want := &schemas.Pull{
		Number: 7, Title: in.Title, Body: &in.Body, Author: "updater[bot]", MergeSHA: in.MergeSHA, Base: "main", Head: "Example/topic-7",
		CreatedAt: in.CreatedAt, MergedAt: in.MergedAt, FirstCommitAt: in.FirstCommitAt, EnqueuedAt: in.EnqueuedAt,
		Commits: 2, Diff: &schemas.Diff{Additions: 7, ChangedFiles: 3}, Labels: in.Labels, Assignees: []string{"owner-one"},
		Reviews: []schemas.Review{{Author: "reviewer-one", At: in.Reviews[0].At}, {Author: "reviewer-two", Approved: true, At: in.Reviews[1].At}},
		Closes:  []schemas.Issue{{Repo: "example/widgets", Number: 3}},
	}
	if diff := cmp.Diff(want, p.pull(repo, 7)); diff != "" {
		t.Error(diff)
	}
}

func TestInnerListsAreReadToTheirEnds(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 1)
	repo.Edit(1, func(pull *fake.Pull) {
		pull.Commits, pull.Labels, pull.Reviews, pull.EnqueuedAt = 251, nil, nil, fake.Epoch
		for i := range 350 {
			pull.Reviews = append(pull.Reviews, fake.Review{Author: fmt.Sprint("reviewer-", i), State: "COMMENTED", At: fake.Epoch})
			if i < 101 {
				pull.Labels, pull.Closes = append(pull.Labels, fmt.Sprint("label-", i)), append(pull.Closes, i+1)
				pull.Assignees = append(pull.Assignees, fmt.Sprint("owner-", i))
			}
		}
	})
	p.read("example/widgets")
	got := p.pull(repo, 1)
	if diff := cmp.Diff([]int{251, 101, 350, 101, 101}, []int{int(got.Commits), len(got.Labels), len(got.Reviews), len(got.Closes), len(got.Assignees)}); diff != "" || got.EnqueuedAt.IsZero() {
		t.Errorf("enqueued at %v; commits, labels, reviews, issues, assignees:\n%s", got.EnqueuedAt, diff)
	}
}

func TestChangesDuringAScanAreNotMissed(t *testing.T) {
	bothModes(t, func(_ *testing.T, p *poller) {
		repo := p.AddRepo("example/widgets", 400)
		for number := 10; number <= 400; number += 10 {
			repo.Edit(number, func(pull *fake.Pull) { pull.MergedAt, pull.Closed = time.Time{}, true })
		}
		for _, bulk := range []int{0, 250} { // during the history, then during a long scan of updates
			for number := 1; number <= bulk; number++ {
				repo.Edit(number, func(pull *fake.Pull) { pull.Title += " in bulk" })
			}
			p.Advance(2 * overlap)
			pages := 0
			p.Intercept(func(r fake.Request) http.HandlerFunc {
				if isPage(r) {
					if pages++; pages == 2 || pages == 3 {
						repo.Edit(pages, func(pull *fake.Pull) { pull.Title += " edited" })
						repo.Edit(pages*10+bulk, func(pull *fake.Pull) { pull.Closed = false })
						repo.Edit(pages*10+20+bulk, fake.Merge)
					}
				}
				return nil
			})
			p.read("example/widgets")
			p.wantAll(repo)
		}
	})
}

func TestAScanResumesAtItsPage(t *testing.T) {
	bothModes(t, func(t *testing.T, p *poller) {
		repo := p.AddRepo("example/widgets", 350)
		pages := 0
		p.Intercept(func(r fake.Request) http.HandlerFunc {
			if isPage(r) {
				if pages++; pages == 3 {
					return http.NotFound
				}
			}
			return nil
		})
		first, err := p.try("example/widgets")
		if err == nil {
			t.Fatal("no error")
		}
		if total := countPulls(first) + countPulls(p.read("example/widgets")); total != 350 {
			t.Errorf("the two runs sent %d pull requests", total)
		}
		p.wantAll(repo)
	})
}

func TestAnIdlePollIsFree(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 200)
	p.read("example/widgets")
	poll := func(want fake.Usage) {
		t.Helper()
		p.TakeUsage()
		p.read("example/widgets")
		if got := p.TakeUsage(); got != want {
			t.Errorf("a poll cost %+v, want %+v", got, want)
		}
	}
	poll(fake.Usage{Requests: 1})
	repo.Edit(5, func(pull *fake.Pull) { pull.Labels = []string{"first"} })
	poll(fake.Usage{Requests: 3, Core: 2, Points: 1})
	// A second edit in the same second leaves the update time as it was.
	at := repo.Pulls()[4].UpdatedAt
	repo.Edit(5, func(pull *fake.Pull) { pull.Labels, pull.UpdatedAt = nil, at })
	p.Advance(2 * overlap)
	poll(fake.Usage{Requests: 3, Core: 2, Points: 1})
	poll(fake.Usage{Requests: 1})
	p.wantAll(repo)
}

func TestLimitsAreWaitedOut(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*poller) http.HandlerFunc{
		"403":     func(*poller) http.HandlerFunc { return fake.SecondaryLimit(http.StatusForbidden) },
		"429":     func(*poller) http.HandlerFunc { return fake.SecondaryLimit(http.StatusTooManyRequests) },
		"primary": func(p *poller) http.HandlerFunc { p.Exhaust(fake.GraphQL); p.Exhaust(fake.Anonymous); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(t *testing.T, p *poller) {
				repo := p.AddRepo("example/widgets", 150)
				var asked []time.Time
				p.Intercept(func(r fake.Request) http.HandlerFunc {
					if isPage(r) {
						if asked = append(asked, time.Now()); len(asked) == 2 {
							return fault(p)
						}
					}
					return nil
				})
				p.read("example/widgets")
				p.wantAll(repo)
				// A primary quota may happen to reset before it refuses anything.
				if len(asked) > 3 || (len(asked) == 3 && asked[2].Sub(asked[1]) < time.Second) {
					t.Errorf("pages were asked for at %v", asked)
				}
			})
		})
	}
}

func TestPauses(t *testing.T) {
	const date, reset = "Wed, 01 Jan 2020 00:00:00 GMT", "1577837400" // ten minutes apart
	for _, test := range []struct {
		retryAfter, remaining string
		refusals              int
		want                  time.Duration
	}{
		{"30", "0", 0, 30 * time.Second},
		{"", "0", 0, 10 * time.Minute},
		{"", "4000", 0, time.Minute},
		{"", "4000", 2, 4 * time.Minute},
		{"999999", "", 0, time.Hour},
	} {
		header := http.Header{"Date": {date}, "Retry-After": {test.retryAfter}, "X-Ratelimit-Remaining": {test.remaining}, "X-Ratelimit-Reset": {reset}}
		if got := limitOf(reply{header: header}).pause(test.refusals); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestATimeoutHalvesThePage(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 800)
	p.TimeOutAbove(50)
	var sizes []any
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if isPage(r) {
			if sizes = append(sizes, r.Variables["first"]); len(sizes) == 2 {
				p.TimeOutAbove(0)
				return fake.QueryFailed
			}
		}
		return nil
	})
	p.read("example/widgets")
	p.wantAll(repo)
	if got := fmt.Sprint(sizes); got != "[89 44 22 22 22 22"+strings.Repeat(" 33", 12)+" 67 67 67 67 89]" {
		t.Errorf("page sizes: %s", got)
	}
}

func TestPartialErrors(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 5)
	for number, field := range map[int]string{2: "additions", 3: "closingIssuesReferences", 4: "labels"} {
		repo.Edit(number, func(pull *fake.Pull) { pull.Unavailable = field })
	}
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if r.Variables["number"] == 4.0 {
			repo.Edit(4, func(pull *fake.Pull) { pull.Unavailable = "" })
		}
		return nil
	})
	p.read("example/widgets")
	p.wantAll(repo)
	if got := p.pull(repo, 2); got.Diff.Additions != 2 || got.Reviews != nil {
		t.Errorf("a null node should come from REST: %+v", got)
	}
	if got := p.pull(repo, 3); got.Closes != nil || len(got.Reviews) != 2 {
		t.Errorf("only the failed list should be unknown: %+v", got)
	}
	if notices := p.destination.Tally.Totals().Notices; len(notices) != 2 {
		t.Errorf("notices: %q", notices)
	}
}

func TestRenameAndReuseOfAName(t *testing.T) {
	bothModes(t, func(t *testing.T, p *poller) {
		repo := p.AddRepo("example/old", 3)
		p.read("example/old")
		repo.Rename("Elsewhere/New")
		events := p.read("example/old")
		if len(events) != 2 || events[0].Repo != "example/old" || !events[0].NamedAt.Equal(fake.Epoch) ||
			events[1].Repo != "elsewhere/new" || events[1].NamedAt.Before(repo.UpdatedAt) || events[0].RepoID != events[1].RepoID {
			t.Fatalf("a rename sent %+v", events)
		}
		successor := p.AddRepo("example/old", 2) // no newer than the cursor of the first
		p.read("example/old")
		p.wantAll(repo, successor)
	})
}

func TestOwner(t *testing.T) {
	bothModes(t, func(_ *testing.T, p *poller) {
		repos := []*fake.Repo{p.AddRepo("example/one", 3), p.AddRepo("example/empty", 0)}
		p.AddRepo("other/one", 3)
		p.read("Example")
		p.wantAll(repos...)
		repos = append(repos, p.AddRepo("example/later", 2))
		repos[0].Edit(1, func(pull *fake.Pull) { pull.Title = "Edited" })
		p.read("example")
		p.wantAll(repos...)
	})
}

func TestALargeOwnerIsCheapToPollAndSurvivesABadRepository(t *testing.T) {
	p := start(t, fake.Token)
	var repos []*fake.Repo
	for i := range 120 {
		repos = append(repos, p.AddRepo(fmt.Sprint("example/part-", i), 1))
	}
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if strings.Contains(r.URL.Path, "/part-0") {
			return http.NotFound
		}
		return nil
	})
	if _, err := p.try("example"); err == nil || !strings.Contains(err.Error(), "example/part-0: not found") {
		t.Errorf("got %v", err)
	}
	p.wantAll(repos[1:]...)
	p.Intercept(nil)
	p.read("example")
	p.TakeUsage()
	p.read("example")
	p.wantAll(repos...)
	if got := p.TakeUsage(); got != (fake.Usage{Requests: 2, Points: 2}) {
		t.Errorf("an idle poll cost %+v", got)
	}
}

func TestATokenAddsWhatAnAnonymousLoadLacked(t *testing.T) {
	p := start(t, "")
	repo := p.AddRepo("example/widgets", 1)
	repo.Host = "git.example.com"
	p.read("example/widgets")
	if got := p.pull(repo, 1); got.Diff != nil || got.Reviews != nil {
		t.Errorf("the list has no sizes or reviews: %+v", got)
	}
	p.config.Token = fake.Token
	events := p.read("example/widgets")
	if got := events[len(events)-1]; got.Repo != "git.example.com/example/widgets" || len(got.Pull.Reviews) != 2 {
		t.Errorf("got %+v", got)
	}
}

func (p *poller) useApp() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		p.t.Fatal(err)
	}
	p.TrustApp(&key.PublicKey)
	p.config.App = App{fake.AppID, fake.Installation, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})}
}

func TestApp(t *testing.T) {
	p := start(t, "")
	repo := p.AddRepo("example/widgets", 1)
	p.useApp()
	p.read("example/widgets")
	if got := p.pull(repo, 1); len(got.Reviews) != 2 {
		t.Errorf("got %+v", got)
	}
	p.config.App.ID++
	if _, err := p.try("example/widgets"); err == nil || !strings.Contains(err.Error(), "check the App's id") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsReachNoOtherHost(t *testing.T) {
	p := start(t, fake.Token)
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	p.Intercept(func(r fake.Request) http.HandlerFunc {
		if r.Method == http.MethodPost {
			return nil
		}
		return http.RedirectHandler(other.URL, http.StatusMovedPermanently).ServeHTTP
	})
	for range 2 {
		if _, err := p.try("example/widgets"); err == nil || !strings.Contains(err.Error(), "another host") || reached.Load() {
			t.Errorf("got %v; the other host was reached: %v", err, reached.Load())
		}
		p.useApp()
	}
}

func TestRefusalsAreExplained(t *testing.T) {
	p := start(t, fake.Token)
	for _, test := range []struct{ token, target, want string }{
		{fake.Token, "example/absent", "credentials may read it"},
		{fake.Token, "absent", "not found"},
		{"", "example/absent", "set GITHUB_TOKEN if it is private"},
		{"ghp_expired", "example/absent", "refused the credentials"},
	} {
		p.config.Token = test.token
		if _, err := p.try(test.target); err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "ghp_") {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestAServerThatNeverAnsweredFailsAtOnce(t *testing.T) {
	p := start(t, fake.Token)
	gone := httptest.NewServer(nil)
	gone.Close()
	p.config.URL = gone.URL
	if _, err := p.try("example/widgets"); err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), "cannot reach") {
		t.Errorf("got %v", err)
	}
}

func TestAForbiddenListCostsNoFurtherQuery(t *testing.T) {
	p := start(t, fake.Token)
	repo := p.AddRepo("example/widgets", 0)
	pull := fake.Merged(1)
	pull.Forbidden = "closingIssuesReferences"
	repo.Add(pull)
	p.read("example/widgets")
	if got, points := p.pull(repo, 1), p.TakeUsage().Points; got.Closes != nil || points != 4 || len(p.destination.Tally.Totals().Notices) != 1 {
		t.Errorf("got %+v for %d points", got, points)
	}
}

func TestConfiguration(t *testing.T) {
	for typed, want := range map[string]string{
		"https://github.com":              "https://api.github.com/ https://api.github.com/graphql",
		"https://api.github.com/":         "https://api.github.com/ https://api.github.com/graphql",
		"git.example.com":                 "https://git.example.com/api/v3/ https://git.example.com/api/graphql",
		"https://git.example.com/api/v3/": "https://git.example.com/api/v3/ https://git.example.com/api/graphql",
		"https://example.ghe.com":         "https://api.example.ghe.com/ https://api.example.ghe.com/graphql",
		"http://git.example.com":          "unencrypted",
		"https://me:pw@git.example.com":   "no user or password",
	} {
		client, err := NewClient(Config{URL: typed, Token: "token"})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(client.rest, client.graphQL)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
	for _, typed := range []string{"", "a/..", "a/b/c", "a/b?x=1", "../b", "a b"} {
		if _, err := new(Client).Source(typed); err == nil {
			t.Errorf("%q was accepted", typed)
		}
	}
}

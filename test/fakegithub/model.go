package fakegithub

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Pull is a pull request. It is merged if MergedAt is set, else open unless Closed.
type Pull struct {
	Number int
	// A login that ends in "[bot]" is an app, and "" a deleted account.
	Title, Body, Author, MergedBy              string
	CreatedAt, UpdatedAt, MergedAt, EnqueuedAt time.Time
	Closed                                     bool
	MergeSHA                                   string
	FirstCommitAt                              time.Time
	Commits, Additions, Deletions, Files       int
	Labels, Assignees, Unassigned              []string
	Reviews                                    []Review
	// Closes holds numbers of issues in the same repository.
	Closes []int
	// Each of these names a GraphQL field that fails for this pull request.
	Unavailable, Forbidden string
	// Slow names a GraphQL field that makes any query for it end in a 502.
	Slow string
}

// Review has a State of GraphQL's PullRequestReviewState.
type Review struct {
	Author, State string
	At            time.Time
}

// Epoch is when generated repositories were created.
var Epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// Merged returns a merged pull request with two reviews and two labels, all set by its number.
func Merged(number int) Pull {
	created := Epoch.Add(time.Duration(number) * 10 * time.Minute)
	merged := created.Add(3 * time.Hour)
	return Pull{
		Number: number, Title: fmt.Sprintf("Change part %d", number), Body: fmt.Sprintf("Explains part %d.", number),
		Author: fmt.Sprintf("author-%d", number%50), MergedBy: "maintainer-one",
		CreatedAt: created, UpdatedAt: merged, MergedAt: merged, FirstCommitAt: created.Add(-time.Hour),
		MergeSHA: sha("merge", number), Commits: 1 + number%3, Additions: number % 100, Deletions: number % 7, Files: 1 + number%5,
		Labels:  []string{"kind/bug", fmt.Sprintf("area/part-%d", number%10)},
		Reviews: []Review{{"reviewer-one", "COMMENTED", created.Add(time.Hour)}, {"reviewer-two", "APPROVED", created.Add(2 * time.Hour)}},
	}
}

func sha(parts ...any) string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, parts...))) }

// Repo is a repository. One that no server holds can still render payloads.
type Repo struct {
	ID int
	// Name is owner/name, and Host that of its web pages, by default github.com.
	Name, Host string
	UpdatedAt  time.Time

	server              *Server
	byCreated, byUpdate []*Pull
}

func (r *Repo) url() string { return "https://" + cmp.Or(r.Host, "github.com") + "/" + r.Name }

func (r *Repo) owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

// position is a pull request's place in an ordered list, and what a cursor holds.
type position struct{ second, number int64 }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.second, other.second), cmp.Compare(p.number, other.number))
}

func createdPosition(p *Pull) position { return position{p.CreatedAt.Unix(), int64(p.Number)} }
func updatedPosition(p *Pull) position { return position{p.UpdatedAt.Unix(), int64(p.Number)} }

func search(list []*Pull, place func(*Pull) position, at position) (int, bool) {
	return slices.BinarySearchFunc(list, at, func(p *Pull, at position) int { return place(p).compare(at) })
}

func insert(list []*Pull, place func(*Pull) position, p *Pull) []*Pull {
	i, _ := search(list, place, place(p))
	return slices.Insert(list, i, p)
}

// AddRepo creates a repository with n pull requests of [Merged]. It ends any redirect from the name.
func (s *Server) AddRepo(name string, n int) *Repo {
	s.mu.Lock()
	repo := &Repo{ID: 1000 + len(s.repos), Name: name, UpdatedAt: Epoch, server: s}
	s.repos, s.names[strings.ToLower(name)] = append(s.repos, repo), repo
	s.mu.Unlock()
	for number := 1; number <= n; number++ {
		repo.Add(Merged(number))
	}
	return repo
}

// Add stores a pull request with the times that it has.
func (r *Repo) Add(p Pull) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.byCreated, r.byUpdate = insert(r.byCreated, createdPosition, &p), insert(r.byUpdate, updatedPosition, &p)
}

// Edit changes a pull request now, and returns it.
func (r *Repo) Edit(number int, change func(*Pull)) Pull {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	p := r.pull(number)
	i, _ := search(r.byUpdate, updatedPosition, updatedPosition(p))
	r.byUpdate = slices.Delete(r.byUpdate, i, i+1)
	p.UpdatedAt = r.server.now()
	change(p)
	r.byUpdate = insert(r.byUpdate, updatedPosition, p)
	return *p
}

// Merge is a change for [Repo.Edit].
func Merge(p *Pull) { p.MergedAt = p.UpdatedAt }

// Pulls returns the pull requests as they are now, oldest first.
func (r *Repo) Pulls() []Pull {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return each(r.byCreated, func(p *Pull) Pull { return *p })
}

// Rename renames or transfers the repository. Its old name redirects.
func (r *Repo) Rename(name string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.Name, r.UpdatedAt, r.server.names[strings.ToLower(name)] = name, r.server.now(), r
}

func (r *Repo) pull(number int) *Pull {
	if i := slices.IndexFunc(r.byCreated, func(p *Pull) bool { return p.Number == number }); i >= 0 {
		return r.byCreated[i]
	}
	return nil
}

func each[From, To any](list []From, one func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = one(item)
	}
	return converted
}

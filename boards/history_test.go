package boards_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

const (
	// appRepo has every source, and the answers that the tests expect.
	appRepo = "example/app"
	// bareRepo has one direct commit.
	bareRepo = "example/bare"
	// markup is the title, author, label and branch in oddRepo.
	markup  = `<script>alert("x")</script>,{'\&$__toTime?%41`
	oddRepo = `example/<b>a,b'\"{c}%41`
)

// at is a time, in hours from Monday, 1 January 2024.
func at(hours float64) time.Time {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(hours * float64(time.Hour)))
}

var (
	one   = schemas.Person{Name: "author-one", Email: "one@example.com"}
	two   = schemas.Person{Name: "author-two", Email: "two@example.org"}
	three = schemas.Person{Name: "author-three", Email: "author-three@users.noreply.github.com"}
	bot   = schemas.Person{Name: "deps[bot]", Email: "deps@example.net"}
	robot = schemas.Person{Name: "merge-robot", Email: "robot@example.com"}

	taggedAt = map[string]float64{"v1.0.0": 20, "v1.1.0": 40, "v1.0.1": 90}
)

// change is a commit and, if pull is set, the API's report of it. One with a number came through the submit queue.
type change struct {
	number            uint32
	author            schemas.Person
	started, merged   float64
	title, body       string
	batch             string
	branch, tag, path string
	lines             uint32
	pull              *schemas.Pull
}

func note(text string) string { return "\n\n```release-note\n" + text + "\n```" }

func appHistory() []schemas.Event {
	const batch = " (batch tested with PRs 2, 3)"
	changes := events(appRepo,
		change{author: one, merged: 1, title: "Start the project", lines: 5, path: "docs/index.md", tag: "v1.0.0"},
		change{number: 1, author: one, started: 8, merged: 10, title: "Stop the agent's crash", lines: 20, path: "pkg/agent/run.go", tag: "v1.0.0",
			body: "Fixes #100\n\n/assign @reviewer-one" + note("The agent no longer crashes."),
			pull: &schemas.Pull{CreatedAt: at(9), EnqueuedAt: at(9.75), Labels: []string{"sig/node", "kind/bug", "area/agent"}, Assignees: []string{"reviewer-one"},
				Reviews: []schemas.Review{{Author: "reviewer-one", Approved: true, At: at(9.5)}}}},
		change{number: 2, author: two, started: 24, merged: 30, title: "Add volumes", batch: batch, lines: 200, path: "pkg/volume/new/mount.go", tag: "v1.1.0",
			body: "Thanks to @author-one for the Design." + note("ACTION REQUIRED: name each disk."),
			pull: &schemas.Pull{CreatedAt: at(26), EnqueuedAt: at(29.5), Labels: []string{"sig/node", "sig/storage", "kind/feature"},
				Reviews: []schemas.Review{{Author: "reviewer-one", At: at(28)}, {Author: "reviewer-two", Approved: true, At: at(29)}}}},
		change{number: 3, author: one, started: 27, merged: 31, title: "Tidy the agent", batch: batch, lines: 40, path: "pkg/agent/run.go", tag: "v1.1.0",
			body: "/kind cleanup" + note("NONE"),
			pull: &schemas.Pull{CreatedAt: at(28), EnqueuedAt: at(30), Labels: []string{"kind/cleanup"}, Reviews: []schemas.Review{}}},
		// Nothing lands on Wednesday.
		change{number: 4, author: one, started: 79, merged: 80, title: `Revert "Add volumes"`, body: "Reverts example/app#2", lines: 200, path: "pkg/volume/new/mount.go"},
		change{author: bot, merged: 82, title: "chore(deps): bump the parser (#5)", lines: 2, path: "pkg/go.mod"},
		change{number: 6, author: three, started: 83, merged: 84, title: "Automated cherry pick of #1", body: "Cherry pick of #1 on release-1.0.",
			branch: "release-1.0", lines: 20, path: "pkg/agent/run.go", tag: "v1.0.1"},
	)
	for _, tag := range []schemas.Tag{{Name: "v1.0.0", SHA: sha(10)}, {Name: "v1.1.0", SHA: sha(31), Parents: []string{"v1.0.0"}}, {Name: "v1.0.1", SHA: sha(84), Parents: []string{"v1.0.0"}}} {
		tag.TaggedAt = at(taggedAt[tag.Name])
		changes = append(changes, schemas.Event{Kind: schemas.KindTag, Source: schemas.SourceGit, Repo: appRepo, AsOf: at(100), Tag: &tag})
	}
	return changes
}

func otherHistories() []schemas.Event {
	return append(events(bareRepo, change{author: one, merged: 500, title: "Start"}),
		events(oddRepo, change{number: 1, author: two, started: 1, merged: 2, title: markup, branch: markup,
			pull: &schemas.Pull{Author: markup, Labels: []string{"sig/" + markup}}})...)
}

func sha(merged float64) string { return fmt.Sprintf("%04x%036d", int(merged), 1) }

func events(repo string, changes ...change) (all []schemas.Event) {
	for _, c := range changes {
		commit := &schemas.Commit{
			SHA: sha(c.merged), Parents: 1, Message: c.title, Author: c.author, Committer: c.author, AuthoredAt: at(c.merged), CommittedAt: at(c.merged),
			Branch: "main", Mainline: true, Position: uint32(c.merged),
		}
		if c.branch != "" {
			commit.Branch, commit.OffDefault = c.branch, true
		}
		if c.tag != "" {
			commit.Tags, commit.TaggedAt = []string{c.tag}, at(taggedAt[c.tag])
		}
		if c.path != "" {
			commit.Diff = &schemas.Diff{Additions: c.lines - 1, Deletions: 1, ChangedFiles: 1, Files: []schemas.File{{Path: c.path, Additions: c.lines - 1, Deletions: 1}}}
		}
		if c.number > 0 {
			commit.Message = fmt.Sprintf("Merge pull request #%d from %s/topic\n\nAutomatic merge from submit-queue%s\n\n%s\n\n%s", c.number, c.author.Name, c.batch, c.title, c.body)
			commit.Parents, commit.Author, commit.Committer = 2, robot, robot
			commit.Merged = &schemas.MergedBranch{Head: sha(c.merged + 1000), Commits: 1, FirstCommitAt: at(c.started), Authors: []schemas.Person{c.author}}
		}
		all = append(all, schemas.Event{Kind: schemas.KindCommit, Source: schemas.SourceGit, Repo: repo, AsOf: at(1000), Commit: commit})
		if p := c.pull; p != nil {
			p.Number, p.Title, p.Body, p.MergeSHA, p.MergedAt = c.number, c.title, &c.body, commit.SHA, commit.CommittedAt
			all = append(all, schemas.Event{Kind: schemas.KindPull, Source: schemas.SourceAPI, Repo: repo, AsOf: p.MergedAt, Pull: p})
		}
	}
	return all
}

func open(t *testing.T, dsn string) *clickhouse.Store {
	t.Helper()
	store, err := clickhouse.Open(t.Context(), dsn)
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

func load(t *testing.T, store *clickhouse.Store, events []schemas.Event) {
	t.Helper()
	reader, err := parser.New(parser.Config{})
	must(t, err)
	must(t, store.Write(t.Context(), pipeline.ParseStage(reader, new(pipeline.Tally))(events)))
	must(t, store.Fold(t.Context()))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

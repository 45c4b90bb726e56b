package git_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/git"
	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// tables applies events as the stored tables do.
type tables struct {
	pipelinetest.Destination
	commits map[string]schemas.Commit
	tags    map[string]schemas.Tag
	asOf    map[string]time.Time
}

func newTables() *tables {
	return &tables{commits: map[string]schemas.Commit{}, tags: map[string]schemas.Tag{}, asOf: map[string]time.Time{}}
}

func (s *tables) apply(events []schemas.Event) {
	for _, event := range events {
		switch event.Kind {
		case schemas.KindCommit:
			commit := *event.Commit
			commit.Revised = false
			if s.commits[commit.SHA], s.asOf[commit.SHA] = commit, event.AsOf; event.Retracted {
				delete(s.commits, commit.SHA)
			}
		case schemas.KindTag:
			if s.tags[event.Tag.Name], s.asOf[event.Tag.Name] = *event.Tag, event.AsOf; event.Retracted {
				delete(s.tags, event.Tag.Name)
			}
		case schemas.KindSweep:
			maps.DeleteFunc(s.commits, func(sha string, _ schemas.Commit) bool { return s.asOf[sha].Before(event.AsOf) })
			maps.DeleteFunc(s.tags, func(name string, _ schemas.Tag) bool { return s.asOf[name].Before(event.AsOf) })
		}
	}
}

func newSource(t *testing.T, config git.Config) *git.Source {
	t.Helper()
	source, err := git.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// load makes one pass and returns its events.
func (s *tables) load(t *testing.T, config git.Config) []schemas.Event {
	t.Helper()
	events, err := s.Read(t, newSource(t, config))
	if err != nil {
		t.Fatal(err)
	}
	s.apply(events)
	return events
}

func load(t *testing.T, config git.Config) *tables {
	t.Helper()
	loaded := newTables()
	loaded.load(t, config)
	return loaded
}

// losingCursor drops the checkpoint that ends a scan, as a crash just before it would.
type losingCursor struct{ *tables }

func (l losingCursor) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	if cursors[0].Position != "loading" {
		return errors.New("killed")
	}
	return l.tables.SaveCursors(ctx, cursors)
}

func (l losingCursor) Write(_ context.Context, events []schemas.Event) error {
	l.apply(events)
	return nil
}

func (s *tables) loadAndCrash(t *testing.T, config git.Config) {
	t.Helper()
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], losingCursor{s}, pipeline.Forever)
	defer loop.Close()
	intake := pipeline.NewIntake(loop, losingCursor{s}, &s.Tally, pipeline.Forever)
	if err := intake.LoadCursors(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, _ = intake.Pass(t.Context(), []pipeline.Source{newSource(t, config)})
}

// mutate does one of the things that happen to real repositories.
func mutate(random *rand.Rand, repo *gitrepo.Repo, step int) {
	all := strings.Fields(repo.Git("rev-list", "--all"))
	anyCommit := func() string { return all[random.IntN(len(all))] }
	branch := []string{"main", "main", "main", "release-1", "release-2"}[random.IntN(5)]
	commit := gitrepo.Commit{Message: fmt.Sprint("step ", step), Author: fmt.Sprintf("Author %d <%[1]d@example.com>", random.IntN(3))}
	if random.IntN(8) == 0 {
		commit.Time = gitrepo.Start + random.Int64N(1e6) - 5e5
	}
	tag := fmt.Sprint("v", random.IntN(24))
	switch action := random.IntN(20); {
	case repo.Tip(branch) == "" || action == 0: // a new branch, or a force-push
		repo.Move(branch, anyCommit())
	case action < 5:
		repo.Add(branch, commit)
	case action < 10: // a pull request
		side := commit
		side.Message, side.Parents = "work", []string{anyCommit()}
		commit.Parents = []string{repo.Write(side)}
		repo.Add(branch, commit)
	case action == 10: // `git pull`, pushed: the mainline becomes the second parent
		commit.Parents = []string{repo.Write(gitrepo.Commit{Message: "local", Parents: []string{anyCommit()}}), repo.Tip(branch)}
		repo.Move(branch, repo.Write(commit))
	case action == 11:
		commit.Parents = []string{anyCommit()}
		repo.Add(branch, commit)
	case action == 12:
		repo.Git("update-ref", "-d", "refs/tags/"+tag)
	case action == 13:
		repo.Git("prune", "--expire=now")
	case action < 17:
		repo.Tag(tag, repo.Tip(branch))
	default:
		repo.Tag(tag, anyCommit())
	}
}

func TestRerunsEndWhereOneLoadDoes(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			repo := gitrepo.New(t, fmt.Sprint("example/model-", seed))
			repo.Commit("root")
			config := git.Config{Location: repo.Dir, Selection: git.Selection{Branches: []string{"release-*"}}}
			followed := newTables()
			for step := range 70 {
				mutate(random, repo, step)
				switch random.IntN(8) {
				case 0:
					continue
				case 1:
					followed.loadAndCrash(t, config)
					continue
				}
				followed.load(t, config)
				fresh := load(t, config)
				if diff := cmp.Diff(fresh.commits, followed.commits) + cmp.Diff(fresh.tags, followed.tags); diff != "" {
					t.Fatalf("after step %d (-one load +reruns):\n%s", step, diff)
				}
			}
			checkAgainstGit(t, repo, load(t, config))
		})
	}
}

// checkAgainstGit asks git itself about each commit.
func checkAgainstGit(t *testing.T, repo *gitrepo.Repo, loaded *tables) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(strings.FieldsSeq(repo.Git("rev-list", "--all"))), slices.Sorted(maps.Keys(loaded.commits))); diff != "" {
		t.Fatalf("commits (-git +loaded):\n%s", diff)
	}
	mainline := strings.Fields(repo.Git("rev-list", "--first-parent", "--reverse", "main"))
	for sha, commit := range loaded.commits {
		if position := slices.Index(mainline, sha) + 1; commit.Branch == "main" && int(commit.Position) != position {
			t.Errorf("%s is at position %d, want %d", sha, commit.Position, position)
		}
		if commit.Branch == "main" && commit.Mainline && commit.Merged != nil {
			// Not `rev-list A ^B`, which skewed dates mislead.
			if want := len(strings.Fields(repo.Git("rev-list", sha))) - len(strings.Fields(repo.Git("rev-list", sha+"^1"))) - 1; int(commit.Merged.Commits) != want {
				t.Errorf("%s brought in %d commits, want %d", sha, commit.Merged.Commits, want)
			}
		}
		var holders []string
		for name := range loaded.tags {
			if loaded.descends(name, commit.Tags) {
				holders = append(holders, name)
			}
		}
		slices.Sort(holders)
		if got, want := strings.Join(holders, "\n"), repo.Git("tag", "--contains", sha); got != want {
			t.Errorf("%s is in tags %q, want %q", sha, got, want)
		}
	}
}

// descends reports whether a tag is one of the others, or comes after one.
func (s *tables) descends(name string, others []string) bool {
	tag := s.tags[name]
	return slices.ContainsFunc(others, func(other string) bool { return s.tags[other].SHA == tag.SHA }) ||
		slices.ContainsFunc(tag.Parents, func(parent string) bool { return s.descends(parent, others) })
}

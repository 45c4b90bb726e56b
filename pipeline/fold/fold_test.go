package fold_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

var repo = fold.Repo{Name: "example/one"}

// history builds events. Its nth commit is at position n of main, made n seconds in.
type history struct {
	events  []schemas.Event
	commits int
}

func sha(n int) string   { return fmt.Sprintf("%07x%033x", n, n) }
func at(n int) time.Time { return time.Unix(1_700_000_000+int64(n), 0) }

func (h *history) add(event schemas.Event) {
	event.Repo, event.AsOf = repo.Name, at(0)
	h.events = append(h.events, event)
}

func (h *history) commit(message string) *schemas.Commit {
	h.commits++
	commit := &schemas.Commit{SHA: sha(h.commits), Parents: 1, Message: message, CommittedAt: at(h.commits), Branch: "main", Mainline: true, Position: uint32(h.commits)}
	h.add(schemas.Event{Kind: schemas.KindCommit, Source: schemas.SourceGit, Commit: commit})
	return commit
}

func (h *history) aside(message string) {
	commit := h.commit(message)
	commit.Mainline, commit.Position = false, 0
}

func (h *history) on(branch, message string) {
	commit := h.commit(message)
	commit.Branch, commit.OffDefault = branch, true
}

func (h *history) pull(pull schemas.Pull) {
	h.add(schemas.Event{Kind: schemas.KindPull, Source: schemas.SourceAPI, Pull: &pull})
}

func (h *history) records() []schemas.Record {
	reader, _ := parser.New(parser.Config{})
	return pipeline.ParseStage(reader, new(pipeline.Tally))(slices.Clone(h.events))
}

func (h *history) fold() []schemas.FinishedRow {
	n := fold.Whole(repo)
	for _, record := range h.records() {
		n.AddRecord(&record)
	}
	return n.Changes(0)
}

// change is a row of merges with its lineage.
type change struct {
	*schemas.ChangeRow
	Lineage []*schemas.LineageRow
}

func (h *history) changes() (changes []*change) {
	for _, row := range h.fold() {
		switch row := row.(type) {
		case *schemas.ChangeRow:
			changes = append(changes, &change{ChangeRow: row})
		case *schemas.LineageRow:
			parent := changes[slices.IndexFunc(changes, func(c *change) bool { return c.ID == row.ID })]
			parent.Lineage = append(parent.Lineage, row)
		}
	}
	return changes
}

func landings(c *change) string { return fmt.Sprintf("#%d in %d", c.PR, len(c.Lineage)) }

func lineage(c *change) string {
	text := fmt.Sprint("#", c.PR)
	for _, event := range c.Lineage {
		if event.Event != schemas.Landed {
			text += fmt.Sprintf(", %s by #%d", event.Event, event.ByPR)
		}
	}
	return text
}

func TestRules(t *testing.T) {
	for _, test := range []struct {
		name  string
		build func(*history)
		show  func(*change) string
		want  []string
	}{
		{"a rebase takes as many commits as it had", func(h *history) {
			h.commit("Pushed")
			h.commit("First")
			h.commit("Second")
			h.pull(schemas.Pull{Number: 7, MergeSHA: sha(3), Commits: 2})
		}, landings, []string{"#0 in 1", "#7 in 2"}},
		{"a rebase stops at a commit that is spoken for", func(h *history) {
			h.commit("Pushed")
			h.commit("Another's")
			h.commit("Squashed")
			h.pull(schemas.Pull{Number: 6, MergeSHA: sha(2), Commits: 1})
			h.pull(schemas.Pull{Number: 7, MergeSHA: sha(3), Commits: 3})
		}, landings, []string{"#0 in 1", "#6 in 1", "#7 in 1"}},
		{"a rebase takes no other committer's commit", func(h *history) {
			h.commit("Pushed").Committer.Name = "Another"
			h.commit("Squashed")
			h.pull(schemas.Pull{Number: 7, MergeSHA: sha(2), Commits: 2})
		}, landings, []string{"#0 in 1", "#7 in 1"}},
		{"a number typed for an issue yields to the forge", func(h *history) {
			h.commit("Mend it (#99)")
			h.pull(schemas.Pull{Number: 7, MergeSHA: sha(1)})
		}, landings, []string{"#7 in 1"}},
		{"unrelated changes share a number, and a far number is another project's", func(h *history) {
			h.commit("Ours (#10)")
			h.aside("Merge pull request #10 from two/theirs\n\nTheirs")
			h.aside("Merge pull request #11 from two/stacked\n\nStacked")
			h.aside("Merge pull request #1021 from two/far\n\nFar")
		}, func(c *change) string { return c.Title + " " + c.PRRepo }, []string{"Far ", "Ours example/one", "Stacked example/one", "Theirs "}},
		{"a revert undoes the latest match on its own branch", func(h *history) {
			h.commit("Same (#1)")
			h.on("release-1", "Same (#2)")
			h.commit("Same (#3)")
			h.on("release-1", `Revert "Same" (#4)`)
			h.commit(`Revert "Same" (#5)`)
			h.commit("Same (#6)")
		}, lineage, []string{"#1", "#2, reverted by #4", "#3, reverted by #5", "#4", "#5", "#6"}},
		{"effects multiply along a chain", func(h *history) {
			h.commit("Add (#1)")
			h.commit("Revert #1 (#2)")
			h.on("release-1", "Backport #2 (#3)")
			h.commit("Revert #2 (#4)")
		}, lineage, []string{"#1, reverted by #2, reverted by #3, relanded by #4", "#2, backported by #3, reverted by #4", "#3", "#4"}},
		{"nothing follows a partial revert", func(h *history) {
			h.commit("Add (#1)")
			h.commit("Partially revert #1 (#2)")
			h.commit("Revert #2 (#3)")
		}, lineage, []string{"#1, partly reverted by #2", "#2, reverted by #3", "#3"}},
		{"only a change that does more than undo is its own work", func(h *history) {
			h.commit("Add (#1)")
			h.commit("Revert #1 (#2)")
			h.commit("Do it another way (#3)\n\nThis reverts commit " + sha(1) + ".")
			h.commit("Revert #77 (#4)")
		}, func(c *change) string { return fmt.Sprint(c.PR, c.IsOwnWork) }, []string{"1 true", "2 false", "3 true", "4 true"}},
		{"a chain ends after eight links", func(h *history) {
			h.commit("Add (#1)")
			for n := 1; n <= 9; n++ {
				h.commit(fmt.Sprintf("Revert #%d (#%d)", n, n+1))
			}
		}, func(c *change) string { return fmt.Sprint(len(c.Lineage)) }, strings.Fields("1 2 3 4 5 6 7 8 9 9")},
	} {
		var h history
		var got []string
		test.build(&h)
		for _, change := range h.changes() {
			got = append(got, test.show(change))
		}
		slices.Sort(got)
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestAPullRequestKeepsItsID(t *testing.T) {
	idOf := func(h *history) uint64 {
		changes := h.changes()
		return changes[slices.IndexFunc(changes, func(c *change) bool { return c.Title == "Add a cache" })].ID
	}
	var git, api history
	commit := git.commit("Merge pull request #7 from two/cache\n\nAdd a cache")
	api.pull(schemas.Pull{Number: 7, Title: "Add a cache", MergeSHA: sha(1)})
	want := idOf(&api)
	for _, step := range []struct {
		name   string
		arrive func()
	}{
		{"git alone", func() {}},
		{"a tag", func() { commit.Tags = []string{"v1"} }},
		{"a later commit with its number", func() { git.commit("Follow up (#7)") }},
		{"imported history with its number", func() { git.aside("Merge pull request #7 from three/other\n\nTheirs") }},
		{"the API", func() { git.events = append(git.events, api.events...) }},
	} {
		if step.arrive(); idOf(&git) != want {
			t.Errorf("the id changed with %s", step.name)
		}
	}
}

func TestATagsHistoryCrossesFewLines(t *testing.T) {
	var h history
	// Each minor release has a patch release, which comes before the next minor one.
	for minor := range 500 {
		name := fmt.Sprint("v1.", minor)
		h.add(schemas.Event{Kind: schemas.KindTag, Tag: &schemas.Tag{Name: name, SHA: sha(2 * minor), TaggedAt: at(2 * minor), Parents: []string{fmt.Sprint("v1.", minor-1)}}})
		h.add(schemas.Event{Kind: schemas.KindTag, Tag: &schemas.Tag{Name: name + ".1", SHA: sha(2*minor + 1), TaggedAt: at(2*minor + 1), Parents: []string{name}}})
	}
	rows := h.fold()
	for _, row := range rows {
		if release := row.(*schemas.ReleaseRow); len(release.History) > 3 || len(rows) != 1000 {
			t.Fatalf("%s, one of %d, crosses %d lines", release.Tag, len(rows), len(release.History))
		}
	}
}

func TestFamilies(t *testing.T) {
	families := fold.Families([]string{"old/y", "new/y", "a/alone"}, []schemas.NameRow{
		{Repo: "old/y", RepoID: 50, NamedAt: 1}, {Repo: "new/y", RepoID: 50, NamedAt: 2}, {Repo: "old/y", RepoID: 51, NamedAt: 3}, {Repo: "old/y", RepoID: 52, NamedAt: 4},
		{Repo: "git.example.com/other/y", RepoID: 52, NamedAt: 5},
	})
	if len(families) != 2 || families[1].Naming() != 0 || !slices.Equal(families[0].Shown(), []string{"new/y", "old/y", "old/y~51"}) {
		t.Fatalf("got %+v", families)
	}
	for id, want := range map[uint64]string{0: "old/y", 50: "new/y", 51: "old/y~51", 52: "old/y"} {
		if got := families[0].Current("old/y", id); got != want {
			t.Errorf("id %d shows as %s, want %s", id, got, want)
		}
	}
}

package clickhouse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/notes"
	"github.com/mergehouse/mergehouse/schemas"
)

func releasedIn(tags ...string) func(*schemas.Commit) {
	return func(c *schemas.Commit) { c.Tags, c.TaggedAt = tags, at(500) }
}

func landedOn(branch string) func(*schemas.Commit) {
	return func(c *schemas.Commit) { c.Branch, c.OffDefault = branch, true }
}

func tagEvent(repo, name, id string, parents ...string) schemas.Event {
	return schemas.Event{Kind: schemas.KindTag, Source: schemas.SourceGit, Repo: repo, AsOf: at(1000), Tag: &schemas.Tag{Name: name, SHA: sha(id), TaggedAt: at(500), Parents: parents}}
}

func TestRevertsAndBackportsFindTheirTargets(t *testing.T) {
	t.Parallel()
	const repo = "a/links"
	long := "Run every job of the nightly suite inside a container of its own"
	var events []schemas.Event
	add := func(message string, edits ...func(*schemas.Commit)) string {
		id := fmt.Sprintf("%02x", len(events)+1)
		events = append(events, commit(repo, id, uint32(len(events)+1), message, edits...))
		return sha(id)
	}
	add("Add one (#1)")
	two := add("Add two (#2)")
	add("Same title (#3)")
	add("Same title (#4)")
	add(long + " (#5)")
	add("Merge pull request #6 from author-two/six\n\nAdd six", func(c *schemas.Commit) { c.Merged.Head = sha("e6") })
	add("Merge pull request #9000 from other/imported\n\nImported", offMainline)
	add("Merge branch 'seven' into 'main'\n\nAdd seven\n\nSee merge request a/links!7")
	add("Same title (#8)", landedOn("release-1"))

	add("Revert \"Add one (#1)\" (#101)")
	add("Revert it (#102)\n\nThis reverts commit " + two[:8] + ".")
	add("Revert \"Same title\" (#103)")
	add("Revert \"Same title\" (#104)", landedOn("release-1"))
	add("Revert \"" + long[:50] + "… (#105)")
	add("Revert a commit (#106)\n\nThis reverts commit " + sha("e6") + ".")
	add("Revert \"Imported (#9000)\" (#107)")
	add("Revert \"Merge branch 'seven' into 'main'\" (#108)")
	add("Revert: Add two (#109)")
	add("Revert back #1 (#110)")
	add("Partially revert #1 (#111)")
	add("Revert \"Later\" (#112)")
	add("Revert it (#113)\n\nThis reverts commit " + two[:7] + "f.")
	add("Revert theirs (#114)\n\nReverts other/repo#1")
	add("Revert both (#115)\n\nReverts #1 and #2")
	add("Revert \"Revert \"Add one (#1)\" (#101)\" (#116)")
	add("Narrow two (#119)\n\nThis partially reverts commit " + two + ".")
	add("🌱 Tidy (#120)")
	add("🐛 Revert \"Tidy\" (#121)")
	add("Later (#117)")
	add("Same title (#118)")

	add("Merge pull request #201 from robot/cherry-pick-1-to-release-1\n\n[release-1] Add one", landedOn("release-1"))
	add("Copy (#202)\n\n(cherry picked from commit "+two+")", landedOn("release-1"))
	add("[release-1] Add six (#203)", landedOn("release-1"))
	add("[release-1] :bug: Mend seven (#205)", landedOn("release-1"))
	add(":bug: Mend seven (#206)")
	add("Backport #777 (#204)", landedOn("release-1"))
	add("Later (#117)", landedOn("release-2"))
	for i := range uint32(30000) {
		events = append(events, pull("z/large", schemas.SourceAPI, 1, schemas.Pull{Number: i + 1, Title: "Add one"}))
	}
	db := newDatabase(t)
	db.load(events...)
	db.load(commit("a/other", "01", 1, "Later (#777)"))

	// The limit shows that the filter on repo reaches the index.
	const only = " WHERE repo = 'a/links' SETTINGS max_rows_to_read = 20000"
	db.expect("SELECT pr, reverted_pr, is_partial, is_reland FROM reverts"+only,
		"101 1 false false", "102 2 false false", "103 4 false false", "104 8 false false", "105 5 false false", "106 6 true false",
		"107 NULL false false", "108 7 false false", "109 2 false false", "110 1 false false", "111 1 true false", "112 NULL false false",
		"113 NULL false false", "114 NULL false false", "115 1 false false", "115 2 false false", "116 101 false true", "119 2 true false", "121 120 false false")
	db.expect("SELECT pr, branch, original_pr, original_author, original_change_id = change_id FROM backports"+only,
		"117 release-2 117 Author One 1", "201 release-1 1 Author One 0", "202 release-1 2 Author One 0", "203 release-1 6 author-two 0", "204 release-1 NULL  NULL",
		"205 release-1 206 Author One 0")
	db.exec("SELECT * FROM merge_releases" + only + " FORMAT Null")
}

func TestWhichReleasesHaveAChange(t *testing.T) {
	t.Parallel()
	const repo = "a/releases"
	events := []schemas.Event{
		commit(repo, "01", 1, "Start (#1)", releasedIn("v1.0")),
		commit(repo, "02", 2, "Add x (#5)", releasedIn("v2.0")),
		commit(repo, "03", 3, "[release-1] Add x (#5) (#6)", releasedIn("v1.1"), landedOn("release-1")),
		commit(repo, "04", 4, "Revert \"Add x (#5)\" (#7)", releasedIn("v3.0")),
		commit(repo, "05", 5, "Backport #7 (#8)", releasedIn("v1.2"), landedOn("release-1")),
		commit(repo, "06", 6, "Revert \"Revert \"Add x (#5)\" (#7)\" (#9)", releasedIn("v4.0")),
		commit(repo, "07", 7, "Revert #9 (#10)"),
		tagEvent(repo, "v1.0", "01"), tagEvent(repo, "v1.1", "03", "v1.0"), tagEvent(repo, "v1.2", "05", "v1.1"),
		tagEvent(repo, "v2.0", "02", "v1.0"), tagEvent(repo, "v2.0-twin", "02", "v1.0"), tagEvent(repo, "v3.0", "04", "v2.0"), tagEvent(repo, "v4.0", "06", "v3.0"),
	}
	// A long line of tags, named against their order of descent.
	for i, parent := 0, "v4.0"; i < 70; i++ {
		name := fmt.Sprint("n", 99-i)
		events, parent = append(events, tagEvent(repo, name, fmt.Sprintf("%02x", 128+i), parent)), name
	}
	db := newDatabase(t)
	db.load(events...)
	db.expect("SELECT if(tag LIKE 'n%', 'n*', tag) AS name, has_change, event, by_pr, count() FROM merge_releases WHERE repo = 'a/releases' AND pr = 5 GROUP BY ALL",
		" false reverted 10 1", "n* true relanded 9 70", "v1.1 true backported 6 1", "v1.2 false reverted 8 1",
		"v2.0 true landed 5 1", "v2.0-twin true landed 5 1", "v3.0 false reverted 7 1", "v4.0 true relanded 9 1")
}

func (d database) notes(repo, from, to string) (*notes.Notes, error) {
	state, err := d.LoadState(d.t.Context(), repo)
	if err != nil {
		return nil, err
	}
	return (&notes.Repository{Name: state.Name, Swept: state.Swept, Loaded: state.Loaded}).Notes(d.t.Context(), d, state.Cursor, from, to)
}

// Through Kafka, events arrive in the order of their scan and no cursor comes with them.
func TestNotesWaitForAScanToArrive(t *testing.T) {
	t.Parallel()
	const repo = "a/arriving"
	db := newDatabase(t)
	for i, stage := range []struct {
		events []schemas.Event
		want   string
	}{
		{nil, "nothing is stored"},
		{[]schemas.Event{commit(repo, "01", 1, "One (#1)", releasedIn("v1")), commit(repo, "02", 2, "Two (#2)", releasedIn("v3")), commit(repo, "03", 3, "Three (#3)", releasedIn("v3"))}, "not fully loaded"},
		{[]schemas.Event{tagEvent(repo, "v1", "01"), tagEvent(repo, "v3", "03", "v1")}, "not fully loaded"},
		{[]schemas.Event{{Kind: schemas.KindSweep, Source: schemas.SourceGit, Repo: repo, AsOf: at(1000)}}, "2 changes"},
		// A later scan finds a tag between the two.
		{[]schemas.Event{rescanned(1001, commit(repo, "02", 2, "Two (#2)", releasedIn("it's")))}, "the tag it's has not arrived"},
		{[]schemas.Event{rescanned(1001, tagEvent(repo, "v3", "03", "it's"))}, "the tag it's has not arrived"},
		{[]schemas.Event{rescanned(1001, tagEvent(repo, "it's", "02", "v1"))}, "2 changes"},
		// The repository is renamed, and is still asked for by its old name.
		{[]schemas.Event{withID(4, pull(repo, schemas.SourceAPI, 1, schemas.Pull{Number: 1})), withID(4, pull("b/renamed", schemas.SourceAPI, 2, schemas.Pull{Number: 1}))}, "2 changes of b/renamed"},
		{[]schemas.Event{rescanned(1002, commit(repo, "03", 3, "Three (#3)"))}, "v3 is being moved or deleted"},
	} {
		db.load(stage.events...)
		composed, err := db.notes(repo, "v1", "v3")
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d changes of %s", composed.Changes, composed.Repo)
		}
		if !strings.Contains(got, stage.want) {
			t.Errorf("stage %d: got %q, want %q", i, got, stage.want)
		}
	}
}

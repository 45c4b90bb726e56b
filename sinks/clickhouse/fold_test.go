package clickhouse_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig"
)

const (
	api     = schemas.SourceAPI
	webhook = schemas.SourceWebhook
	archive = schemas.SourceArchive
)

// scenario is one hard case of the one-row rule. Each has repositories of its own.
type scenario struct {
	name   string
	events []schemas.Event
	// want maps a query to its rows.
	want map[string][]string
}

const queued = "Merge pull request #7 from two/topic\n\nAutomatic merge from submit-queue (batch tested with PRs 9, 7)\n\nAdd a cache\n\n" +
	"**What this PR does / why we need it**:\r\nIt is faster.\r\n\r\nFixes #1\r\n/sig node\r\n/kind bug\r\n```release-note\r\nA cache.\r\n```\r\n"

func scenarios() []scenario {
	return []scenario{{
		name:   "git alone",
		events: []schemas.Event{commit("a/git", "1", 1, "Start"), commit("a/git", "2", 2, queued), commit("a/git", "3", 3, "Work on a branch", offMainline)},
		want: map[string][]string{
			"SELECT pr, dialect, title, author, batch, release_note, sigs, kinds, commits, additions, created_at, merged_at, url FROM merges WHERE repo = 'a/git'": {
				"7 submit-queue Add a cache two [9,7] A cache. ['node'] ['bug'] 2 NULL NULL 2024-01-01 02:00:00 https://github.com/a/git/pull/7",
				"NULL direct Start Author One []  [] [] 1 NULL NULL 2024-01-01 01:00:00 ",
			},
			"SELECT startsWith(body, '**What'), startsWith(mapValues(sections)[1], 'It is faster.') FROM merges WHERE repo = 'a/git' AND pr = 7": {"1 1"},
			"SELECT pr, relation, target_repo, target_number FROM merge_refs WHERE repo = 'a/git'":                                               {"7 closes a/git 1"},
			"SELECT command, args FROM merge_commands WHERE repo = 'a/git'":                                                                      {"kind bug", "sig node"},
			"SELECT prs, size, landed FROM batches WHERE repo = 'a/git'":                                                                         {"[9,7] 2 1"},
		},
	}, {
		name: "four sources, a stale merge commit and a trimmed event that comes last",
		events: []schemas.Event{
			commit("a/all", "1", 5, "Merge pull request #3 from two/topic\n\nA title cut…"),
			pull("a/all", archive, 5, schemas.Pull{Number: 3, Title: "Old title", Body: new("Old"), MergeSHA: sha("f"), MergedAt: at(5), Diff: &schemas.Diff{Additions: 8, ChangedFiles: 1}}),
			pull("a/all", api, 6, schemas.Pull{
				Number: 3, Title: "The whole title", Body: new("Fixes #1"), Author: "two", CreatedAt: at(1), MergedAt: at(5), Labels: []string{"sig/apps"},
				Reviews: []schemas.Review{{Author: "two", At: at(1.5)}, {Author: "three", At: at(2)}, {Author: "three", Approved: true, At: at(3)}},
				Closes:  []schemas.Issue{{Repo: "a/all", Number: 1}, {Repo: "a/all", Number: 2}},
			}),
			pull("a/all", webhook, 5, schemas.Pull{Number: 3, Title: "Old title", Body: new("Old"), Labels: []string{}}),
			pull("a/all", archive, 9, schemas.Pull{Number: 3, Base: "main", MergedAt: at(5.01)}),
		},
		want: map[string][]string{
			"SELECT pr, left(sha, 2), dialect, sources, title, body, sigs, reviewers, additions, toHour(first_review_at), toHour(approved_at), merged_at FROM merges WHERE repo = 'a/all'": {
				"3 11 github-merge ['api','archive','git','webhook'] The whole title Fixes #1 ['apps'] ['three'] 8 2 3 2024-01-01 05:00:00",
			},
			"SELECT relation, target_number FROM merge_refs WHERE repo = 'a/all'": {"closes 1", "closes 2"},
			"SELECT pr, left(sha, 2) FROM landings WHERE repo = 'a/all'":          {"3 11"},
		},
	}, {
		name: "an edit takes away a label, a reference and the note",
		events: []schemas.Event{
			commit("a/edit", "1", 2, queued),
			pull("a/edit", api, 3, schemas.Pull{Number: 7, Title: "Add a cache", Body: new("Fixes #1\n```release-note\nA cache.\n```"), Labels: []string{"sig/node"}, Closes: []schemas.Issue{{Repo: "a/edit", Number: 1}}}),
			pull("a/edit", webhook, 4, schemas.Pull{Number: 7, Title: "Add a cache", Body: new(""), Labels: []string{}}),
		},
		want: map[string][]string{
			"SELECT dialect, batch, labels, note_state, release_note, body FROM merges WHERE repo = 'a/edit'": {"submit-queue [9,7] [] absent  "},
			"SELECT * FROM merge_refs WHERE repo = 'a/edit'":                                                  {},
			"SELECT * FROM merge_commands WHERE repo = 'a/edit'":                                              {},
		},
	}, {
		name: "a rebase, an edited squash and a plain merge are pull requests",
		events: []schemas.Event{
			commit("a/claim", "1", 1, "Pushed"), commit("a/claim", "2", 2, "First half"), commit("a/claim", "3", 3, "Second half (#99)"),
			pull("a/claim", api, 3, schemas.Pull{Number: 7, Title: "Both halves", MergeSHA: sha("3"), Commits: 2}),
			commit("a/claim", "4", 4, "Pushed again"), commit("a/claim", "5", 5, "Squashed", func(c *schemas.Commit) { c.Committer.Name = "GitHub" }),
			pull("a/claim", api, 5, schemas.Pull{Number: 8, Title: "Before the edit", MergeSHA: sha("5"), Commits: 4}),
			commit("a/claim", "6", 6, "Merge branch 'topic'"),
			pull("a/claim", api, 6, schemas.Pull{Number: 9, Title: "Merged by hand", MergeSHA: sha("6"), Commits: 2}),
		},
		want: map[string][]string{
			"SELECT pr, dialect, title, left(sha, 1) FROM merges WHERE repo = 'a/claim'": {
				"7 github Both halves 3", "8 github Before the edit 5", "9 github Merged by hand 6", "NULL direct Pushed 1", "NULL direct Pushed again 4",
			},
			"SELECT left(sha, 1), pr FROM landings WHERE repo = 'a/claim'": {"1 NULL", "2 7", "3 7", "4 NULL", "5 8", "6 9"},
		},
	}, {
		name: "unrelated changes share a number",
		events: []schemas.Event{
			commit("a/twice", "1", 1, "Merge pull request #10 from two/ours\n\nOurs"),
			commit("a/twice", "2", 500, "Merge pull request #10 from three/theirs\n\nTheirs, fixes #4", offMainline),
			commit("a/twice", "3", 600, "Merge pull request #70000 from three/far\n\nImported", offMainline),
			commit("a/twice", "4", 2, "Merged in topic (pull request #10)\n\nFrom another forge"),
			pull("a/twice", api, 2, schemas.Pull{Number: 10, Title: "Ours, edited", CreatedAt: at(0), MergedAt: at(1), Labels: []string{"ours"}}),
		},
		want: map[string][]string{
			"SELECT pr, title, labels, pr_repo, url FROM merges WHERE repo = 'a/twice'": {
				"10 From another forge [] a/twice ", "10 Ours, edited ['ours'] a/twice https://github.com/a/twice/pull/10", "10 Theirs, fixes #4 []  ", "70000 Imported []  ",
			},
			"SELECT count() FROM merge_refs WHERE repo = 'a/twice' AND target_repo = repo": {"0"},
		},
	}, {
		name: "one change lands more than once",
		events: []schemas.Event{
			commit("a/many", "1", 1, "Fix a leak (#5)", func(c *schemas.Commit) {
				c.Tags, c.TaggedAt, c.Diff = []string{"v2"}, at(50), &schemas.Diff{Additions: 3, ChangedFiles: 1, Files: []schemas.File{{Path: "a", Additions: 3}}}
			}),
			commit("a/many", "2", 2, "Fix a leak (#5)", func(c *schemas.Commit) {
				c.Branch, c.OffDefault, c.Tags, c.TaggedAt = "release-1", true, []string{"v1.1"}, at(20)
				c.Diff = &schemas.Diff{Additions: 4, ChangedFiles: 1, Files: []schemas.File{{Path: "a", Additions: 4}}}
			}),
			commit("a/many", "3", 3, "unix: one\n\nFixes: #1\nPR-URL: https://github.com/a/many/pull/6"),
			commit("a/many", "4", 4, "unix: two\n\nFixes: #2\nPR-URL: https://github.com/a/many/pull/6"),
		},
		want: map[string][]string{
			"SELECT pr, left(sha, 1), branch, commits, additions, changed_files, first_tag, toHour(first_commit_at) FROM merges WHERE repo = 'a/many'": {"5 1 main NULL 3 1 v1.1 NULL", "6 4 main 2 NULL NULL  3"},
			"SELECT pr, branch FROM landings WHERE repo = 'a/many'":                        {"5 main", "5 release-1", "6 main", "6 main"},
			"SELECT pr, target_number FROM merge_refs WHERE repo = 'a/many'":               {"6 1", "6 2"},
			"SELECT pr, path, additions, deletions FROM merge_files WHERE repo = 'a/many'": {"5 a 3 0"},
		},
	}, {
		name: "a force-push, by retraction and by sweep",
		events: []schemas.Event{
			commit("a/force", "1", 1, "Kept"), commit("a/force", "2", 2, "Swept (#2)"), commit("a/force", "3", 3, "Swept too"),
			{Kind: schemas.KindTag, Source: schemas.SourceGit, Repo: "a/force", AsOf: at(1000), Tag: &schemas.Tag{Name: "swept", SHA: sha("2")}},
			rescanned(1001, commit("a/force", "1", 1, "Kept")), rescanned(1001, commit("a/force", "4", 2, "Retracted")),
			rescanned(1001, commit("a/force", "5", 3, "Leaves the mainline")),
			{Kind: schemas.KindTag, Source: schemas.SourceGit, Repo: "a/force", AsOf: at(1001), Tag: &schemas.Tag{Name: "v1", SHA: sha("1")}},
			{Kind: schemas.KindSweep, Source: schemas.SourceGit, Repo: "a/force", AsOf: at(1001)},
			retracted(rescanned(1002, commit("a/force", "4", 2, ""))),
			rescanned(1002, commit("a/force", "5", 3, "Leaves the mainline", offMainline, func(c *schemas.Commit) { c.Revised = true })),
		},
		want: map[string][]string{
			"SELECT title FROM merges WHERE repo = 'a/force'": {"Kept"},
			"SELECT tag FROM releases WHERE repo = 'a/force'": {"v1"},
		},
	}, {
		name: "a rename, and names that differ in case",
		events: []schemas.Event{
			commit("Old/X", "1", 1, "One (#1)"), rescanned(1001, commit("new/x", "1", 1, "One (#1)")), commit("old/x", "2", 2, "Pushed"),
			withID(42, pull("old/x", archive, 1, schemas.Pull{Number: 1, Title: "One", MergeSHA: sha("1")})),
			withID(42, pull("NEW/x", api, 9, schemas.Pull{Number: 1, Title: "One, edited"})),
		},
		want: map[string][]string{
			"SELECT repo, title, sources FROM merges WHERE repo LIKE '%/x'": {"new/x One, edited ['api','archive','git']", "new/x Pushed ['git']"},
			"SELECT count() FROM landings WHERE repo = 'new/x'":             {"2"},
		},
	}, {
		name: "an old name is taken by another repository",
		events: []schemas.Event{
			withID(50, pull("old/y", archive, 1, schemas.Pull{Number: 1, Title: "Moved away"})),
			{Kind: schemas.KindName, Source: webhook, Repo: "new/y", RepoID: 50, NamedAt: at(2)},
			withID(51, pull("old/y", archive, 3, schemas.Pull{Number: 1, Title: "Deleted"})),
			withID(52, pull("old/y", api, 4, schemas.Pull{Number: 1, Title: "Here now"})),
			withID(52, pull("git.example.com/other/y", api, 5, schemas.Pull{Number: 1, Title: "Same id, another server"})),
		},
		want: map[string][]string{
			"SELECT repo, title FROM merges WHERE repo LIKE '%/y%'": {"git.example.com/other/y Same id, another server", "new/y Moved away", "old/y Here now", "old/y~51 Deleted"},
		},
	}, {
		name: "dumps and saved logs",
		events: func() []schemas.Event {
			dump := schemas.Event{Kind: schemas.KindText, Source: schemas.SourceDump, Repo: "dumps", Text: "Automatic merge from submit-queue\nA title\nFixes#3"}
			crlf := dump
			crlf.Text = "Automatic merge from submit-queue\r\nA title\r\nFixes#3"
			logged := commit("a/log", "1", 0, "Pushed", func(c *schemas.Commit) { c.Branch = "" })
			logged.Source, logged.AsOf = schemas.SourceLog, at(2000)
			return []schemas.Event{dump, crlf, logged, commit("a/log", "1", 1, "Pushed")}
		}(),
		want: map[string][]string{
			"SELECT pr, sha, merged_at, mainline, title FROM merges WHERE repo = 'dumps'": {"NULL  NULL false A title"},
			"SELECT branch, sources FROM merges WHERE repo = 'a/log'":                     {"main ['git','log']"},
		},
	}, {
		name: "one person under a login and a name",
		events: []schemas.Event{
			commit("a/people", "1", 1, "Merge pull request #1 from two/topic\n\nOne"),
			commit("a/people", "2", 2, "Pushed", func(c *schemas.Commit) { c.Author = schemas.Person{Name: "Author Two", Email: "two@example.com"} }),
			commit("a/people", "3", 3, "Pushed by another"),
			commit("a/people", "4", 4, "Merge pull request #2 from two/again\n\nTwo"),
			commit("a/people", "5", 5, "Merge pull request #3 from two/carried\n\nAnother's commits", func(c *schemas.Commit) { c.Merged.Authors[0] = c.Author }),
		},
		want: map[string][]string{"SELECT DISTINCT author, person FROM merges WHERE repo = 'a/people'": {"Author One Author One", "Author Two two", "two two"}},
	}, {
		name: "a Change-Id on a merged branch",
		events: []schemas.Event{
			commit("a/gerrit", "1", 1, `Merge "Reviewed"`), commit("a/gerrit", "e", 1, "Reviewed\n\nWhy.\n\nChange-Id: I"+sha("a"), offMainline),
			commit("a/gerrit", "2", 1, "In the same chain\n\nChange-Id: I"+sha("b"), offMainline),
			commit("a/hook", "1", 1, "Merge pull request #1 from two/topic\n\nThe pull request"), commit("a/hook", "e", 1, "Work\n\nChange-Id: I"+sha("a"), offMainline),
		},
		want: map[string][]string{
			"SELECT title, left(body, 4), mainline FROM merges WHERE repo = 'a/gerrit' AND title = 'Reviewed'": {"Reviewed Why. true"},
			"SELECT repo, count() FROM merges WHERE repo IN ('a/gerrit', 'a/hook') GROUP BY repo":              {"a/gerrit 2", "a/hook 1"},
		},
	}, {
		name:   "lines are known and files are not",
		events: []schemas.Event{pull("a/lines", api, 1, schemas.Pull{Number: 1, Diff: &schemas.Diff{Additions: 2}})},
		want:   map[string][]string{"SELECT additions, deletions, changed_files FROM merges WHERE repo = 'a/lines'": {"2 0 NULL"}},
	}, {
		name: "two edits in the same second",
		events: []schemas.Event{
			pull("a/tie", webhook, 1, schemas.Pull{Number: 1, Title: "This"}), pull("a/tie", webhook, 1, schemas.Pull{Number: 1, Title: "That"}),
			pull("a/tie", api, 1, schemas.Pull{Number: 1, Title: "The other"}),
		},
		want: map[string][]string{"SELECT count() FROM merges WHERE repo = 'a/tie'": {"1"}},
	}}
}

func allEvents() (events []schemas.Event) {
	for _, scenario := range scenarios() {
		events = append(events, scenario.events...)
	}
	return events
}

func TestOneRow(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.load(allEvents()...)
	for _, scenario := range scenarios() {
		t.Run(scenario.name, func(t *testing.T) {
			for query, rows := range scenario.want {
				database{db.Store, t}.expect(query, rows...)
			}
		})
	}
	db.expect("SELECT count() = uniqExact(change_id) FROM merges", "1")
}

func TestOrderAndRepeatsChangeNothing(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	clean := openDatabase(t, server.DSN)
	clean.load(allEvents()...)
	want := clean.contents()
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 1))
		events := allEvents()
		for range len(events) {
			events = append(events, events[random.IntN(len(events))])
		}
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		db := openDatabase(t, fmt.Sprint(server.DSN, "/shuffled", seed))
		if seed%2 == 0 {
			db.exec("SYSTEM STOP MERGES stored_records")
			db.exec("SYSTEM STOP MERGES stored_merges")
		}
		for batch := range slices.Chunk(events, 5+random.IntN(30)) {
			db.load(batch...)
		}
		if seed == 1 {
			db.exec("OPTIMIZE TABLE stored_records FINAL")
		}
		if diff := cmp.Diff(want, db.contents()); diff != "" {
			t.Errorf("seed %d (-in order +shuffled):\n%s", seed, diff)
		}
	}
}

func TestFilterOnRepoReadsOnlyThatRepo(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.load(allEvents()...)
	var events []schemas.Event
	for i := range uint32(30000) {
		events = append(events, pull("z/large", api, 1, schemas.Pull{Number: i + 1}))
	}
	db.load(events...)
	for _, view := range []string{"merges", "merge_refs", "landings", "batches"} {
		db.exec("SELECT * FROM " + view + " WHERE repo = 'a/git' SETTINGS max_rows_to_read = 20000 FORMAT Null")
	}
}

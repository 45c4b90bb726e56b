package parser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

func newParser(t testing.TB) *parser.Parser {
	t.Helper()
	p, err := parser.New(parser.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPull(t *testing.T) {
	p, empty := newParser(t), ""
	pull := &schemas.Pull{
		Number: 7, Title: "Fix #3", Author: "Author-One", MergedBy: "Merger[bot]", Head: "author-one/fix/pipe",
		Reviews: []schemas.Review{{Author: "Reviewer-One"}, {Author: "author-one"}, {Author: "reviewer-one"}, {}},
	}
	event := &schemas.Event{Kind: schemas.KindPull, Repo: "example/app", Pull: pull}
	want := []schemas.Change{{
		Dialect: "github", Forge: schemas.ForgeGitHub, Number: 7, Title: "Fix #3", SourceBranch: "fix/pipe",
		Author: "author-one", MergedBy: "merger[bot]", Reviewers: []string{"reviewer-one"}, NoteState: schemas.NoteUnknown,
		Refs: []schemas.Ref{{Relation: schemas.Closes, Number: 3}},
	}}
	if diff := cmp.Diff(want, p.Parse(event)); diff != "" {
		t.Errorf("no description (-want +got):\n%s", diff)
	}
	pull.Body, want[0].NoteState = &empty, schemas.NoteAbsent
	if diff := cmp.Diff(want, p.Parse(event)); diff != "" {
		t.Errorf("an empty description (-want +got):\n%s", diff)
	}
}

func TestStartsMessage(t *testing.T) {
	for line, want := range map[string]bool{
		"Automatic merge from submit-queue":                              true,
		"Automatic\u00a0merge from submit-queue.\r":                      true,
		"Automatic merge from submit-queue (batch tested with PRs 1, 2)": true,
		"Automatic merge from submit-queue was slow":                     false,
		"> Automatic merge from submit-queue":                            false,
	} {
		if parser.StartsMessage(line) != want {
			t.Errorf("%q: want %t", line, want)
		}
	}
}

func TestEventsWithoutTextGiveNothing(t *testing.T) {
	for _, kind := range []schemas.Kind{schemas.KindCommit, schemas.KindPull, schemas.KindText, schemas.KindTag, "new"} {
		if changes := newParser(t).Parse(&schemas.Event{Kind: kind}); changes != nil {
			t.Errorf("%s gives %+v", kind, changes)
		}
	}
}

func TestWhichCommitsAreOneChange(t *testing.T) {
	const url = "\n\nPR-URL: https://github.com/example/app/pull/7"
	for _, test := range []struct {
		first, second string
		same          bool
	}{
		{"Merge pull request #7 from a/x\n\nTitle", "Merge pull request #7 from a/x\n\nEdited", true},
		{"Merge pull request #7 from a/x", "Merge pull request #7 from b/x", false},
		{"Merge pull request #7 from a/x", "Merge pull request #7 from a/y", false},
		{"Merge pull request #7 from a/x", "Auto merge of #7 - a:x, r=b", true},
		{"Add x (#7)", "[release-1] add x. (#7)\n\n(cherry picked from commit 0123abc)", true},
		{"Add x (#7)", "Add y (#7)", false},
		{"Add x (#7)", "Merged PR 7: Add x", false},
		{"Add x (#7)", "Add x (other/lib#7)", false},
		{"First" + url, "Second" + url, true},
	} {
		p := newParser(t)
		a, b := p.Parse(example{Message: test.first}.event())[0], p.Parse(example{Message: test.second}.event())[0]
		if same := a.Number == b.Number && a.Forge == b.Forge && a.NumberRepo == b.NumberRepo && a.Fingerprint == b.Fingerprint; same != test.same {
			t.Errorf("%q and %q: one change is %t", test.first, test.second, same)
		}
	}
}

func TestGerritMergeJoinsItsCommit(t *testing.T) {
	p := newParser(t)
	merge, commit := example{Message: `Merge "Title"`, Parents: 2}.event(), example{Message: "Title\n\nChange-Id: I0123", Side: true}.event()
	stranger := p.Parse(commit)[0].Fingerprint
	commit.Commit.SHA = merge.Commit.Merged.Head
	if a, b := p.Parse(merge)[0].Fingerprint, p.Parse(commit)[0].Fingerprint; a != b || a == 0 || a == stranger {
		t.Errorf("fingerprints: merge %d, its commit %d, another commit %d", a, b, stranger)
	}
}

func TestConfig(t *testing.T) {
	p, err := parser.New(parser.Config{
		Bots: []string{"@Release-Helper"}, NoteHeadings: []string{"## For users:"}, TrackerPatterns: []string{`\bb/\d+`},
		Companies: map[string]string{"Example.com": "Example", "lab.example.com": "Lab"},
	})
	if err != nil {
		t.Fatal(err)
	}
	c := p.Parse(example{Author: "release-helper <r@eu.EXAMPLE.com>", Message: "Fix b/12\n\n### For Users\nFaster start."}.event())[0]
	if !c.IsBot || c.Company != "Example" || c.ReleaseNote != "Faster start." || !slices.Equal(c.TrackerKeys, []string{"b/12"}) {
		t.Errorf("got %+v", c)
	}
	for address, want := range map[string]string{"a@lab.example.com": "Lab", "a@notexample.com": "", "example.com": ""} {
		if got := p.Parse(example{Author: "A <" + address + ">"}.event())[0].Company; got != want {
			t.Errorf("%s works at %q, want %q", address, got, want)
		}
	}
}

func TestBadConfigNamesItsKey(t *testing.T) {
	for want, config := range map[string]parser.Config{
		"bots:":                   {Bots: []string{" "}},
		"note_headings:":          {NoteHeadings: []string{"##"}},
		"tracker_patterns: error": {TrackerPatterns: []string{"("}},
		"matches empty text":      {TrackerPatterns: []string{"x*"}},
		"is not a domain":         {Companies: map[string]string{"*.example.com": "Example"}},
		"has two companies":       {Companies: map[string]string{"example.com": "A", "EXAMPLE.com": "B"}},
	} {
		if _, err := parser.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", config, err, want)
		}
	}
}

// The sample's answers come from the plan of its history, not from its text.
func TestSampleHistory(t *testing.T) {
	options := sample.Options{Seed: 3, Changes: 3000}
	p, want := newParser(t), sample.Expect(options)
	got := sample.Answers{Notes: map[schemas.NoteState]int{}}
	count := func(total *int, is bool) {
		if is {
			*total++
		}
	}
	for event := range sample.Events(sample.EventOptions{Options: options}) {
		for _, c := range p.Parse(&event) {
			got.Changes++
			count(&got.Batched, c.Batch != nil)
			count(&got.ActionRequired, c.ActionRequired)
			count(&got.Reverts, c.IsRevert && !c.IsReland)
			count(&got.Relands, c.IsReland)
			count(&got.Bots, c.IsBot)
			for _, ref := range c.Refs {
				count(&got.Closes, ref.Relation == schemas.Closes)
				count(&got.CherryPicks, ref.Relation == schemas.CherryPicks)
			}
			if c.Number > 0 {
				got.Numbers = append(got.Numbers, c.Number)
			}
			if c.Dialect == "submit-queue" {
				got.Notes[c.NoteState]++
			}
		}
	}
	slices.Sort(got.Numbers)
	got.Commits, got.Dialects, got.Batches, got.Tags = want.Commits, want.Dialects, want.Batches, want.Tags
	got.Additions, got.Deletions = want.Additions, want.Deletions
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-planned +parsed):\n%s", diff)
	}
}

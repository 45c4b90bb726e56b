package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

// importer writes a history through `git fast-import`.
type importer struct {
	script strings.Builder
	marks  int
}

// commit adds one to a ref, after the given marks or else the ref's tip, and returns its mark.
func (i *importer) commit(ref, message string, parents ...int) int {
	i.marks++
	fmt.Fprintf(&i.script, "commit %s\nmark :%d\ncommitter Author One <one@example.com> %d +0000\ndata %d\n%s\n", ref, i.marks, gitrepo.Start+i.marks, len(message), message)
	for n, parent := range parents {
		fmt.Fprintf(&i.script, "%s :%d\n", []string{"from", "merge"}[min(n, 1)], parent)
	}
	return i.marks
}

func (i *importer) into(t *testing.T, repo *gitrepo.Repo) {
	gitrepo.Git(t, i.script.String(), "--git-dir", repo.Dir, "fast-import", "--quiet")
}

const mainBranch = "refs/heads/main"

// frugal is a program whose every query, those of the load too, must take under 300 MB.
func frugal(t *testing.T) program {
	p := newProgram(t)
	p.dsn += "?max_memory_usage=300000000"
	return p
}

func (p program) expectAnswer(query, want string) {
	p.t.Helper()
	if got := strings.Join(strings.Fields(p.run("query", query)), " "); got != want {
		p.t.Errorf("%s gives %.200q, want %q", query, got, want)
	}
}

func TestManyHeadings(t *testing.T) {
	t.Parallel()
	described := func(number, headings int, answer string) string {
		var message strings.Builder
		fmt.Fprintf(&message, "Explain it all (#%d)\n", number)
		for heading := range headings {
			fmt.Fprintf(&message, "\n## Heading %d\n%s\n", heading, answer)
		}
		return message.String()
	}
	var history importer
	for number := 1; number <= 2000; number++ {
		history.commit(mainBranch, described(number, 40, strings.Repeat(fmt.Sprintf("word %04d ", number), 29)))
	}
	history.commit(mainBranch, described(2001, 80_000, "Yes."))
	p, repo := frugal(t), gitrepo.New(t, "example/headings")
	history.into(t, repo)
	p.run("backfill", repo.Dir)
	p.expectAnswer("SELECT length(sections), left(sections['Heading 39'], 9) FROM merges WHERE repo = 'example/headings' AND pr = 1234", "40 word 1234")
	p.expectAnswer("SELECT countIf(cityHash64(toString(tuple(*))) > 0), max(length(sections)) FROM merges", "2001 80000")
}

func TestOneTitleRevertedAgainAndAgain(t *testing.T) {
	t.Parallel()
	var history importer
	for n := 1; n <= 20_000; n++ {
		history.commit(mainBranch, map[bool]string{false: "Update", true: `Revert "Update"`}[n%20 == 0])
	}
	p, repo := frugal(t), gitrepo.New(t, "example/updates")
	history.into(t, repo)
	p.run("backfill", repo.Dir)
	p.expectAnswer("SELECT count(), countIf(merged_at - reverted_merged_at = 1) FROM reverts", "1000 1000")
	p.expectAnswer("SELECT count() FROM lineage", "21000")
}

func TestThousandsOfTagsBesideTheBranch(t *testing.T) {
	t.Parallel()
	var history importer
	for n := 1; n <= 5000; n++ {
		history.commit(fmt.Sprint("refs/tags/v", n), "Release", history.commit(mainBranch, fmt.Sprintf("Change %d (#%[1]d)", n)))
	}
	p, repo := frugal(t), gitrepo.New(t, "example/tags")
	history.into(t, repo)
	p.run("backfill", repo.Dir)
	p.expectAnswer("SELECT first_tag, length(earliest_tags) FROM merges WHERE repo = 'example/tags' AND pr = 7", "v7 64")
	p.expectAnswer("SELECT count(), argMin(tag, tagged_at) FROM merge_releases WHERE repo = 'example/tags' AND pr = 7", "4994 v7")
	if notes := p.run("notes", "example/tags", "v100..v300"); strings.Count(notes, "- Change ") != 200 {
		t.Errorf("the notes of 200 changes are:\n%.2000s", notes)
	}

	before := strings.TrimSpace(p.run("query", "SELECT max(updated_at) FROM merges"))
	repo.Git("update-ref", "refs/tags/v5001", repo.Write(gitrepo.Commit{Message: "Release", Parents: []string{repo.Tip("main")}, Time: gitrepo.Start + 20_000}))
	// The changes of the last 64 tags, and the commit of the new one.
	if summary := rig.Run(t, "backfill", repo.Dir, "--clickhouse", p.dsn).Stderr; !strings.Contains(summary, "Read 65 changes") {
		t.Errorf("one new tag: %s", summary)
	}
	p.expectAnswer("SELECT count() FROM merges WHERE updated_at > '"+before+"'", "64")
	p.expectAnswer("SELECT count() FROM merge_releases WHERE repo = 'example/tags' AND pr = 7", "4995")
}

// Lists of earliest tags are cut short here, among merges, patch releases and tags on the branch itself.
func TestCutListsOfTagsAgreeWithGit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(4, 4))
	var history importer
	mainline := []int{history.commit(mainBranch, "Start")}
	aside := mainline
	for n := 1; n <= 500; n++ {
		tip, tag := mainline[len(mainline)-1], fmt.Sprint("refs/tags/v", n)
		switch roll := random.IntN(100); {
		case n%200 == 0:
			mainline = append(mainline, history.commit(tag, "Release from the branch", tip))
		case roll < 55:
			aside = append(aside, history.commit(tag, "Release", tip))
		case roll < 65:
			history.commit(tag, "Patch release", aside[random.IntN(len(aside))])
		case roll < 67:
			mainline = append(mainline, history.commit(mainBranch, fmt.Sprintf("Merge pull request #%d from two/back", n), tip, aside[random.IntN(len(aside))]))
		default:
			work := history.commit("refs/heads/work", fmt.Sprintf("Stacked (#%d)", 500+n), mainline[random.IntN(len(mainline))])
			mainline = append(mainline, history.commit(mainBranch, fmt.Sprintf("Merge pull request #%d from two/work", n), tip, work))
		}
	}
	history.commit(mainBranch, "End", mainline[len(mainline)-1])
	repo := gitrepo.New(t, "")
	history.into(t, repo)
	c := newComparison(t, repo.Dir)
	if c.rows("SELECT countIf(held_from > 0) FROM lineage")[0][0] == "0" {
		t.Fatal("no list was cut")
	}
	c.compareTags()
	c.compareRanges()
}

package file_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

type repository struct {
	t       testing.TB
	dir     string
	options sample.Options
}

func sampleRepository(t testing.TB, seed uint64, changes int) repository {
	r := repository{t, t.TempDir(), sample.Options{Seed: seed, Changes: changes, Files: true}}
	if _, err := sample.Repository(r.dir, r.options); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r repository) git(input string, args ...string) string {
	r.t.Helper()
	git := exec.Command("git", append([]string{"--git-dir", r.dir, "-c", "user.name=author-one", "-c", "user.email=author-one@example.com"}, args...)...)
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "TZ=XXX-5:45")
	git.Stdin = strings.NewReader(input)
	out, err := git.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func (r repository) log(args ...string) string { return r.git("", append([]string{"log"}, args...)...) }

// commit adds a commit to the default branch, with the given headers after its parent.
func (r repository) commit(headers, message string) string {
	ids := strings.Fields(r.git("", "rev-parse", "HEAD^{tree}", "HEAD"))
	id := strings.TrimSpace(r.git(fmt.Sprintf("tree %s\nparent %s\n%s\n%s", ids[0], ids[1], headers, message), "hash-object", "--literally", "-w", "-t", "commit", "--stdin"))
	r.git("", "update-ref", "HEAD", id)
	return id
}

func commitsOf(t testing.TB, log string) map[string]*schemas.Commit {
	t.Helper()
	events, _ := load(t, log)
	commits := map[string]*schemas.Commit{}
	for _, event := range events {
		commits[event.Commit.SHA] = event.Commit
	}
	same(t, len(events), len(commits))
	return commits
}

func mainlineOf(commits map[string]*schemas.Commit) (ids []string) {
	for id, commit := range commits {
		if commit.Mainline {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestALogWithParentsTellsWhatTheHistoryHolds(t *testing.T) {
	for seed := range uint64(4) {
		r := sampleRepository(t, seed, 120)
		events, totals := load(t, r.log("--format=fuller", "--parents"))
		same(t, nil, totals.Notices)
		var want, got []schemas.Commit
		for event := range sample.Events(sample.EventOptions{Options: r.options}) {
			if c := event.Commit; c != nil && !c.OffDefault {
				c.Message = strings.ReplaceAll(c.Message, "\r", "")
				want = append(want, *c)
			}
		}
		for _, event := range slices.Backward(events) {
			if event.Commit.Mainline {
				got = append(got, *event.Commit)
			}
		}
		for _, commits := range [][]schemas.Commit{want, got} {
			for i := range commits {
				c := &commits[i] // without made-up ids, and what a log does not give
				if c.SHA, c.Branch, c.Tags, c.TaggedAt, c.Diff = "", "", nil, (time.Time{}), nil; c.Merged != nil {
					c.Merged.Head = ""
				}
			}
		}
		same(t, want, got)
	}
}

func TestMergesWithinABranch(t *testing.T) {
	id := func(name string) string { return strings.Repeat(name, 40) }
	var log string
	// f merges the branch d, which had merged the branch c and then the main line.
	for _, commit := range []string{"f 2 e", "e d 2", "d b c", "c b", "b 1", "2 1", "1"} {
		log += "commit"
		for _, name := range strings.Fields(commit) {
			log += " " + id(name)
		}
		log += fmt.Sprintf("\nAuthor: %c <>\nDate: %d +0000\n\n    Title\n\n", commit[0], commit[0])
	}
	commits := commitsOf(t, log)
	same(t, []string{id("1"), id("2"), id("f")}, mainlineOf(commits))
	same(t, &schemas.MergedBranch{Head: id("e"), Commits: 4, FirstCommitAt: time.Unix('b', 0).UTC(), Authors: []schemas.Person{{Name: "b"}, {Name: "c"}}}, commits[id("f")].Merged)
	same(t, &schemas.MergedBranch{Head: id("c"), Commits: 1, FirstCommitAt: time.Unix('c', 0).UTC(), Authors: []schemas.Person{{Name: "c"}}}, commits[id("d")].Merged)
	same(t, &schemas.MergedBranch{Head: id("2")}, commits[id("e")].Merged)

	newest, _, _ := strings.Cut(log, "commit "+id("b"))
	cut := commitsOf(t, newest)
	same(t, &schemas.MergedBranch{Head: id("c"), Authors: []schemas.Person{{Name: "c"}}}, cut[id("d")].Merged)
}

func TestOptionsOfGitLogChangeNothing(t *testing.T) {
	r := sampleRepository(t, 1, 30)
	people := "author Author One <one@example.com> 1767225700 -0830\ncommitter Author Two <two@example.com> 1767225800 +051800\n"
	quoted := r.log("-2")
	quoting := r.commit(people, "Squashed commit of the following:\n\n"+quoted)
	empty := r.commit(people, "")
	r.commit(people+"gpgsig -----BEGIN PGP SIGNATURE-----\n \n AAAA\n    indented\n -----END PGP SIGNATURE-----\n", "Signed\n\nNotes:\n    part of the message\n")
	for _, id := range []string{"HEAD", empty, "HEAD~5"} {
		r.git("", "notes", "add", "-m", "a note\n\ncommit "+quoting, id)
	}
	exact := commitsOf(t, r.log("--format=raw"))
	same(t, "Squashed commit of the following:\n\n"+regexp.MustCompile(`(?m) +$`).ReplaceAllString(quoted, ""), exact[quoting].Message)
	same(t, &schemas.Commit{
		SHA: empty, Parents: 1, Mainline: true, Position: exact[quoting].Position + 1,
		Author: schemas.Person{Name: "Author One", Email: "one@example.com"}, AuthoredAt: time.Unix(1767225700, 0).UTC(),
		Committer: schemas.Person{Name: "Author Two", Email: "two@example.com"}, CommittedAt: time.Unix(1767225800, 0).UTC(),
	}, exact[empty])
	medium := commitsOf(t, r.log())
	for _, options := range []string{
		"", "--decorate", "--decorate=full --source", "--color=always --decorate -p --stat", "--stat", "--numstat", "--name-only", "--raw",
		"-m -p", "--cc", "--word-diff", "--notes", "--log-size", "--left-right", "--reverse", "--abbrev=12",
		"--date=iso", "--date=iso-strict-local", "--date=rfc", "--date=raw", "--date=unix", "--date=iso-local", "--date=rfc-local",
	} {
		t.Run(options, func(t *testing.T) {
			args := strings.Fields(options)
			same(t, medium, commitsOf(t, r.log(args...)))
			same(t, exact, commitsOf(t, r.log(append(args, "--format=raw")...)))
			same(t, exact, commitsOf(t, r.log(append(args, "--format=fuller", "--parents")...)))
		})
	}
	signed := strings.ReplaceAll(r.log(), "\nAuthor: ", "\ngpg: Signature made\ngpg:    using RSA key\nAuthor: ")
	same(t, medium, commitsOf(t, signed))
	same(t, medium, commitsOf(t, "$ git log\n"+r.log()))
}

func TestMainlineIsNeverInvented(t *testing.T) {
	for seed := range uint64(3) {
		r := sampleRepository(t, seed, 100)
		truth := strings.Fields(r.git("", "rev-list", "--first-parent", "HEAD"))
		slices.Sort(truth)
		for _, options := range []string{"--first-parent", "--first-parent --reverse", "--parents --topo-order", "--parents --all --decorate"} {
			same(t, truth, mainlineOf(commitsOf(t, r.log(strings.Fields(options)...))))
		}
		for _, options := range []string{"", "--topo-order", "--reverse", "--format=full", "--all --decorate"} {
			log := r.log(strings.Fields(options)...)
			found := mainlineOf(commitsOf(t, log))
			for _, id := range found {
				if !slices.Contains(truth, id) {
					t.Errorf("seed %d, git log %s: %s is not on the first-parent line", seed, options, id)
				}
			}
			_, totals := load(t, log)
			if len(found) == 0 || (len(found) < len(truth) && !strings.Contains(strings.Join(totals.Notices, ""), "does not show whether")) {
				t.Errorf("seed %d, git log %s: %d of %d commits were placed, with the notices %q", seed, options, len(found), len(truth), totals.Notices)
			}
		}
	}
}

func TestThinLogsSaySoAndRankBelowRichOnes(t *testing.T) {
	r := sampleRepository(t, 1, 10)
	var last time.Time
	for _, step := range []struct{ options, notice string }{
		{"--date=short", "no time of day"},
		{"--format=medium", "merged_at is the author date"},
		{"--format=fuller", "shows no parents"},
		{"--format=raw", ""},
	} {
		events, totals := load(t, r.log("--first-parent", step.options))
		if notices := strings.Join(totals.Notices, "\n"); !strings.Contains(notices, step.notice) || (notices == "") != (step.notice == "") {
			t.Errorf("%s: want a notice of %q, got %q", step.options, step.notice, notices)
		}
		if !events[0].AsOf.After(last) {
			t.Errorf("%s does not outrank the form before it", step.options)
		}
		last = events[0].AsOf
	}
	events, totals := load(t, r.log("-1", "--format=full"))
	same(t, time.Time{}, events[0].Commit.CommittedAt)
	same(t, true, strings.Contains(strings.Join(totals.Notices, ""), "times are NULL"))
}

func TestAmbiguousLogsNameCauseLineAndCommand(t *testing.T) {
	r := sampleRepository(t, 1, 10)
	r.commit("author A <a@example.com> 1767225700 +0000\ncommitter A <a@example.com> 1767225700 +0000\n", "On top\n")
	for options, want := range map[string][]string{
		"--date=relative":         {"line 3:", "--date=relative"},
		"--date=human":            {"line 3:", "human"},
		"--date=local":            {"line 3:", "no time zone"},
		"--date=format:%d/%m/%Y":  {"line 3:", "not a full date"},
		"--date=format:%Y%m%d":    {"line 3:", "not a full date"},
		"--oneline":               {"line 1:", "--oneline"},
		"--format=oneline":        {"line 1:", "--oneline"},
		"--abbrev-commit":         {"line 1:", "abbreviated"},
		"--format=short":          {"line 1:", "--format=short"},
		"--graph --color=always":  {"line 1:", "--graph"},
		"--children":              {"--children"},
		"--oneline --graph --all": {"line 1:", "--graph"},
	} {
		t.Run(options, func(t *testing.T) {
			events, err := new(pipelinetest.Destination).Read(t, pipe(strings.NewReader(r.log(strings.Fields(options)...)), repo))
			wantError(t, err, append(want, "`git log --format=fuller --parents")...)
			same(t, nil, events)
		})
	}
	_, err := new(pipelinetest.Destination).Read(t, pipe(strings.NewReader(r.log()), ""))
	wantError(t, err, "--repo")
}

func TestAHugeMessageIsRefusedAlone(t *testing.T) {
	r := sampleRepository(t, 1, 1)
	r.commit("author A <a@example.com> 1767225700 +0000\ncommitter A <a@example.com> 1767225700 +0000\n", strings.Repeat("a long line\n", 100_000))
	events, totals := load(t, r.log())
	same(t, []string{"stdin:1: the message is over the limit of 1 MiB"}, totals.Refusals)
	same(t, true, events[1].Commit.Mainline)
}

func FuzzLog(f *testing.F) {
	r := sampleRepository(f, 1, 3)
	// Bodies make the fuzzer slow and teach it nothing.
	short := func(args ...string) string {
		lines := strings.SplitAfter(r.log(args...), "\n")
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return len(line) > 60 && line[0] == ' ' }), "")
	}
	fuzz(f, "commit ", short()[7:], short("--format=raw")[7:], short("--format=fuller", "--parents", "--decorate", "--date=iso-strict", "--stat")[7:])
}

package lineage_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

// program runs mergehouse against one server.
type program struct {
	t   *testing.T
	dsn string
}

func newProgram(t *testing.T) program { return program{t, rig.ClickHouse(t).DSN} }

func (p program) run(args ...string) string {
	p.t.Helper()
	return rig.MustRun(p.t, append(args, "--clickhouse", p.dsn)...)
}

func (p program) expect(want string, args ...string) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.run(args...)); diff != "" {
		p.t.Errorf("%s (-want +got):\n%s", args, diff)
	}
}

var linkTarget = regexp.MustCompile(`\[(#\d+)\]\(https://github.com/example/\w+/pull/\d+\)`)

// expectBody compares notes from their first section on, with links cut down to their labels.
func (p program) expectBody(repo, span, summary, want string) {
	p.t.Helper()
	head, body, _ := strings.Cut(p.run("notes", repo, span), "\n## ")
	if diff := cmp.Diff(want, linkTarget.ReplaceAllString(body, "$1")); diff != "" || !strings.Contains(head, summary) {
		p.t.Errorf("notes %s: want %q in:\n%s\n(-want +got):\n%s", span, summary, head, diff)
	}
}

func (p program) expectRefusal(status int, want string, args ...string) {
	p.t.Helper()
	result := rig.Run(p.t, append([]string{"notes", "--clickhouse", p.dsn}, args...)...)
	if result.Status != status || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
		p.t.Errorf("notes %s: got %+v, want status %d and %q", args, result, status, want)
	}
}

func noted(subject, note, rest string) string {
	return subject + "\n\n```release-note\n" + note + "\n```\n" + rest
}

func TestNotesFollowRevertsAndBackports(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t, "example/project")
	repo.Tag("v1.0.0", repo.Commit("Start"))
	repo.Move("release-1.0", repo.Tip("main"))

	feature := repo.Merge(noted("Merge pull request #5 from author-one/wings\n\nAdd wings", "It can fly.", "/kind feature\n/sig node\n/sig api-machinery"), "Wings")
	repo.Merge(noted("Merge pull request #6 from author-two/rename\n\nRename", "ACTION REQUIRED: pass `--new`.", ""), "Rename")
	repo.Merge(noted("Merge pull request #7 from author-two/tidy\n\nTidy", "NONE", ""), "Tidy")
	revert := repo.Commit("Revert \"Add wings\"\n\nThis reverts commit " + feature + ".")
	fix := repo.Merge(noted("Merge pull request #10 from author-three/leak\n\nStop a leak", "No longer \x1b[2Jleaks <b>memory</b>.", "/kind bug"), "Leak")
	repo.Add("main", gitrepo.Commit{Message: "Add x (#8)", Time: gitrepo.Start + 4*86400})
	repo.Tag("v1.1.0", repo.Tip("main"))

	repo.Add("main", gitrepo.Commit{Message: "Revert \"Revert \"Add wings\"\" (#11)\n\nThis reverts commit " + revert + ".", Time: gitrepo.Start + 5*86400})
	repo.Add("main", gitrepo.Commit{Message: "Revert \"Stop a leak\" (#12)\n\nThis reverts commit " + fix + ".", Time: gitrepo.Start + 6*86400})
	repo.Tag("v1.2.0", repo.Tip("main"))

	pick := repo.Write(gitrepo.Commit{Message: "Leak", Parents: []string{repo.Tip("release-1.0")}})
	repo.Add("release-1.0", gitrepo.Commit{Message: "Merge pull request #20 from helper-robot/cherry-pick-10-to-release-1.0\n\n[release-1.0] Stop a leak", Parents: []string{pick}})
	// This one keeps its number, so it is one change with a commit on each branch.
	repo.Tag("v1.0.1", repo.Add("release-1.0", gitrepo.Commit{Message: "Add x (#8)", Time: gitrepo.Start + 5*86400}))

	p := newProgram(t)
	p.run("backfill", repo.Dir)

	const leak = "No longer \uFFFD\\[2Jleaks \\<b\\>memory\\</b\\>."
	const unnoted = "\n## Changes without a release note\n\n<details><summary>1 change</summary>\n\n- Add x (#8, Author One)\n\n</details>\n"
	second := "Action required\n\n- pass `--new`. (#6, @author-two)\n\n## Bug fixes\n\n- " + leak + " (#10, @author-three)\n" + unnoted
	p.expectBody("example/project", "v1.0.0..v1.1.0",
		"6 changes by 3 authors since v1.0.0, tagged on 15 November 2023. 1 change had no description.\n"+
			"Left out: 1 change marked as needing no note and 2 changes reverted or reverting within this range.", second)
	p.expectBody("git@github.com:Example/Project.git", "v1.0.1..v1.1.0", "6 changes", second)
	p.expectBody("example/project", "v1.1.0..v1.2.0", "2 changes",
		"Features\n\n### SIG Node\n\n- It can fly. (#11, re-lands #5, @author-one, also SIG API Machinery)\n\n## Reverts\n\n- Revert \"Stop a leak\" (#12, reverts #10, Author One)\n")
	p.expectBody("https://github.com/example/project/", "v1.0.0..v1.0.1", "2 changes", "Bug fixes\n\n- "+leak+" (#20, backport of #10, @author-three)\n"+unnoted)

	p.expect("v1.1.0\tfalse\nv1.2.0\ttrue\n", "query", "SELECT tag, has_change FROM merge_releases WHERE repo = 'example/project' AND pr = 5 ORDER BY tag")
	p.expect("20\t10\tauthor-three\n", "query", "SELECT pr, original_pr, original_author FROM backports WHERE original_change_id != change_id")
	// A squash hides when the work began, and a merge does not.
	p.expect("5\t1\t0\n8\t\\N\t1\n", "query", "SELECT pr, commits, first_commit_at IS NULL FROM merges WHERE pr IN (5, 8) ORDER BY pr")

	p.expectRefusal(1, "no loaded tag 1.1.0; did you mean v1.1.0 or", "example/project", "v1.0.0..1.1.0")
	p.expectRefusal(1, "did you mean v1.0.0..v1.1.0?", "example/project", "v1.1.0..v1.0.0")
	p.expectRefusal(1, "did you mean example/project?", "project", "v1.0.0..v1.1.0")
	p.expectRefusal(2, "two dots", "example/project", "v1.0.0...v1.1.0")
	p.expectRefusal(2, "two dots", "example/project", "v1.1.0")
	p.expectRefusal(2, "markdown or json", "example/project", "v1.0.0..v1.1.0", "--format", "html")

	shallow := filepath.Join(t.TempDir(), "shallow")
	gitrepo.Git(t, "", "clone", "--quiet", "--bare", "--depth=3", "file://"+repo.Dir, shallow)
	p.run("backfill", "--repo", "example/shallow", shallow)
	p.expectRefusal(1, "git fetch --unshallow", "example/shallow", "v1.1.0..v1.2.0")
}

func TestNotesFromTitles(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t, "example/titles")
	for _, message := range []string{
		"fix(net): close sockets (#1)", "feat!: drop the old API (#2)", "chore: tidy (#3)", "feat: stream (#4)", "unix: fix a race (#5)",
		"Reword the `help` (#6)", "feat: guess (#7)", "Revert \"feat: guess (#7)\" (#8)", "Reland \"feat: guess\" (#9)",
		"Partially revert #4 (#10)", "Add a cache (#11)", "Replace the cache with an index (#12)\n\nReverts #11",
	} {
		repo.Commit(message)
	}
	repo.Add("main", gitrepo.Commit{Message: "Bump a library (#13)", Author: "renovate[bot] <bot@example.com>"})
	repo.Tag("v1", repo.Merge("Merge branch 'main' of example.com:titles", "Side"))
	p := newProgram(t)
	p.run("backfill", repo.Dir)
	p.expectBody("example/titles", "..v1", "14 changes by ", `Action required

- drop the old API (#2, Author One)

## Features

- stream (#4, Author One)
- guess (#9, re-lands #7, Author One)

## Bug fixes

- unix: fix a race (#5, Author One)
- **net:** close sockets (#1, Author One)

## Reverts

- Partially revert #4 (#10, Author One)

## Other changes

- Reword the `+"`help`"+` (#6, Author One)
- Replace the cache with an index (#12, Author One)

## Maintenance

- tidy (#3, Author One)

## Automated changes

- Bump a library (#13, renovate\[bot\])
`)
}

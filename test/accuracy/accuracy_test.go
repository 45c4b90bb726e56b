package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newClone makes a history of three merges: one names its pull request, one
// names another, and one names none. It returns the first.
func newClone(t *testing.T) (c clone, first string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c = clone{name: "example/app", path: t.TempDir()}
	git := func(args ...string) string {
		output, err := c.git(append([]string{"-c", "user.name=Author One", "-c", "user.email=one@example.com"}, args...)...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(output)
	}
	git("init", "-q", "-b", "main")
	git("remote", "add", "origin", "https://github.com/example/app")
	tree := git("write-tree")
	tip := git("commit-tree", tree, "-m", "Start")
	for _, pull := range [][2]string{
		{"1", "Merge pull request #1 from author-one/x\n\nAdd x\n\nFixes #7, fixes #8"}, {"2", "Add y (#9)"}, {"3", "Merge branch 'z'"},
	} {
		head := git("commit-tree", tree, "-p", tip, "-m", "Work")
		git("update-ref", "refs/pull/"+pull[0]+"/head", head)
		if tip = git("commit-tree", tree, "-p", tip, "-p", head, "-m", pull[1]); first == "" {
			first = tip
		}
	}
	git("update-ref", "HEAD", tip)
	return c, first
}

func expect(t *testing.T, args []string, lines ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(&out, args); err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		if !strings.Contains(out.String(), line) {
			t.Errorf("%s lacks %q:\n%s", args[0], line, &out)
		}
	}
}

func TestCommandsCountWhatIsWrong(t *testing.T) {
	c, first := newClone(t)
	expect(t, []string{"numbers", c.path}, "| example/app | 3 | 1 | 1 | 1 | 50.00% | 33.33% |")
	expect(t, []string{"sample", c.path, "Fixes", "5"}, "=== "+first[:12]+" parents=2")
	expect(t, []string{"speed", c.path}, "| github-merge | 1 |")

	labels := filepath.Join(t.TempDir(), "labels.tsv")
	row := []string{c.name, first[:12], "1", "github-merge", "1", digest("add  X"), "?", "", "", "", "7,5,6", "", "", "", ""}
	text := "header\n" + strings.Join(row, "\t") + "\nother/lib\t" + strings.Join(row[1:], "\t") + "\n"
	if err := os.WriteFile(labels, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, []string{"score", labels, c.path},
		"| title | 1 | 0 | 0 | 100.00% | 100.00% |", "| author | 0 | 0 | 0 | - | - |",
		"| closes | 3 | 1 | 2 | 50.00% | 33.33% |", "not scored: 1 rows of other/lib")
}

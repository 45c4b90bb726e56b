package git

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// randomCommit writes a commit's text from parts that are mostly ordinary and sometimes not.
func randomCommit(random *rand.Rand, tree, parent string) string {
	pick := func(usual string, odd ...string) string {
		if random.IntN(8) > 0 {
			return usual
		}
		return odd[random.IntN(len(odd))]
	}
	ident := func(key string) string {
		return pick(key+" ", key, key+"  ", "") + pick("A Name", "", " ", "A\t\r", "A\v", "A\f", "A > B", "caf\xe9", "A\u00a0", "A\x00B", "%an") +
			pick(" <", "<", "  <", " <<", " ") + pick("a@example.com", "", " a ", "a>b") + pick("> ", ">", ">  ", " ", ">> ") +
			pick("1700000000", "", "0", "-1", "007", "4294967296", "99999999999999999999999", "1e9") + pick(" +0100", "", " 0100", " +", " -99999", "+0100", " +0100 >", " +0100\r") + "\n"
	}
	parent = "parent " + parent + "\n"
	return "tree " + tree + "\n" + pick(parent, "", parent+parent, "parent "+strings.ToUpper(parent[7:])) + ident("author") + ident("committer") +
		pick("", "encoding ISO-8859-1\n", "encoding\n", "gpgsig a\n \n author b\n", ident("author"), ident("committer"), parent, "\r\n") +
		pick("\n", "", "\n\n\n") + pick("Subject\n\nBody\n", "", "no line end", "caf\xe9", "cut\x00short", "  \r\n", "encoding x\nauthor y\n")
}

func TestPlainCommitsReadAsGitPrintsThem(t *testing.T) {
	source := gitrepo.New(t, "")
	root := source.Commit("root")
	tree, dir := source.Git("rev-parse", root+"^{tree}"), t.TempDir()
	random := rand.New(rand.NewPCG(1, 0))
	var paths []string
	entries := map[string]string{}
	texts := make([]string, 1500)
	for i := range texts {
		texts[i], paths = randomCommit(random, tree, root), append(paths, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], []byte(texts[i]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	shas := strings.Fields(gitrepo.Git(t, strings.Join(paths, "\n")+"\n", "--git-dir", source.Dir, "hash-object", "-t", "commit", "-w", "--literally", "--stdin-paths"))
	err := (&repository{dir: source.Dir}).printEntries(t.Context(), shas, func(entry []byte) error {
		entries[parseEntry(string(entry)).sha] = string(entry)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	plains := 0
	for i, sha := range shas {
		id, _ := hex.DecodeString(sha)
		if got, plain := appendEntry(nil, id, []byte(texts[i]), false); plain {
			if plains++; string(got) != entries[sha] {
				t.Errorf("%q reads as\n%q, and git prints\n%q", texts[i], got, entries[sha])
			}
		}
	}
	if plains < len(texts)/5 || plains > len(texts)*4/5 {
		t.Errorf("%d of %d commits are plain: the test needs many of both kinds", plains, len(texts))
	}
}

func FuzzCommitText(f *testing.F) {
	sha := strings.Repeat("ab", 20)
	for seed := range uint64(20) {
		f.Add(randomCommit(rand.New(rand.NewPCG(seed, 0)), sha, sha))
	}
	id, _ := hex.DecodeString(sha)
	f.Fuzz(func(t *testing.T, text string) {
		printed, plain := appendEntry(nil, id, []byte(text), false)
		_, message, _ := strings.Cut(text, "\n\n")
		if e := parseEntry(string(printed)); plain && (e.sha != sha || e.message != message || strings.Contains(string(printed), "\x00")) {
			t.Errorf("%q reads as %q", text, printed)
		}
	})
}

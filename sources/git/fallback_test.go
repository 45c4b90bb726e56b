package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/sources/git"
	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// rewritePackFile changes the one file with this extension among a repository's packs.
func rewritePackFile(t *testing.T, repo *gitrepo.Repo, extension string, change func(content []byte)) {
	t.Helper()
	path := packFile(t, repo, extension)
	content, err := os.ReadFile(path)
	if err == nil {
		change(content)
		_ = os.Remove(path) // it is read-only
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func packFile(t *testing.T, repo *gitrepo.Repo, extension string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repo.Dir, "objects", "pack", "*"+extension))
	if len(paths) != 1 {
		t.Fatalf("want one %s file, got %q", extension, paths)
	}
	return paths[0]
}

func TestPacksAndGitGiveTheSameEvents(t *testing.T) {
	repo, merges := fiveMerges(t, "example/both")
	repo.Tag("v1", merges[1])
	repo.Add("main", gitrepo.Commit{Message: "caf\xe9", Headers: "encoding ISO-8859-1\n"})
	repo.Add("main", gitrepo.Commit{Message: "no address", Author: "Nobody"})
	for i := range 10 { // more than a spool keeps in memory, and the last too large to read from a pack
		repo.Commit(strings.Repeat(fmt.Sprint(i), 900_000+i/9*200_000))
	}
	repo.Commit("last")
	config := git.Config{Location: repo.Dir}
	loose := load(t, config)
	equal(t, "commits", fmt.Sprint(len(loose.commits)), repo.Git("rev-list", "--count", "main"))
	same := func(layout string) {
		t.Helper()
		loaded := load(t, config)
		equal(t, "commits "+layout, loaded.commits, loose.commits)
		equal(t, "tags "+layout, loaded.tags, loose.tags)
	}
	repo.Git("repack", "-adq")
	same("from a pack")

	// Only git reads an index of version 1.
	if err := os.Remove(packFile(t, repo, ".idx")); err != nil {
		t.Fatal(err)
	}
	repo.Git("index-pack", "--index-version=1", packFile(t, repo, ".pack"))
	same("from git")
}

func TestARerunWalksFromOddCommits(t *testing.T) {
	repo, _ := fiveMerges(t, "example/encoded")
	config := git.Config{Location: repo.Dir}
	loaded := load(t, config)
	for range 2 {
		repo.Add("main", gitrepo.Commit{Message: "caf\xe9", Headers: "encoding ISO-8859-1\n"})
		equal(t, "events", len(loaded.load(t, config)), 1)
	}
	equal(t, "commits", loaded.commits, load(t, config).commits)
}

func TestDamageStopsTheLoad(t *testing.T) {
	const want = "is damaged or missing; check the repository with `git fsck`"
	t.Run("missing commit", func(t *testing.T) {
		repo, merges := fiveMerges(t, "example/missing")
		removeObject(t, repo, merges[1])
		failsWith(t, newTables(), git.Config{Location: repo.Dir}, merges[1]+" "+want)
	})
	// The root is damaged, which listing the refs does not read.
	packed := func(t *testing.T) (repo *gitrepo.Repo, root string, offsets map[string]int) {
		repo, _ = fiveMerges(t, "example/damaged")
		repo.Git("repack", "-adq", "--window=0", "--no-write-bitmap-index")
		offsets = map[string]int{}
		for line := range strings.Lines(repo.Git("verify-pack", "-v", packFile(t, repo, ".idx"))) {
			var sha string
			var size, offset int
			if _, err := fmt.Sscanf(line, "%s commit %d %d %d", &sha, &size, &size, &offset); err == nil {
				offsets[sha] = offset
			}
		}
		return repo, repo.Git("rev-list", "--max-parents=0", "main"), offsets
	}
	t.Run("bad bytes in a pack", func(t *testing.T) {
		repo, root, offsets := packed(t)
		rewritePackFile(t, repo, ".pack", func(pack []byte) { pack[offsets[root]+40] ^= 0xff })
		failsWith(t, newTables(), git.Config{Location: repo.Dir}, root+" "+want)
	})
	t.Run("index that points at another commit", func(t *testing.T) {
		repo, root, offsets := packed(t)
		spelled := func(sha string) string { return string([]byte{0, 0, byte(offsets[sha] >> 8), byte(offsets[sha])}) }
		tip := repo.Tip("main")
		rewritePackFile(t, repo, ".idx", func(index []byte) { copy(index[strings.LastIndex(string(index), spelled(root)):], spelled(tip)) })
		failsWith(t, newTables(), git.Config{Location: repo.Dir}, root+" "+want)
	})
}

package objects

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/test/gitrepo"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// similarCommits returns a repository in three packs, whose commits are alike enough
// to become deltas, and the text of each commit by its id.
func similarCommits(t testing.TB, each int, initOptions ...string) (*gitrepo.Repo, map[string][]byte) {
	repo := gitrepo.New(t, "", initOptions...)
	random := rand.New(rand.NewPCG(1, 0))
	words := make([]string, 100)
	for i := range words {
		words[i] = fmt.Sprint(random.Uint32())
	}
	for branch := range 3 {
		var stream strings.Builder
		for i := range each {
			words[random.IntN(len(words))] = fmt.Sprint(random.Uint32())
			fmt.Fprintf(&stream, "commit refs/heads/b%d\ncommitter A <a@example.com> %d +0000\ndata <<END\n%s\nEND\n", branch, gitrepo.Start+i, strings.Join(words, " "))
		}
		gitrepo.Git(t, stream.String(), "--git-dir", repo.Dir, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	}
	commits := map[string][]byte{}
	ids := repo.Git("rev-list", "--all")
	served := gitrepo.Git(t, ids+"\n", "--git-dir", repo.Dir, "cat-file", "--batch=#") + "\n\n"
	for sha := range strings.FieldsSeq(ids) {
		id, err := hex.DecodeString(sha)
		must(t, err)
		text, rest, _ := strings.Cut(strings.TrimPrefix(served, "#\n"), "\n#\n")
		commits[string(id)], served = []byte(strings.TrimRight(text, "\n")+"\n"), rest
	}
	return repo, commits
}

// readAll counts the commits that a store serves, and fails if it serves a wrong one.
func readAll(t testing.TB, store *Store, commits map[string][]byte) (served int) {
	t.Helper()
	defer store.Close()
	var reader *Reader
	for id, want := range commits {
		if reader == nil {
			reader = store.NewReader(len(id))
		}
		if got := reader.Commit([]byte(id)); bytes.Equal(got, want) {
			served++
		} else if got != nil {
			t.Fatalf("commit %x is %q, want %q", id, got, want)
		}
	}
	return served
}

func onlyPack(t testing.TB, repo *gitrepo.Repo) string {
	packs, _ := filepath.Glob(filepath.Join(repo.Dir, "objects", "pack", "*.pack"))
	if len(packs) != 1 {
		t.Fatalf("packs: %q", packs)
	}
	return strings.TrimSuffix(packs[0], ".pack")
}

func TestEveryLayoutServesEveryCommit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		repo, commits := similarCommits(t, 200, "--object-format="+format)
		dir := filepath.Join(repo.Dir, "objects")
		check := func(layout string, store *Store) {
			t.Helper()
			if served := readAll(t, store, commits); served != len(commits) {
				t.Errorf("%s, %s: served %d of %d commits", format, layout, served, len(commits))
			}
		}
		check("several packs", Open(dir))
		repo.Git("multi-pack-index", "write")
		check("multi-pack-index", Open(dir))

		before := Open(dir)
		for _, offsets := range []string{"false", "true"} {
			repo.Git("-c", "repack.useDeltaBaseOffset="+offsets, "repack", "-adfq")
			if !strings.Contains(repo.Git("verify-pack", "-s", onlyPack(t, repo)), "chain length = 3") {
				t.Fatal("the pack has no chains of deltas")
			}
			check("deltas by offset: "+offsets, Open(dir))
		}
		check("packs that were removed", before)

		pack := onlyPack(t, repo)
		must(t, os.Remove(pack+".idx"))
		repo.Git("index-pack", "--index-version=2,4096", pack+".pack")
		check("64-bit offsets", Open(dir))

		borrower := t.TempDir()
		relative, err := filepath.Rel(borrower, dir)
		must(t, err)
		must(t, os.Mkdir(filepath.Join(borrower, "info"), 0o700))
		for _, path := range []string{dir, relative} {
			must(t, os.WriteFile(filepath.Join(borrower, "info", "alternates"), []byte("# a comment\n.\nmissing\n"+path+"\n"), 0o600))
			check("alternate "+path, Open(borrower))
		}

		packed, err := os.ReadFile(pack + ".pack")
		must(t, err)
		must(t, os.RemoveAll(filepath.Dir(pack)))
		gitrepo.Git(t, string(packed), "--git-dir", repo.Dir, "-c", "core.fsync=none", "unpack-objects", "-q")
		check("loose", Open(dir))
	}
}

// smallPack returns the files of a pack with deltas, and its commits.
func smallPack(t testing.TB) (index, data []byte, commits map[string][]byte) {
	repo, commits := similarCommits(t, 4)
	repo.Git("repack", "-adfq")
	index, err := os.ReadFile(onlyPack(t, repo) + ".idx")
	must(t, err)
	data, err = os.ReadFile(onlyPack(t, repo) + ".pack")
	must(t, err)
	return index, data, commits
}

func storeOf(t testing.TB, dir string, index, data []byte) *Store {
	must(t, os.MkdirAll(filepath.Join(dir, "pack"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "pack", "pack.idx"), index, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "pack", "pack.pack"), data, 0o600))
	return Open(dir)
}

func TestDamageNeverGivesAWrongCommit(t *testing.T) {
	index, data, commits := smallPack(t)
	random, dir := rand.New(rand.NewPCG(2, 0)), t.TempDir()
	const rounds = 1000
	served := 0
	for range rounds {
		files := [2][]byte{bytes.Clone(index), bytes.Clone(data)}
		damaged := &files[random.IntN(2)]
		for range 1 + random.IntN(4) {
			(*damaged)[random.IntN(len(*damaged))] = byte(random.Uint32())
		}
		if random.IntN(5) == 0 {
			*damaged = (*damaged)[:random.IntN(len(*damaged))]
		}
		served += readAll(t, storeOf(t, dir, files[0], files[1]), commits)
	}
	if served == 0 || served == rounds*len(commits) {
		t.Errorf("served %d commits: the damage should hide some and not all", served)
	}
}

func TestADeltaOfItselfEnds(t *testing.T) {
	id := bytes.Repeat([]byte{0}, sha1.Size)
	index := append([]byte(indexHeader), bytes.Repeat([]byte{0, 0, 0, 1}, 256)...)
	index = append(append(index, id...), 0, 0, 0, 0, 0, 0, 0, 0)
	store := storeOf(t, t.TempDir(), index, append([]byte{typeRefDelta<<4 | 1}, id...))
	defer store.Close()
	reader := store.NewReader(sha1.Size)
	if h, ok := reader.header(store.packs[0], 0); !ok || h.base != 0 {
		t.Fatalf("the entry is no loop: %+v", h)
	}
	if text := reader.Commit(id); text != nil {
		t.Errorf("got %q", text)
	}
}

func FuzzPack(f *testing.F) {
	index, data, commits := smallPack(f)
	f.Add(index, data)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, index, data []byte) { readAll(t, storeOf(t, dir, index, data), commits) })
}

func TestASmallCacheReadsWhatTheFileHas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	content := make([]byte, 1000)
	for i := range content {
		content[i] = byte(random.Uint32())
	}
	store := storeOf(t, t.TempDir(), nil, content)
	defer store.Close()
	cache := newBlockCache(4, 3)
	for range 5000 {
		offset, n := random.IntN(1100), random.IntN(100)
		if got, want := cache.read(store.packs[0].data, int64(offset), n), content[min(offset, 1000):min(offset+n, 1000)]; !bytes.Equal(got, want) {
			t.Fatalf("%d bytes at %d are %x, want %x", n, offset, got, want)
		}
	}
}

func TestDeltasBuildWhatTheySay(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	base := make([]byte, 200_000)
	for i := range base {
		base[i] = byte(random.Uint32())
	}
	for range 200 {
		var want, instructions []byte
		for range 1 + random.IntN(8) {
			offset, length := random.IntN(100_000), 1+random.IntN(127)
			switch random.IntN(3) {
			case 0:
				instructions = append(append(instructions, byte(length)), base[offset:offset+length]...)
			case 1:
				length *= 500
				instructions = append(instructions, 0xb7, byte(offset), byte(offset>>8), byte(offset>>16), byte(length), byte(length>>8))
			default: // no offset is 0, and no length is 64 KiB
				offset, length, instructions = 0, 1<<16, append(instructions, 0x80)
			}
			want = append(want, base[offset:offset+length]...)
		}
		delta := append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(base))), uint64(len(want))), instructions...)
		if !bytes.Equal(applyDelta(base, delta), want) {
			t.Fatalf("delta %x builds something else", delta)
		}
		if cut := delta[:random.IntN(len(delta))]; applyDelta(base, cut) != nil {
			t.Fatalf("delta %x was cut short, and still builds", cut)
		}
	}
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("base"), []byte("\x04\x05\x91\x01\x03\x02ab"))
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		if object := applyDelta(base, delta); object != nil {
			_, n := binary.Uvarint(delta)
			if size, _ := binary.Uvarint(delta[n:]); size != uint64(len(object)) || size > MaxBytes {
				t.Errorf("built %d bytes, and the delta says %d", len(object), size)
			}
		}
	})
}

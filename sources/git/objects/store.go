// Package objects reads commits from the packs and loose files of a git object
// directory. It is a shortcut past the git program and never the last word: it
// returns only text that hashes to the id asked for, and leaves all else to git.
package objects

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// MaxBytes is the size of the largest object that is read. It also bounds what
	// a damaged length can allocate.
	MaxBytes = 1 << 20
	// maxPacks bounds the open files, and the indexes searched for one commit.
	maxPacks = 64
	// maxAlternateDepth is how far git follows alternates of alternates.
	maxAlternateDepth = 5
)

// Store is the packs that an object directory and its alternates had when it was
// opened. They stay readable if `git gc` removes them. It is safe for concurrent use.
type Store struct {
	dirs  []string
	packs []*pack
	// indexBlocks and dataBlocks count the blocks of all the packs' files.
	indexBlocks, dataBlocks int64
}

// Open opens the largest packs under dir, and passes over any that it cannot.
// Each pack has an index of its own, so a multi-pack-index is not needed.
func Open(dir string) *Store {
	s := new(Store)
	s.addDir(dir, 0)
	type candidate struct {
		path string
		size int64
	}
	var found []candidate
	for _, dir := range s.dirs {
		files, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, file := range files {
			if name, isIndex := strings.CutSuffix(file.Name(), ".idx"); isIndex {
				if info, err := file.Info(); err == nil {
					found = append(found, candidate{filepath.Join(dir, "pack", name), info.Size()})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.size, a.size) })
	for _, c := range found[:min(len(found), maxPacks)] {
		s.addPack(c.path)
	}
	return s
}

func (s *Store) addDir(dir string, depth int) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || depth > maxAlternateDepth || slices.Contains(s.dirs, dir) {
		return
	}
	s.dirs = append(s.dirs, dir)
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		if line = strings.TrimSuffix(line, "\n"); filepath.IsAbs(line) {
			s.addDir(line, depth+1)
		} else if line != "" && line[0] != '#' {
			s.addDir(filepath.Join(dir, line), depth+1)
		}
	}
}

func (s *Store) addPack(path string) {
	index, err := openFile(path+".idx", s.indexBlocks)
	if err != nil {
		return
	}
	data, err := openFile(path+".pack", s.dataBlocks)
	if err != nil {
		_ = index.Close()
		return
	}
	s.packs = append(s.packs, &pack{index, data})
	s.indexBlocks += index.size>>indexBlockBits + 1
	s.dataBlocks += data.size>>dataBlockBits + 1
}

// Close closes the packs. No reader may be in use.
func (s *Store) Close() {
	for _, p := range s.packs {
		_, _ = p.index.Close(), p.data.Close()
	}
}

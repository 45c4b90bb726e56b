package objects

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"hash"
	"io"
	"slices"
	"strconv"

	"github.com/klauspost/compress/flate"
)

// A reader's caches hold at most 16 MiB of indexes, 1 MiB of packs and 4 MiB of delta
// bases. An index is read at random, and a pack's commits mostly in order.
const (
	indexBlockBits, indexSlots = 11, 8192
	dataBlockBits, dataSlots   = 14, 64
	maxBaseBytes, baseSlots    = 16 << 10, 256
)

// Reader reads a store for one goroutine.
type Reader struct {
	dirs []string
	// packs has first the one that last held a commit, since its parents are likely there too.
	packs         []*pack
	indexes, data blockCache
	bases         [baseSlots]cachedBase

	deflated bytes.Reader
	inflater io.ReadCloser
	inflated []byte
	hash     hash.Hash
	scratch  []byte
}

// cachedBase is a commit of a delta chain, which its neighbours are likely built from.
type cachedBase struct {
	pack   *pack
	offset int64
	object []byte
}

// NewReader returns a reader for ids of so many bytes: 20 for SHA-1, or 32 for SHA-256.
func (s *Store) NewReader(idBytes int) *Reader {
	r := &Reader{
		dirs: s.dirs, packs: slices.Clone(s.packs), hash: sha1.New(),
		indexes: newBlockCache(indexBlockBits, min(s.indexBlocks, indexSlots)),
		data:    newBlockCache(dataBlockBits, min(s.dataBlocks, dataSlots)),
	}
	if idBytes == sha256.Size {
		r.hash = sha256.New()
	}
	r.inflater = flate.NewReader(&r.deflated)
	return r
}

// Commit returns a commit's text, which is good until the next call. It gives nil
// if the store has no sound copy of at most [MaxBytes].
func (r *Reader) Commit(id []byte) []byte {
	for i, p := range r.packs {
		if offset, found := r.find(p, id); found {
			if text := r.unpack(p, offset, 0); r.Matches(id, text) {
				r.packs[0], r.packs[i] = p, r.packs[0]
				return text
			}
		}
	}
	for _, dir := range r.dirs {
		if text := r.loose(dir, id); r.Matches(id, text) {
			return text
		}
	}
	return nil
}

// Matches reports whether text is the commit with this id.
func (r *Reader) Matches(id, text []byte) bool {
	r.scratch = append(strconv.AppendInt(append(r.scratch[:0], "commit "...), int64(len(text)), 10), 0)
	r.hash.Reset()
	r.hash.Write(r.scratch)
	r.hash.Write(text)
	return bytes.Equal(r.hash.Sum(r.scratch[:0]), id)
}

// startInflating points the inflater at a zlib stream. Its checksum is not read,
// since the id is a better one.
func (r *Reader) startInflating(stream []byte) {
	r.deflated.Reset(stream[min(len(stream), zlibHeaderBytes):])
	_ = r.inflater.(flate.Resetter).Reset(&r.deflated, nil) // it has no way to fail
}

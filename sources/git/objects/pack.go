package objects

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
)

type pack struct{ index, data *file }

// The types of a pack's entries that can hold a commit.
const (
	typeCommit      = 1
	typeOffsetDelta = 6
	typeRefDelta    = 7
)

const (
	// maxDeltaDepth is the longest chain that git writes. It also ends a damaged one that loops.
	maxDeltaDepth = 4095
	// maxHeaderBytes has room for an entry's type and size, and the id of its base.
	maxHeaderBytes  = 64
	zlibHeaderBytes = 2
)

// header describes a pack's entry.
type header struct {
	kind byte
	// size is that of the data once inflated, and data and base are offsets in the pack.
	size       int
	data, base int64
}

func (r *Reader) header(p *pack, offset int64) (h header, ok bool) {
	raw := r.data.read(p.data, offset, maxHeaderBytes)
	if len(raw) == 0 {
		return h, false
	}
	size, used := uint64(raw[0]&0xf), 1
	if raw[0] >= 0x80 {
		high, n := binary.Uvarint(raw[1:])
		if n <= 0 || high > MaxBytes {
			return h, false
		}
		size, used = size|high<<4, 1+n
	}
	switch h.kind = raw[0] >> 4 & 7; h.kind {
	case typeCommit:
		ok = true
	case typeOffsetDelta:
		distance, n := baseDistance(raw[used:])
		h.base, ok, used = offset-distance, distance > 0, used+n
	case typeRefDelta:
		if width := r.hash.Size(); len(raw) >= used+width {
			h.base, ok = r.find(p, raw[used:used+width])
			used += width
		}
	}
	h.size, h.data = int(size), offset+int64(used)
	return h, ok && size <= MaxBytes
}

// baseDistance reads how far before a delta its base starts, or gives 0. The high bits
// come first, and each further byte adds one so that no number has two spellings.
func baseDistance(raw []byte) (distance int64, used int) {
	for i, b := range raw[:min(len(raw), 8)] {
		if distance |= int64(b & 0x7f); b < 0x80 {
			return distance, i + 1
		}
		distance = (distance + 1) << 7
	}
	return 0, 0
}

// unpack returns the commit at an offset, or nil. It is good until the next call.
// Depth counts the deltas that wait for it.
func (r *Reader) unpack(p *pack, offset int64, depth int) []byte {
	slot := &r.bases[offset&(baseSlots-1)]
	if slot.pack == p && slot.offset == offset {
		return slot.object
	}
	h, ok := r.header(p, offset)
	if !ok || depth > maxDeltaDepth {
		return nil
	}
	var object []byte
	switch {
	case h.kind != typeCommit:
		if base := r.unpack(p, h.base, depth+1); base != nil {
			object = applyDelta(base, r.inflateEntry(p, h))
		}
	case depth == 0:
		return r.inflateEntry(p, h)
	default:
		object = bytes.Clone(r.inflateEntry(p, h))
	}
	if object != nil && len(object) <= maxBaseBytes {
		*slot = cachedBase{p, offset, object}
	}
	return object
}

// inflateEntry returns an entry's data, or nil. It is good until the next call.
func (r *Reader) inflateEntry(p *pack, h header) []byte {
	// A pack does not say how long the deflated data is, but zlib never grows it by more than this.
	r.startInflating(r.data.read(p.data, h.data, h.size+h.size/8+64))
	r.inflated = slices.Grow(r.inflated[:0], h.size)[:h.size]
	if _, err := io.ReadFull(r.inflater, r.inflated); err != nil {
		return nil
	}
	return r.inflated
}

package objects

import (
	"bytes"
	"encoding/binary"
)

// An index of version 2 has a header, a fanout table that counts ids by their first
// byte, the sorted ids, their checksums, their offsets, and last the offsets that need
// more than 31 bits. See gitformat-pack(5).
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	fanoutStart = int64(len(indexHeader))
	idsStart    = fanoutStart + 256*4
	largeOffset = 1 << 31
)

// find returns where an object starts in a pack.
func (r *Reader) find(p *pack, id []byte) (offset int64, found bool) {
	head := r.indexes.read(p.index, 0, int(idsStart))
	if len(head) < int(idsStart) || string(head[:fanoutStart]) != indexHeader {
		return 0, false
	}
	below := func(firstByte int64) int64 {
		if firstByte == 0 {
			return 0
		}
		return int64(binary.BigEndian.Uint32(head[fanoutStart+4*(firstByte-1):]))
	}
	count, width := below(256), int64(len(id))
	position, found := r.search(p, id, below(int64(id[0])), below(int64(id[0])+1))
	if !found {
		return 0, false
	}
	offsetsStart := idsStart + count*(width+4)
	small := r.indexes.read(p.index, offsetsStart+4*position, 4)
	if len(small) < 4 {
		return 0, false
	}
	if offset = int64(binary.BigEndian.Uint32(small)); offset < largeOffset {
		return offset, true
	}
	large := r.indexes.read(p.index, offsetsStart+4*count+8*(offset-largeOffset), 8)
	if len(large) < 8 {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(large)), true
}

// search returns the position of an id among those from low up to high, which share its
// first byte. Ids are spread evenly, so guessing from the next bytes reads a block or
// two where halving would read many. Halving takes over if the guesses are poor.
func (r *Reader) search(p *pack, id []byte, low, high int64) (position int64, found bool) {
	const maxGuesses = 8
	key := func(id []byte) int64 { return int64(binary.BigEndian.Uint32(id) & 0xffffff) }
	lowKey, highKey := int64(0), int64(1<<24)
	for step := 0; low < high; step++ {
		position = (low + high) / 2
		if step < maxGuesses && lowKey <= key(id) && key(id) < highKey {
			position = low + (high-low)*(key(id)-lowKey)/(highKey-lowKey)
		}
		other := r.indexes.read(p.index, idsStart+position*int64(len(id)), len(id))
		switch order := bytes.Compare(other, id); {
		case order == 0 || len(other) < len(id):
			return position, order == 0
		case order < 0:
			low, lowKey = position+1, key(other)
		default:
			high, highKey = position, key(other)+1
		}
	}
	return 0, false
}

package objects

import "os"

// file is an index or a pack.
type file struct {
	*os.File
	size int64
	// firstBlock numbers the blocks of all files in one row, so that they share a cache.
	firstBlock int64
}

func openFile(path string, firstBlock int64) (*file, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	if err != nil {
		_ = opened.Close()
		return nil, err
	}
	return &file{opened, info.Size(), firstBlock}, nil
}

// blockCache reads files through a fixed number of blocks. Mapping them would count
// whole packs as resident memory, and crash if one were cut short meanwhile.
type blockCache struct {
	bits   uint // a block has 1<<bits bytes
	slots  []block
	joined []byte
}

type block struct {
	number int64
	data   []byte
}

func newBlockCache(bits uint, slots int64) blockCache {
	return blockCache{bits: bits, slots: make([]block, slots)}
}

// read returns n bytes, or fewer where the file ends or fails. They are good until the next call.
func (c *blockCache) read(f *file, offset int64, n int) []byte {
	part := c.from(f, offset)
	if len(part) >= n {
		return part[:n]
	}
	for c.joined = c.joined[:0]; len(part) > 0; part = c.from(f, offset+int64(len(c.joined))) {
		if c.joined = append(c.joined, part[:min(len(part), n-len(c.joined))]...); len(c.joined) == n {
			break
		}
	}
	return c.joined
}

// from returns the bytes from offset to the end of their block.
func (c *blockCache) from(f *file, offset int64) []byte {
	if offset < 0 || offset >= f.size {
		return nil
	}
	number, start := f.firstBlock+offset>>c.bits, offset>>c.bits<<c.bits
	slot := &c.slots[number%int64(len(c.slots))]
	if slot.data == nil || slot.number != number {
		if slot.data == nil {
			slot.data = make([]byte, 1<<c.bits)
		}
		n, _ := f.ReadAt(slot.data[:min(1<<c.bits, f.size-start)], start)
		slot.number, slot.data = number, slot.data[:n]
	}
	return slot.data[min(int(offset-start), len(slot.data)):]
}

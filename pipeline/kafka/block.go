package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/minio/minlz"

	"github.com/mergehouse/mergehouse/schemas"
)

// A message of the records topic is a block: the finished rows of the records
// that were parsed together. It is blockMagic, one byte of blockFormat, eight of
// the time at which its oldest event was published, four of its count of records,
// four of the length of the form of [schemas.Rows.Append], and that form in pieces
// that MinLZ has compressed, each after four bytes of length.
//
// Kafka's own compression would have the broker unpack each block to check it,
// and the sink hold it unpacked until its insert.
const (
	blockMagic = "MHR"
	// blockFormat must rise when a column changes its meaning, or a table is added.
	// Columns may be added and removed without that.
	blockFormat = 1
	headerBytes = len(blockMagic) + 1 + 8 + 4 + 4
)

var errDamaged = errors.New("the block of records is damaged")

// block is a message of the records topic, with its header read. On its way
// there, its partition is that of its events.
type block struct {
	incoming
	published time.Time
	records   int
	unpacked  int
	// err says why the header could not be read.
	err error
}

// Size is the memory that the block holds, or more if it compressed so well
// that the sink must fear unpacking many.
func (b *block) Size() int { return 160 + max(len(b.value), b.unpacked/4) }

// Count returns how many records the block has.
func (b *block) Count() int { return b.records }

// blockBuilder keeps its memory from one block to the next.
type blockBuilder struct {
	rows       schemas.Rows
	form, data []byte
}

var blockBuilders = sync.Pool{New: func() any { return new(blockBuilder) }}

// newBlock fails if the rows take more than maxBlockBytes.
func newBlock(records []schemas.Record, published time.Time) (block, error) {
	builder := blockBuilders.Get().(*blockBuilder)
	defer blockBuilders.Put(builder)
	defer builder.rows.Reset()
	for i := range records {
		builder.rows.Add(&records[i])
	}
	if builder.form = builder.rows.Append(builder.form[:0]); len(builder.form) > maxBlockBytes {
		return block{}, fmt.Errorf("parsed, it takes %d bytes, over the limit of %d", len(builder.form), maxBlockBytes)
	}
	data := append(append(builder.data[:0], blockMagic...), blockFormat)
	data = binary.BigEndian.AppendUint64(data, uint64(published.UnixMilli()))
	data = binary.BigEndian.AppendUint32(data, uint32(len(records)))
	data = binary.BigEndian.AppendUint32(data, uint32(len(builder.form)))
	for piece := range slices.Chunk(builder.form, minlz.MaxBlockSize) {
		start := len(data) + 4
		// It fails only for a larger piece or an unknown level.
		data, _ = minlz.AppendEncoded(append(data, 0, 0, 0, 0), piece, minlz.LevelSuperFast)
		binary.BigEndian.PutUint32(data[start-4:], uint32(len(data)-start))
	}
	builder.data = data
	return block{incoming{value: slices.Clone(data)}, published, len(records), len(builder.form), nil}, nil
}

// openBlock reads a message's header. If it cannot, the block counts as one record.
func openBlock(message incoming) block {
	refused := func(reason error) block {
		return block{incoming: message, published: message.time, records: 1, err: reason}
	}
	data := message.value
	if len(data) < headerBytes || string(data[:len(blockMagic)]) != blockMagic {
		return refused(errors.New("not a record: only `mergehouse parse` may write to this topic"))
	}
	if data = data[len(blockMagic):]; data[0] != blockFormat {
		return refused(fmt.Errorf("record format %d is not supported: this mergehouse reads format %d", data[0], blockFormat))
	}
	published := int64(binary.BigEndian.Uint64(data[1:]))
	records, unpacked := int(binary.BigEndian.Uint32(data[9:])), int(binary.BigEndian.Uint32(data[13:]))
	if records < 1 || records > unpacked || unpacked > maxBlockBytes {
		return refused(errDamaged)
	}
	return block{message, time.UnixMilli(published), records, unpacked, nil}
}

// addTo adds all of the block's rows, or none.
func (b *block) addTo(rows *schemas.Rows) error {
	if b.err != nil {
		return b.err
	}
	form := make([]byte, 0, b.unpacked)
	for rest := b.value[headerBytes:]; len(rest) > 0; {
		if len(rest) < 4 || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-4) {
			return errDamaged
		}
		piece := rest[4:][:binary.BigEndian.Uint32(rest)]
		size, err := minlz.DecodedLen(piece)
		if err != nil || size > b.unpacked-len(form) {
			return errDamaged
		}
		if form, err = minlz.AppendDecoded(form, piece); err != nil {
			return errDamaged
		}
		rest = rest[4+len(piece):]
	}
	// Nothing else has form, so it can be a string without a copy.
	if len(form) != b.unpacked || !rows.Read(unsafe.String(unsafe.SliceData(form), len(form))) {
		return errDamaged
	}
	return nil
}

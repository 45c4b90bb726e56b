package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"github.com/mergehouse/mergehouse/schemas"
)

// A message of the records topic is a block: the finished rows of the records
// that were parsed together. It is blockMagic, one byte of blockFormat, eight of
// the time at which its oldest event was published, four of its count of records,
// and the form of [schemas.Rows.Append], compressed with S2.
//
// Kafka's own compression would have the broker unpack each block to check it,
// and the sink hold it unpacked until its insert.
const (
	blockMagic = "MHR"
	// blockFormat must rise when a column changes its meaning, or a table is added.
	// Columns may be added and removed without that.
	blockFormat = 1
	headerBytes = len(blockMagic) + 1 + 8 + 4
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
	rows         schemas.Rows
	form, packed []byte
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
	builder.packed = s2.Encode(builder.packed[:cap(builder.packed)], builder.form)
	header := append([]byte(blockMagic), blockFormat)
	header = binary.BigEndian.AppendUint64(header, uint64(published.UnixMilli()))
	header = binary.BigEndian.AppendUint32(header, uint32(len(records)))
	return block{incoming{value: slices.Concat(header, builder.packed)}, published, len(records), len(builder.form), nil}, nil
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
	published, records := int64(binary.BigEndian.Uint64(data[1:])), int(binary.BigEndian.Uint32(data[9:]))
	unpacked, err := s2.DecodedLen(message.value[headerBytes:])
	if err != nil || unpacked > maxBlockBytes || records < 1 || records > unpacked {
		return refused(errDamaged)
	}
	return block{message, time.UnixMilli(published), records, unpacked, nil}
}

// addTo adds all of the block's rows, or none.
func (b *block) addTo(rows *schemas.Rows) error {
	if b.err != nil {
		return b.err
	}
	form, err := s2.Decode(nil, b.value[headerBytes:])
	// Nothing else has form, so it can be a string without a copy.
	if err != nil || !rows.Read(unsafe.String(unsafe.SliceData(form), len(form))) {
		return errDamaged
	}
	return nil
}

package kafka

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/mergehouse/mergehouse/pipeline/kafka/rawfetch"
)

// unpacker reads the batches of one reply.
type unpacker struct {
	// room is how many more bytes of messages it may unpack.
	room   int
	framed bytes.Buffer
	// slab saves an allocation for each key and value.
	slab []byte
}

// cutBatch reports false at the end, where the broker may have cut a batch short.
func cutBatch(batches []byte) (batch, rest []byte, whole bool) {
	const header = 8 + 4 // its first offset and its length
	if len(batches) < header {
		return nil, nil, false
	}
	size := header + int64(binary.BigEndian.Uint32(batches[8:]))
	if size > int64(len(batches)) {
		return nil, nil, false
	}
	return batches[:size], batches[size:], true
}

// unpack adds the committed messages of whole batches while there is room, and moves
// next past them. A damaged batch is an error once it comes first.
func (u *unpacker) unpack(into *fetched, batches []byte, aborted []rawfetch.AbortedTransaction) error {
	from, filter := into.next, abortFilter{aborted}
	for batch, rest, whole := cutBatch(batches); whole && u.room > 0; batch, rest, whole = cutBatch(rest) {
		u.framed.Reset()
		u.framed.Write(binary.BigEndian.AppendUint32(u.framed.AvailableBuffer(), uint32(len(batch))))
		u.framed.Write(batch)
		var set protocol.RecordSet
		if _, err := set.ReadFrom(&u.framed); err != nil {
			if into.next > from {
				return nil
			}
			return err
		}
		// The first batch spans from, even if compaction has emptied it.
		into.next = max(into.next, from+1)
		if set.Records == nil {
			continue
		}
		hidden := set.Version == 2 && filter.hides(batch, set.Attributes)
		// Reading cannot fail: the records are in memory, and their checksum has been verified.
		for _, records := range set.Records.(*protocol.RecordStream).Records {
			for record, err := records.ReadRecord(); err == nil; record, err = records.ReadRecord() {
				key, value := u.take(record.Key), u.take(record.Value)
				if record.Offset >= from && !hidden {
					into.messages = append(into.messages, incoming{into.partition, record.Offset, record.Time, key, value})
				}
				into.next = max(into.next, record.Offset+1)
			}
		}
	}
	return nil
}

// take copies a field out of the library's pooled pages.
func (u *unpacker) take(field protocol.Bytes) []byte {
	if field == nil {
		return nil
	}
	defer field.Close()
	size := field.Len()
	if u.room -= size; u.slab == nil || len(u.slab)+size > cap(u.slab) {
		// It starts small, since a reply may have only one message.
		u.slab = make([]byte, 0, max(size, min(2*cap(u.slab), 64<<10)))
	}
	start, end := len(u.slab), len(u.slab)+size
	u.slab = u.slab[:end]
	_, _ = io.ReadFull(field, u.slab[start:])
	return u.slab[start:end:end]
}

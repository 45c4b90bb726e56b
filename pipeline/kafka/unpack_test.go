package kafka

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// batchAt returns a batch of one-byte messages as a broker would send it.
func batchAt(t *testing.T, offset uint64, values string) []byte {
	t.Helper()
	var records []kafkago.Record
	for _, value := range []byte(values) {
		records = append(records, kafkago.Record{Value: kafkago.NewBytes([]byte{value})})
	}
	var framed bytes.Buffer
	_, err := (&protocol.RecordSet{Version: 2, Records: kafkago.NewRecordReader(records...)}).WriteTo(&framed)
	must(t, err)
	batch := framed.Bytes()[4:]
	binary.BigEndian.PutUint64(batch, offset)
	return batch
}

func TestUnpackNeverMovesPastWhatItLeaves(t *testing.T) {
	first, second, damaged := batchAt(t, 10, "abc"), batchAt(t, 13, "de"), batchAt(t, 13, "de")
	damaged[len(damaged)-2] ^= 1
	for name, c := range map[string]struct {
		batches    []byte
		room       int
		from, next int64
		want       string
		fails      bool
	}{
		"from the middle": {slices.Concat(first, second), 9, 11, 15, "bcde", false},
		"cut short":       {slices.Concat(first, second[:len(second)-1]), 9, 10, 13, "abc", false},
		"only a start":    {first[:20], 9, 10, 10, "", false},
		"little room":     {slices.Concat(first, second), 1, 10, 13, "abc", false},
		"no room":         {first, 0, 10, 10, "", false},
		"damage later":    {slices.Concat(first, damaged, batchAt(t, 15, "f")), 9, 10, 13, "abc", false},
		"damage first":    {slices.Concat(damaged, batchAt(t, 15, "f")), 9, 13, 13, "", true},
	} {
		result, got := fetched{next: c.from}, ""
		err := (&unpacker{room: c.room}).unpack(&result, c.batches, nil)
		for _, message := range result.messages {
			got += string(message.value)
		}
		if got != c.want || result.next != c.next || (err != nil) != c.fails {
			t.Errorf("%s: got %q up to %d, error %v; want %q up to %d", name, got, result.next, err, c.want, c.next)
		}
	}
}

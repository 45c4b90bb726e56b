package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/mergehouse/mergehouse/schemas"
)

// A message of the records topic is recordMagic, one byte of recordFormat, eight
// of the time at which its event was published, the event's text after its length,
// and the record as a [shape] that quotes that text.
const (
	recordMagic = "MHR"
	// recordFormat must rise when a field changes its type or meaning. Fields may
	// be added and removed without that.
	recordFormat = 1
	headerBytes  = len(recordMagic) + 1 + 8
)

var recordShape = shapeOf(reflect.TypeFor[schemas.Record]())

func appendRecord(buffer []byte, record *schemas.Record, published time.Time) []byte {
	buffer = append(append(buffer, recordMagic...), recordFormat)
	buffer = binary.BigEndian.AppendUint64(buffer, uint64(published.UnixMilli()))
	text := textOf(&record.Event)
	buffer = append(binary.AppendUvarint(buffer, uint64(len(text))), text...)
	return recordShape.append(buffer, reflect.ValueOf(record).Elem(), text)
}

// textOf returns what the parser cuts most of a record's strings from.
func textOf(event *schemas.Event) string {
	switch {
	case event.Commit != nil:
		return event.Commit.Message
	case event.Pull != nil && event.Pull.Body != nil:
		return *event.Pull.Body
	}
	return event.Text
}

// decodeRecord takes over data, which then holds the record's strings.
func decodeRecord(data []byte, into *arrival) error {
	if len(data) < headerBytes || string(data[:len(recordMagic)]) != recordMagic {
		return errors.New("not a record: only `mergehouse parse` may write to this topic")
	}
	if format := data[len(recordMagic)]; format != recordFormat {
		return fmt.Errorf("record format %d is not supported: this mergehouse reads format %d", format, recordFormat)
	}
	into.published = time.UnixMilli(int64(binary.BigEndian.Uint64(data[len(recordMagic)+1:])))
	text, fields, ok := cutSized(unsafe.String(&data[0], len(data))[headerBytes:])
	if !ok || !recordShape.read(fields, reflect.ValueOf(&into.Record).Elem(), text) {
		return errors.New("the record is damaged")
	}
	return into.Event.Normalize()
}

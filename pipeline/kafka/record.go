package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// A message of the records topic is recordMagic, one byte of recordFormat, eight
// of the time at which its event was published, and the record as a [shape].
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
	return recordShape.append(buffer, reflect.ValueOf(record).Elem())
}

func decodeRecord(data []byte, into *arrival) error {
	if len(data) < headerBytes || string(data[:len(recordMagic)]) != recordMagic {
		return errors.New("not a record: only `mergehouse parse` may write to this topic")
	}
	if format := data[len(recordMagic)]; format != recordFormat {
		return fmt.Errorf("record format %d is not supported: this mergehouse reads format %d", format, recordFormat)
	}
	into.published = time.UnixMilli(int64(binary.BigEndian.Uint64(data[len(recordMagic)+1:])))
	// One copy of the message holds every string of the record.
	if !recordShape.read(string(data[headerBytes:]), reflect.ValueOf(&into.Record).Elem()) {
		return errors.New("the record is damaged")
	}
	return into.Event.Normalize()
}

// Package protobuf writes and reads records as Protocol Buffers. Each field's
// number is its `proto` tag in package schemas, from which docs/records.proto is made.
//
// A time is Unix microseconds. A list whose JSON tag has omitzero is wrapped in a
// message, because nil and empty mean different things there.
package protobuf

import (
	"reflect"
	"strings"

	"github.com/VictoriaMetrics/easyproto"

	"github.com/mergehouse/mergehouse/schemas"
)

var (
	batchMessage  = messageOf(reflect.TypeFor[schemas.RecordBatch]())
	recordMessage = messageOf(reflect.TypeFor[schemas.Record]())
	marshalers    easyproto.MarshalerPool
)

// AppendBatch appends a message of the records topic to buffer.
func AppendBatch(buffer []byte, batch *schemas.RecordBatch) []byte {
	return batchMessage.append(buffer, batch, &rawText{})
}

// ReadBatch fills a zero batch, which then shares the memory of data.
func ReadBatch(data []byte, batch *schemas.RecordBatch) error {
	return batchMessage.read(data, reflect.ValueOf(batch).Elem(), &schemas.Event{})
}

// BatchFormat returns the format that a message declares in its first field, or 0.
// A search of the rest would find one by chance in bytes that are not Protobuf.
func BatchFormat(data []byte) int {
	var first easyproto.FieldContext
	if _, err := first.NextField(data); err != nil || first.FieldNum != 1 {
		return 0
	}
	format, _ := first.Int64()
	return int(format)
}

// AppendStored appends the form in which the database keeps a record. Unlike the
// topic's, it gives a field that is tagged excerpt as a place in the raw text.
func AppendStored(buffer []byte, record *schemas.Record) []byte {
	return recordMessage.append(buffer, record, &rawText{text: record.Event.RawText()})
}

// ReadStored fills a zero record, which then shares the memory of data.
func ReadStored(data []byte, record *schemas.Record) error {
	return recordMessage.read(data, reflect.ValueOf(record).Elem(), &record.Event)
}

func (m message) append(buffer []byte, pointer any, raw *rawText) []byte {
	marshaler := marshalers.Get()
	defer marshalers.Put(marshaler)
	m.write(marshaler.MessageMarshaler(), reflect.ValueOf(pointer).Elem(), raw)
	return marshaler.Marshal(buffer)
}

// rawText finds the places of excerpts.
type rawText struct {
	text         string
	from, misses int
}

// place returns an excerpt's start and length, 32 bits each. Excerpts come in
// order, so the search goes on from the last one. After a few that are not there
// it gives up, to stay linear.
func (r *rawText) place(excerpt string) (place uint64, found bool) {
	const shortest, mostMisses = 16, 8
	if len(excerpt) < shortest || r.misses > mostMisses {
		return 0, false
	}
	offset := strings.Index(r.text[r.from:], excerpt)
	if offset < 0 {
		r.misses++
		return 0, false
	}
	r.from += offset
	return uint64(r.from)<<32 | uint64(len(excerpt)), true
}

func excerptAt(text string, place uint64) (excerpt string, found bool) {
	start, length := place>>32, place&(1<<32-1)
	if start+length > uint64(len(text)) {
		return "", false
	}
	return text[start : start+length], true
}

package schemas

import (
	"encoding/binary"
	"slices"
	"strings"
)

// The binary form of [Rows] is a list of tables, and a table is its row count
// and a list of columns. Each item of a list is a name and a body, both after
// their length. A column is a mark and then its values: varints, or strings after
// their length.
//
// A column of nothing but zeros is left out, and one that the reader does not
// know is passed over. So columns may come and go, and numbers may widen.
const (
	numbersMark = '#'
	stringsMark = '"'
)

// carried lists the tables of [Rows], in the order of [Rows.blocks].
var carried = [...]tableForm{formOf(Observations), formOf(Tags), formOf(Sweeps), formOf(Names), formOf(Refusals)}

type tableForm struct {
	name    string
	columns []string
}

func formOf(table Table) tableForm {
	return tableForm{table.Name, strings.Split(table.ColumnNames(), ", ")}
}

type blockForm interface {
	Len() int
	appendForm(buffer []byte, columns []string) []byte
	readForm(data string, columns []string) bool
	resize(rows int)
}

type columnForm interface {
	isZero() bool
	appendForm(buffer []byte) []byte
	// readForm fills the rows that follow from.
	readForm(data string, from int) bool
	resize(rows int)
}

func (r *Rows) blocks() [len(carried)]blockForm {
	return [...]blockForm{&r.Observations, &r.Tags, &r.Sweeps, &r.Names, &r.Refusals}
}

// Append appends the binary form of the rows to buffer.
func (r *Rows) Append(buffer []byte) []byte {
	for i, block := range r.blocks() {
		if block.Len() > 0 {
			buffer = appendItem(buffer, carried[i].name, func(buffer []byte) []byte { return block.appendForm(buffer, carried[i].columns) })
		}
	}
	return buffer
}

// Read adds the rows of a binary form, which then share its memory. If data is
// damaged, it adds none and reports false.
func (r *Rows) Read(data string) bool {
	blocks := r.blocks()
	var before [len(blocks)]int
	for i, block := range blocks {
		before[i] = block.Len()
	}
	ok := eachItem(data, func(name, body string) bool {
		i := slices.IndexFunc(carried[:], func(table tableForm) bool { return table.name == name })
		return i >= 0 && blocks[i].readForm(body, carried[i].columns)
	})
	if !ok {
		for i, block := range blocks {
			block.resize(before[i])
		}
	}
	return ok
}

// Len returns the number of rows.
func (b *Block[Row]) Len() int { return b.rows }

func (b *Block[Row]) appendForm(buffer []byte, names []string) []byte {
	buffer = binary.AppendUvarint(buffer, uint64(b.rows))
	for i, name := range names {
		// The first column is always there, so that no row takes less than a byte.
		if column := b.columns[i].(columnForm); i == 0 || !column.isZero() {
			buffer = appendItem(buffer, name, column.appendForm)
		}
	}
	return buffer
}

func (b *Block[Row]) readForm(data string, names []string) bool {
	count, data, ok := cutNumber(data)
	if !ok || count > uint64(len(data)) {
		return false
	}
	from := b.rows
	b.resize(from + int(count))
	return eachItem(data, func(name, body string) bool {
		i := slices.Index(names, name)
		return i < 0 || b.columns[i].(columnForm).readForm(body, from)
	})
}

// resize drops rows, or adds rows of zeros.
func (b *Block[Row]) resize(rows int) {
	if b.columns == nil {
		b.Add() // makes the columns
		b.Reset()
	}
	for _, column := range b.columns {
		column.(columnForm).resize(rows)
	}
	b.rows = rows
}

func (c *column[T]) resize(rows int) {
	c.values = append(c.values[:min(rows, len(c.values))], make([]T, max(0, rows-len(c.values)))...)
}

func (c *column[T]) isZero() bool {
	switch values := any(c.values).(type) {
	case []string:
		return allZero(values)
	case []bool:
		return allZero(values)
	case []uint8:
		return allZero(values)
	case []uint16:
		return allZero(values)
	case []uint32:
		return allZero(values)
	default:
		return allZero(values.([]uint64))
	}
}

func allZero[T comparable](values []T) bool {
	var zero T
	for _, value := range values {
		if value != zero {
			return false
		}
	}
	return true
}

func (c *column[T]) appendForm(buffer []byte) []byte {
	switch values := any(c.values).(type) {
	case []string:
		buffer = append(buffer, stringsMark)
		for _, value := range values {
			buffer = appendString(buffer, value)
		}
		return buffer
	case []bool:
		buffer, _ = binary.Append(append(buffer, numbersMark), binary.LittleEndian, values) // fails only for other types
		return buffer
	case []uint8:
		return appendNumbers(buffer, values)
	case []uint16:
		return appendNumbers(buffer, values)
	case []uint32:
		return appendNumbers(buffer, values)
	default:
		return appendNumbers(buffer, values.([]uint64))
	}
}

func (c *column[T]) readForm(data string, from int) bool {
	switch values := any(c.values[from:]).(type) {
	case []string:
		data, ok := strings.CutPrefix(data, string(stringsMark))
		for i := 0; ok && i < len(values); i++ {
			values[i], data, ok = cutString(data)
		}
		return ok && data == ""
	case []bool:
		data, ok := strings.CutPrefix(data, string(numbersMark))
		ok = ok && len(data) == len(values)
		for i := 0; ok && i < len(values); i++ {
			values[i], ok = data[i] == 1, data[i] <= 1
		}
		return ok
	case []uint8:
		return readNumbers(data, values)
	case []uint16:
		return readNumbers(data, values)
	case []uint32:
		return readNumbers(data, values)
	default:
		return readNumbers(data, values.([]uint64))
	}
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

func appendNumbers[T unsigned](buffer []byte, values []T) []byte {
	buffer = append(buffer, numbersMark)
	for _, value := range values {
		buffer = binary.AppendUvarint(buffer, uint64(value))
	}
	return buffer
}

func readNumbers[T unsigned](data string, values []T) bool {
	data, ok := strings.CutPrefix(data, string(numbersMark))
	for i := 0; ok && i < len(values); i++ {
		var wide uint64
		wide, data, ok = cutNumber(data)
		values[i] = T(wide)
		ok = ok && uint64(values[i]) == wide
	}
	return ok && data == ""
}

// appendItem gives a body's length four bytes, which it can fill in afterwards.
func appendItem(buffer []byte, name string, body func([]byte) []byte) []byte {
	buffer = append(appendString(buffer, name), 0, 0, 0, 0)
	start := len(buffer)
	buffer = body(buffer)
	binary.LittleEndian.PutUint32(buffer[start-4:], uint32(len(buffer)-start))
	return buffer
}

func eachItem(data string, visit func(name, body string) bool) bool {
	for data != "" {
		name, rest, ok := cutString(data)
		if !ok || len(rest) < 4 {
			return false
		}
		size, rest := binary.LittleEndian.Uint32([]byte(rest[:4])), rest[4:]
		if uint64(size) > uint64(len(rest)) || !visit(name, rest[:size]) {
			return false
		}
		data = rest[size:]
	}
	return true
}

func appendString(buffer []byte, value string) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(value))), value...)
}

func cutString(data string) (value, rest string, ok bool) {
	size, rest, ok := cutNumber(data)
	if !ok || size > uint64(len(rest)) {
		return "", "", false
	}
	return rest[:size], rest[size:], true
}

func cutNumber(data string) (value uint64, rest string, ok bool) {
	if data != "" && data[0] < 0x80 {
		return uint64(data[0]), data[1:], true
	}
	value, width := binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
	return value, data[max(width, 0):], width > 0
}

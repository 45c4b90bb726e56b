package schemas

import (
	"fmt"
	"reflect"
	"strings"
)

// Table is a stored table. Its columns are the fields of a row struct, whose
// tags give the name (ch), the comment (doc) and, rarely, a type or a codec.
// Every table keeps the row with the highest Version for each Key, so that
// storing a row twice is harmless. Users read the [Views] instead.
type Table struct {
	Name    string
	Comment string
	Key     string
	Version string
	// Derived declares the columns that the server computes.
	Derived []string
	row     reflect.Type
}

var storedTypes = map[reflect.Kind]string{
	reflect.String: "String", reflect.Bool: "Bool", reflect.Uint8: "UInt8",
	reflect.Uint16: "UInt16", reflect.Uint32: "UInt32", reflect.Uint64: "UInt64",
}

// ColumnNames lists the columns that an insert fills, in the order of [Block.Columns].
func (t Table) ColumnNames() string {
	var names []string
	for field := range t.row.Fields() {
		names = append(names, field.Tag.Get("ch"))
	}
	return strings.Join(names, ", ")
}

func (t Table) columnDefinitions() []string {
	var definitions []string
	for field := range t.row.Fields() {
		kind, codec := storedTypes[field.Type.Kind()], "ZSTD(1)"
		if declared := field.Tag.Get("type"); declared != "" {
			kind = declared
		}
		if declared := field.Tag.Get("codec"); declared != "" {
			codec = declared
		}
		definitions = append(definitions, fmt.Sprintf("%s %s COMMENT %s CODEC(%s)", field.Tag.Get("ch"), kind, quote(field.Tag.Get("doc")), codec))
	}
	return append(definitions, t.Derived...)
}

// quote returns text as a ClickHouse string literal.
func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

// Block gathers rows of one table as columns, the form that ClickHouse takes
// fastest. Fill Row, then call Add.
type Block[Row any] struct {
	Row     Row
	rows    int
	columns []gatherer
}

type gatherer interface {
	add()
	reset()
	slice() any
}

type column[T any] struct {
	field  *T
	values []T
}

func (c *column[T]) add()       { c.values = append(c.values, *c.field) }
func (c *column[T]) reset()     { clear(c.values); c.values = c.values[:0] }
func (c *column[T]) slice() any { return c.values }

// Add appends Row to the columns.
func (b *Block[Row]) Add() {
	if b.columns == nil {
		for _, field := range FieldPointers(&b.Row) {
			b.columns = append(b.columns, gather(field))
		}
	}
	for _, column := range b.columns {
		column.add()
	}
	b.rows++
}

// FieldPointers returns a pointer to each column of a row, in the table's order.
func FieldPointers[Row any](row *Row) []any {
	var pointers []any
	for _, field := range reflect.ValueOf(row).Elem().Fields() {
		pointers = append(pointers, field.Addr().Interface())
	}
	return pointers
}

func gather(field any) gatherer {
	switch field := field.(type) {
	case *string:
		return &column[string]{field: field}
	case *bool:
		return &column[bool]{field: field}
	case *uint8:
		return &column[uint8]{field: field}
	case *uint16:
		return &column[uint16]{field: field}
	case *uint32:
		return &column[uint32]{field: field}
	case *uint64:
		return &column[uint64]{field: field}
	default:
		panic(fmt.Sprintf("a stored column cannot be a %T", field))
	}
}

// Columns returns one typed slice for each column, or nil if there are no rows.
func (b *Block[Row]) Columns() []any {
	if b.rows == 0 {
		return nil
	}
	slices := make([]any, len(b.columns))
	for i, column := range b.columns {
		slices[i] = column.slice()
	}
	return slices
}

// Reset empties the block and keeps its memory.
func (b *Block[Row]) Reset() {
	for _, column := range b.columns {
		column.reset()
	}
	b.rows = 0
}

// Len returns the number of rows.
func (b *Block[Row]) Len() int { return b.rows }

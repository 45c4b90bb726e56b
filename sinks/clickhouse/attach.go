package clickhouse

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"

	"github.com/mergehouse/mergehouse/schemas"
)

// attach returns rows as a table that is sent with a query, under a name.
func attach[Row any](name string, rows []Row) *ext.Table {
	return attachValues(name, reflect.TypeFor[Row](), valuesOf(rows))
}

func valuesOf[Row any](rows []Row) []reflect.Value {
	values := make([]reflect.Value, len(rows))
	for i := range rows {
		values[i] = reflect.ValueOf(&rows[i]).Elem()
	}
	return values
}

func attachValues(name string, row reflect.Type, rows []reflect.Value) *ext.Table {
	table, _ := ext.NewTable(name) // only a column can be refused
	for _, declared := range schemas.ColumnsOf(row) {
		field := row.FieldByIndex(declared.Field).Type
		table.Block().Columns = append(table.Block().Columns, &fieldColumn{name: declared.Name, field: field, path: declared.Field, rows: rows})
	}
	return table
}

// fieldColumn sends one field of row structs straight from their memory. The
// client's own columns copy each value, and build lists of tuples by reflection on
// maps, which is several times slower. Only what sending calls is implemented.
type fieldColumn struct {
	column.Interface
	name  string
	field reflect.Type
	path  []int
	rows  []reflect.Value
}

func (c *fieldColumn) Name() string                { return c.name }
func (c *fieldColumn) Type() column.Type           { return column.Type(schemas.ColumnType(c.field)) }
func (c *fieldColumn) Rows() int                   { return len(c.rows) }
func (c *fieldColumn) Encode(buffer *proto.Buffer) { encode(buffer, c.field, c.rows, c.path) }

// encode writes the field at a path of each row, in ClickHouse's Native format.
func encode(buffer *proto.Buffer, field reflect.Type, rows []reflect.Value, path []int) {
	each := func(put func(reflect.Value)) {
		for _, value := range rows {
			for _, step := range path {
				value = value.Field(step)
			}
			put(value)
		}
	}
	if strings.HasPrefix(schemas.ColumnType(field), "Nullable") {
		each(func(value reflect.Value) { buffer.PutBool(value.IsZero()) })
	}
	switch field.Kind() {
	case reflect.String:
		each(func(value reflect.Value) { makeRoom(buffer, value.Len()).PutString(value.String()) })
	case reflect.Bool:
		each(func(value reflect.Value) { buffer.PutBool(value.Bool()) })
	case reflect.Uint8:
		each(func(value reflect.Value) { buffer.PutUInt8(uint8(value.Uint())) })
	case reflect.Uint16:
		each(func(value reflect.Value) { buffer.PutUInt16(uint16(value.Uint())) })
	case reflect.Uint32:
		each(func(value reflect.Value) { buffer.PutUInt32(uint32(value.Uint())) })
	case reflect.Uint64:
		each(func(value reflect.Value) { buffer.PutUInt64(value.Uint()) })
	case reflect.Int64:
		each(func(value reflect.Value) { buffer.PutInt64(value.Int()) })
	case reflect.Pointer:
		each(func(value reflect.Value) {
			if value.IsNil() {
				buffer.PutUInt32(0)
			} else {
				buffer.PutUInt32(uint32(value.Elem().Uint()))
			}
		})
	case reflect.Struct:
		for _, inner := range schemas.ColumnsOf(field) {
			encode(buffer, field.FieldByIndex(inner.Field).Type, rows, append(path[:len(path):len(path)], inner.Field...))
		}
	case reflect.Slice:
		if field.Elem().Kind() == reflect.Uint8 {
			each(func(value reflect.Value) {
				makeRoom(buffer, value.Len()).PutLen(value.Len())
				buffer.PutRaw(value.Bytes())
			})
			return
		}
		// An array is the end of each row's items, and then all items as one column.
		total := 0
		each(func(list reflect.Value) { total += list.Len(); buffer.PutUInt64(uint64(total)) })
		items := make([]reflect.Value, 0, total)
		each(func(list reflect.Value) {
			for i := range list.Len() {
				items = append(items, list.Index(i))
			}
		})
		encode(buffer, field.Elem(), items, nil)
	default:
		panic("a column cannot be a " + field.String())
	}
}

// makeRoom doubles the buffer. append would grow it by a quarter, and so copy a long column five times over.
func makeRoom(buffer *proto.Buffer, bytes int) *proto.Buffer {
	if bytes += binary.MaxVarintLen64; cap(buffer.Buf)-len(buffer.Buf) < bytes {
		buffer.Buf = slices.Grow(buffer.Buf, len(buffer.Buf)+bytes)
	}
	return buffer
}

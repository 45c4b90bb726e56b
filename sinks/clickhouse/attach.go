package clickhouse

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"

	"github.com/mergehouse/mergehouse/schemas"
)

// attach returns rows as a table that is sent with a query, under a name.
func attach[Row any](name string, rows []Row) attachment {
	return attachValues(name, reflect.TypeFor[Row](), valuesOf(rows))
}

func valuesOf[Row any](rows []Row) []reflect.Value {
	values := make([]reflect.Value, len(rows))
	for i := range rows {
		values[i] = reflect.ValueOf(&rows[i]).Elem()
	}
	return values
}

// attachment is a table in blocks, which the server joins again by their name.
type attachment []*ext.Table

// blockRows is few enough for the rows to stay in the cache while each column passes over them.
const blockRows = 1024

func attachValues(name string, row reflect.Type, rows []reflect.Value) (blocks attachment) {
	columns := schemas.ColumnsOf(row)
	encoders := make([]encoder, len(columns))
	for i, declared := range columns {
		field := row.FieldByIndex(declared.Field).Type
		columns[i].Type, encoders[i] = schemas.ColumnType(field), encoderOf(field, declared.Field)
	}
	for start := 0; start == 0 || start < len(rows); start += blockRows {
		table, _ := ext.NewTable(name) // only a column can be refused
		for i := range columns {
			block := table.Block()
			block.Columns = append(block.Columns, &fieldColumn{declared: &columns[i], encode: encoders[i], rows: rows[start:min(start+blockRows, len(rows))]})
		}
		blocks = append(blocks, table)
	}
	return blocks
}

// fieldColumn sends one field of row structs straight from their memory. The
// client's own columns copy each value, and build lists of tuples by reflection on
// maps, which is several times slower. Only what sending calls is implemented.
type fieldColumn struct {
	column.Interface
	declared *schemas.Column
	encode   encoder
	rows     []reflect.Value
}

func (c *fieldColumn) Name() string                { return c.declared.Name }
func (c *fieldColumn) Type() column.Type           { return column.Type(c.declared.Type) }
func (c *fieldColumn) Rows() int                   { return len(c.rows) }
func (c *fieldColumn) Encode(buffer *proto.Buffer) { c.encode(buffer, c.rows) }

// encoder writes a column of rows in ClickHouse's Native format.
type encoder func(buffer *proto.Buffer, rows []reflect.Value)

// encoderOf returns the encoder of the field at a path.
func encoderOf(field reflect.Type, path []int) encoder {
	at := func(value reflect.Value) reflect.Value {
		for _, step := range path {
			value = value.Field(step)
		}
		return value
	}
	each := func(put func(*proto.Buffer, reflect.Value)) encoder {
		return func(buffer *proto.Buffer, rows []reflect.Value) {
			for _, row := range rows {
				put(buffer, at(row))
			}
		}
	}
	var steps []encoder
	switch {
	case strings.HasPrefix(schemas.ColumnType(field), "Nullable"):
		steps = []encoder{each(func(buffer *proto.Buffer, value reflect.Value) { buffer.PutBool(value.IsZero()) }), each(scalarOf(field))}
	case field.Kind() == reflect.Struct:
		for _, inner := range schemas.ColumnsOf(field) {
			steps = append(steps, encoderOf(field.FieldByIndex(inner.Field).Type, slices.Concat(path, inner.Field)))
		}
	case field.Kind() == reflect.Slice && field.Elem().Kind() != reflect.Uint8:
		// An array is the end of each row's items, and then all items as one column.
		encodeItems := encoderOf(field.Elem(), nil)
		return func(buffer *proto.Buffer, rows []reflect.Value) {
			var items []reflect.Value
			for _, row := range rows {
				list := at(row)
				if length := list.Len(); length > 0 && items == nil {
					items = make([]reflect.Value, 0, length*min(len(rows), blockRows/length+1))
				}
				for i := range list.Len() {
					items = append(items, list.Index(i))
				}
				buffer.PutUInt64(uint64(len(items)))
			}
			encodeItems(buffer, items)
		}
	default:
		return each(scalarOf(field))
	}
	return func(buffer *proto.Buffer, rows []reflect.Value) {
		for _, step := range steps {
			step(buffer, rows)
		}
	}
}

func scalarOf(field reflect.Type) func(*proto.Buffer, reflect.Value) {
	switch field.Kind() {
	case reflect.String:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutString(value.String()) }
	case reflect.Slice:
		return func(buffer *proto.Buffer, value reflect.Value) {
			buffer.PutLen(value.Len())
			buffer.PutRaw(value.Bytes())
		}
	case reflect.Bool:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutBool(value.Bool()) }
	case reflect.Uint8:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutUInt8(uint8(value.Uint())) }
	case reflect.Uint16:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutUInt16(uint16(value.Uint())) }
	case reflect.Uint32:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutUInt32(uint32(value.Uint())) }
	case reflect.Uint64:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutUInt64(value.Uint()) }
	case reflect.Int64:
		return func(buffer *proto.Buffer, value reflect.Value) { buffer.PutInt64(value.Int()) }
	case reflect.Pointer:
		put, zero := scalarOf(field.Elem()), reflect.Zero(field.Elem())
		return func(buffer *proto.Buffer, value reflect.Value) {
			if value.IsNil() {
				put(buffer, zero)
			} else {
				put(buffer, value.Elem())
			}
		}
	}
	panic("a column cannot be a " + field.String())
}

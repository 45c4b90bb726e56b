package fold

import (
	"encoding/binary"
	"reflect"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/schemas"
)

// ownColumns has the fields of each finished row after its head: the public ones, and the others.
var ownColumns = func() map[reflect.Type][2][]int {
	tables := map[reflect.Type][2][]int{}
	for _, table := range schemas.FinishedTables {
		var public, internal []int
		for _, column := range table.Columns() {
			if len(column.Field) == 1 && column.Internal {
				internal = append(internal, column.Field[0])
			} else if len(column.Field) == 1 {
				public = append(public, column.Field[0])
			}
		}
		tables[table.Row] = [2][]int{public, internal}
	}
	return tables
}()

// rowHasher keeps its memory from one row to the next.
type rowHasher struct{ bytes []byte }

// seal sets a row's Digest and, if it stands alone, its Content.
func (h *rowHasher) seal(row schemas.FinishedRow) {
	value := reflect.ValueOf(row).Elem()
	columns := ownColumns[value.Type()]
	h.bytes = h.bytes[:0]
	for _, field := range columns[0] {
		h.add(value.Field(field))
	}
	if standalone, stands := row.(schemas.StandaloneRow); stands {
		own := standalone.Own()
		own.Content = xxh3.Hash(h.bytes)
		h.bytes = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(h.bytes[:0], own.Content), own.Naming)
		for _, key := range own.Keys {
			h.bytes = binary.LittleEndian.AppendUint64(h.bytes, key)
		}
	}
	for _, field := range columns[1] {
		h.add(value.Field(field))
	}
	row.Head().Digest = xxh3.Hash(h.bytes)
}

func (h *rowHasher) add(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		h.bytes = append(binary.AppendUvarint(h.bytes, uint64(value.Len())), value.String()...)
	case reflect.Slice:
		h.bytes = binary.AppendUvarint(h.bytes, uint64(value.Len()))
		for i := range value.Len() {
			h.add(value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			h.add(value.Field(i))
		}
	case reflect.Bool, reflect.Pointer:
		if value.IsZero() {
			h.bytes = append(h.bytes, 0)
		} else if h.bytes = append(h.bytes, 1); value.Kind() == reflect.Pointer {
			h.add(value.Elem())
		}
	default:
		h.bytes = binary.AppendUvarint(h.bytes, value.Uint())
	}
}

package export

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// field is how one ClickHouse value becomes Parquet.
type field struct {
	node parquet.Node
	// pack returns SQL for the bytes of a value: little-endian numbers, a length
	// before a string or list, and a flag before what may be NULL.
	pack func(value string) string
	// read takes those bytes from the row, given the repetition level that it starts at.
	read func(row *shredder, repetition int)
}

// shredder splits a packed row into the values of Parquet's leaf columns.
type shredder struct {
	input  []byte
	leaves [][]parquet.Value
}

func (s *shredder) bytes(n int) []byte {
	taken := s.input[:n]
	s.input = s.input[n:]
	return taken
}

func (s *shredder) uint32() uint32 { return binary.LittleEndian.Uint32(s.bytes(4)) }
func (s *shredder) uint64() uint64 { return binary.LittleEndian.Uint64(s.bytes(8)) }

// absent records a NULL or an empty list, for the leaves from first up to end.
func (s *shredder) absent(first, end, repetition, definition int) {
	for leaf := first; leaf < end; leaf++ {
		s.leaves[leaf] = append(s.leaves[leaf], parquet.NullValue().Level(repetition, definition, leaf))
	}
}

// take moves the values read so far to row.
func (s *shredder) take(row parquet.Row) parquet.Row {
	for leaf, values := range s.leaves {
		row, s.leaves[leaf] = append(row, values...), values[:0]
	}
	return row
}

// schemaBuilder numbers the leaf columns as it meets them.
type schemaBuilder struct{ leaves int }

// field maps a type that lies inside `depth` lists and `definition` lists and Nullables.
func (b *schemaBuilder) field(t dataType, depth, definition int) field {
	first := b.leaves
	switch t.name {
	case "LowCardinality", "SimpleAggregateFunction":
		return b.field(t.arguments[len(t.arguments)-1], depth, definition)
	case "Nothing", "Variant", "Dynamic":
		text := b.field(parseType("Nullable(String)"), depth, definition)
		return field{text.node, func(value string) string { return text.pack("CAST(" + value + ", 'Nullable(String)')") }, text.read}
	case "Nullable":
		if t.arguments[0].name == "Nothing" {
			return b.field(t.arguments[0], depth, definition)
		}
		present := b.field(t.arguments[0], depth, definition+1)
		end := b.leaves
		pack := func(value string) string {
			return fmt.Sprintf(`if(%s IS NULL, '\x01', %s)`, value, concat(`'\0'`, present.pack("assumeNotNull("+value+")")))
		}
		return field{parquet.Optional(present.node), pack, func(row *shredder, repetition int) {
			if isNull := row.bytes(1)[0] == 1; isNull {
				row.absent(first, end, repetition, definition)
			} else {
				present.read(row, repetition)
			}
		}}
	case "Array":
		item := b.field(t.arguments[0], depth+1, definition+1)
		return list(parquet.List(item.node), item, first, b.leaves, depth, definition)
	case "Map":
		key, value := b.field(t.arguments[0], depth+1, definition+1), b.field(t.arguments[1], depth+1, definition+1)
		entries := list(parquet.Map(key.node, value.node), group([]string{"key", "value"}, []field{key, value}), first, b.leaves, depth, definition)
		return field{entries.node, func(value string) string {
			return entries.pack(fmt.Sprintf("arrayZip(mapKeys(%s), mapValues(%[1]s))", value))
		}, entries.read}
	case "Tuple":
		var names []string
		var elements []field
		for i, element := range t.arguments {
			names, elements = append(names, cmp.Or(element.label, strconv.Itoa(i+1))), append(elements, b.field(element, depth, definition))
		}
		if len(elements) > 0 {
			return group(names, elements)
		}
	}
	b.leaves++
	node, wireType, decode := scalar(t)
	pack := func(value string) string {
		if value = fmt.Sprintf("CAST(%s, '%s')", value, wireType); wireType == "String" {
			return concat(packLength(value), value)
		}
		return "reinterpretAsFixedString(" + value + ")"
	}
	return field{node, pack, func(row *shredder, repetition int) {
		row.leaves[first] = append(row.leaves[first], decode(row).Level(repetition, definition, first))
	}}
}

func concat(parts ...string) string { return "concat('', " + strings.Join(parts, ", ") + ")" }

func packLength(value string) string {
	return "reinterpretAsFixedString(toUInt32(length(" + value + ")))"
}

// list repeats an item, whose leaves run from first up to end.
func list(node parquet.Node, item field, first, end, depth, definition int) field {
	pack := func(value string) string {
		name := fmt.Sprintf("packed_item_%d", depth)
		return concat(packLength(value), fmt.Sprintf("arrayStringConcat(arrayMap(%s -> %s, %s))", name, concat(item.pack(name)), value))
	}
	return field{node, pack, func(row *shredder, repetition int) {
		length := row.uint32()
		if length == 0 {
			row.absent(first, end, repetition, definition)
		}
		for range length {
			item.read(row, repetition)
			repetition = depth + 1
		}
	}}
}

// orderedGroup keeps its fields in the query's order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func group(names []string, members []field) field {
	node := orderedGroup{Group: parquet.Group{}}
	for i, member := range members {
		node.Group[names[i]] = member.node
		node.fields = append(node.fields, parquet.Group{names[i]: member.node}.Fields()...)
	}
	pack := func(value string) string {
		var packed []string
		for i, member := range members {
			packed = append(packed, member.pack(fmt.Sprintf("tupleElement(%s, %d)", value, i+1)))
		}
		return concat(packed...)
	}
	return field{node, pack, func(row *shredder, repetition int) {
		for _, member := range members {
			member.read(row, repetition)
		}
	}}
}

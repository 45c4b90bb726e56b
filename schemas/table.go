package schemas

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Table is a stored table. It keeps the row with the highest Version for each
// Key, so storing a row twice is harmless. Users read the [Views] instead.
type Table struct {
	Name, Comment string
	Key, Version  string
	// Row is a struct whose fields are the columns. Their tags give the name (ch),
	// the comment (doc) and, rarely, a type or a codec.
	Row reflect.Type
	// Parent is the finished table whose rows this one's belong to, if any.
	Parent *Table
	// Derived declares the columns and indexes that the server computes, and Expiry when it drops a row.
	Derived []string
	Expiry  string
}

// View is a table as users see it. It shows columns of a stored table, or has no
// Table and is a query in package clickhouse.
type View struct {
	Name, Comment string
	Table         *Table
	Columns       []Column
}

// Column is a column of a [Table] or a [View].
type Column struct {
	Name, Type, Comment, Codec string
	// Field finds the column in its row struct.
	Field []int
	// Source is the stored column that a view shows.
	Source string
	// Internal columns are in a view only if it names them.
	Internal bool
}

// The types whose zero value means unknown, and is stored as NULL.
type (
	// Number is a pull request's number, or a count that cannot be 0.
	Number uint32
	// Time is Unix seconds.
	Time uint32
	// OptionalID is the id of a row that may not have been found.
	OptionalID uint64
)

// TimeOf gives unknown for a time that a DateTime cannot hold.
func TimeOf(t time.Time) Time {
	if unix := t.Unix(); unix > 0 && unix <= math.MaxUint32 {
		return Time(unix)
	}
	return 0
}

// Instant is Unix microseconds.
type Instant int64

// InstantOf gives 0 for a time before 1970, and so for the zero time.
func InstantOf(t time.Time) Instant { return Instant(max(t.UnixMicro(), 0)) }

var columnTypes = map[reflect.Type]string{
	reflect.TypeFor[Number](): "Nullable(UInt32)", reflect.TypeFor[*uint32](): "Nullable(UInt32)", reflect.TypeFor[OptionalID](): "Nullable(UInt64)",
	reflect.TypeFor[Time](): "Nullable(DateTime('UTC'))", reflect.TypeFor[Instant](): "DateTime64(6, 'UTC')",
	reflect.TypeFor[[]byte](): "String",
}

// ColumnType returns the ClickHouse type that stores a Go type.
func ColumnType(t reflect.Type) string {
	switch {
	case columnTypes[t] != "":
		return columnTypes[t]
	case t.Kind() == reflect.String:
		return "String"
	case t.Kind() == reflect.Bool:
		return "Bool"
	case t.Kind() == reflect.Slice:
		return "Array(" + ColumnType(t.Elem()) + ")"
	case t.Kind() == reflect.Struct:
		var fields []string
		for _, column := range ColumnsOf(t) {
			fields = append(fields, column.Name+" "+column.Type)
		}
		return "Tuple(" + strings.Join(fields, ", ") + ")"
	}
	return fmt.Sprint("UInt", t.Bits())
}

// ColumnsOf lists the columns of a row struct, those of an embedded struct included.
func ColumnsOf(row reflect.Type) (columns []Column) {
	for _, field := range reflect.VisibleFields(row) {
		name, option, _ := strings.Cut(field.Tag.Get("ch"), ",")
		if name == "" {
			continue
		}
		column := Column{Name: name, Type: field.Tag.Get("type"), Comment: field.Tag.Get("doc"), Codec: field.Tag.Get("codec"),
			Field: field.Index, Source: name, Internal: option == "internal"}
		if column.Type == "" {
			column.Type = ColumnType(field.Type)
		}
		columns = append(columns, column)
	}
	return columns
}

// Columns lists the columns that an insert fills.
func (t *Table) Columns() []Column { return ColumnsOf(t.Row) }

// Has reports whether the table has a column.
func (t *Table) Has(name string) bool { return indexOf(t.Columns(), name) >= 0 }

func indexOf(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(column Column) bool { return column.Name == name })
}

// viewOf declares a view of a table. In the names of its columns, * stands for the
// table's public ones that are not named.
func viewOf(table *Table, name, comment, columns string) View {
	view, all, names := View{Name: name, Comment: comment, Table: table}, append(table.Columns(), changeID), strings.Fields(columns)
	for _, name := range names {
		if name == "*" {
			view.Columns = append(view.Columns, slices.DeleteFunc(table.Columns(), func(column Column) bool { return column.Internal || slices.Contains(names, column.Name) })...)
		} else {
			view.Columns = append(view.Columns, all[indexOf(all, name)])
		}
	}
	return view
}

// queryView declares the columns of a view that a query computes.
func queryView[Row any](name, comment string) View {
	return View{Name: name, Comment: comment, Columns: ColumnsOf(reflect.TypeFor[Row]())}
}

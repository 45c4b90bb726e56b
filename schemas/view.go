package schemas

import (
	"fmt"
	"strings"
)

// View is a table as users see it. Its DDL and its reference page both come from here.
type View struct {
	Name    string
	Comment string
	Columns []Column
	// With holds the query's WITH items, and From everything from FROM on.
	With, From string
}

// Column is a column of a [View].
type Column struct {
	Name, Type string
	// Value is the SQL that computes it. In it a bare name is the source's column,
	// even where the view has a column of that name.
	Value   string
	Comment string
}

// The column types that recur.
const (
	text      = "String"
	flag      = "Bool"
	texts     = "Array(String)"
	number    = "Nullable(UInt32)"
	timestamp = "Nullable(DateTime('UTC'))"
)

// Select returns the view's query.
func (v View) Select() string {
	var values, names []string
	for i, column := range v.Columns {
		// An alias would hide the source's column of the same name, so names come last.
		values = append(values, fmt.Sprintf("%s AS c%d", column.Value, i))
		names = append(names, fmt.Sprintf("CAST(c%d, %s) AS %s", i, quote(column.Type), column.Name))
	}
	with := ""
	if v.With != "" {
		with = "WITH\n" + v.With + "\n"
	}
	return fmt.Sprintf("SELECT %s FROM (\n%sSELECT %s\nFROM %s\n)", strings.Join(names, ", "), with, strings.Join(values, ",\n"), v.From)
}

func (v View) columnDefinitions() string {
	var definitions []string
	for _, column := range v.Columns {
		definitions = append(definitions, fmt.Sprintf("%s %s COMMENT %s", column.Name, column.Type, quote(column.Comment)))
	}
	return strings.Join(definitions, ",\n")
}

// unpack is the SQL that splits a packed list into its items.
func unpack(packed string) string { return `arrayPopBack(splitByChar('\x1e', ` + packed + `))` }

// unpackFields is the SQL that gives an array of fields for each item of a packed list.
func unpackFields(packed string) string {
	return `arrayMap(item -> splitByChar('\x1f', item), ` + unpack(packed) + `)`
}

func orNull(value string) string { return "nullIf(" + value + ", 0)" }

func hexSHA(binary string) string { return "lower(hex(" + binary + "))" }

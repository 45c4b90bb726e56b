package export

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// Format writes a query's whole result.
type Format func(ctx context.Context, q *Query, w io.Writer) error

// Formats are the formats by name.
var Formats = map[string]Format{
	"tsv":     writeTSV,
	"csv":     writeCSV,
	"json":    writeJSON,
	"jsonl":   writeJSONLines,
	"parquet": writeParquet,
}

// These turn every column into text.
const (
	asText = "* APPLY (cell -> CAST(cell, 'Nullable(String)'))"
	asJSON = "* APPLY (cell -> CAST(toJSONString(cell), 'Nullable(String)'))"
)

// fieldEscapes is how TSV holds text, and how ClickHouse expects the value of a parameter.
var fieldEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)

// EachRow calls begin once, and then use with the text of each row's cells. It reuses the slice.
func (q *Query) EachRow(ctx context.Context, begin func([]Column), use func(cells []sql.NullString) error) error {
	return q.stream(ctx, asText, begin, use)
}

// layout is what a text format puts around its cells.
type layout struct {
	// head comes before all rows. A format that needs to know the columns has one.
	head func([]Column) string
	// tail comes after all rows.
	tail string
	// rowStart, rowEnd and rowSeparator frame a row.
	rowStart, rowEnd, rowSeparator string
	cellSeparator                  byte
	appendCell                     func(line []byte, column int, cell sql.NullString) []byte
}

func (l layout) write(ctx context.Context, q *Query, values string, w io.Writer) error {
	const writeBytes = 64 << 10
	var text []byte
	var separator string
	var begin func([]Column)
	if l.head != nil {
		begin = func(columns []Column) { text = []byte(l.head(columns)) }
	}
	err := q.stream(ctx, values, begin, func(cells []sql.NullString) (err error) {
		text = append(append(text, separator...), l.rowStart...)
		for i, cell := range cells {
			text = append(l.appendCell(text, i, cell), l.cellSeparator)
		}
		text, separator = append(text[:len(text)-1], l.rowEnd...), l.rowSeparator
		if len(text) >= writeBytes {
			_, err = w.Write(text)
			text = text[:0]
		}
		return err
	})
	if err == nil {
		_, err = w.Write(append(text, l.tail...))
	}
	return err
}

func writeTSV(ctx context.Context, q *Query, w io.Writer) error {
	return layout{rowEnd: "\n", cellSeparator: '\t', appendCell: func(line []byte, _ int, cell sql.NullString) []byte {
		if !cell.Valid {
			return append(line, `\N`...)
		}
		return append(line, fieldEscapes.Replace(cell.String)...)
	}}.write(ctx, q, asText, w)
}

func writeJSON(ctx context.Context, q *Query, w io.Writer) error {
	return writeObjects(ctx, q, w, "[", layout{rowStart: "\n{", rowEnd: "}", rowSeparator: ",", tail: "\n]\n"})
}

func writeJSONLines(ctx context.Context, q *Query, w io.Writer) error {
	return writeObjects(ctx, q, w, "", layout{rowStart: "{", rowEnd: "}\n"})
}

func writeObjects(ctx context.Context, q *Query, w io.Writer, opening string, l layout) error {
	var keys [][]byte
	l.head = func(columns []Column) string {
		for _, column := range columns {
			key, _ := json.Marshal(column.Name) // a string cannot fail
			keys = append(keys, key)
		}
		return opening
	}
	l.cellSeparator = ','
	l.appendCell = func(line []byte, column int, cell sql.NullString) []byte {
		return append(append(append(line, keys[column]...), ':'), cmp.Or(cell.String, "null")...)
	}
	return l.write(ctx, q, asJSON, w)
}

var numberType = regexp.MustCompile(`^(LowCardinality\(|Nullable\()*(U?Int\d|B?Float|Decimal)`)

// writeCSV quotes everything but numbers and NULL, so that no locale's separator can split a cell.
func writeCSV(ctx context.Context, q *Query, w io.Writer) error {
	var isNumber []bool
	header := func(columns []Column) string {
		var names []string
		for _, column := range columns {
			names, isNumber = append(names, string(appendCSVText(nil, column.Name))), append(isNumber, numberType.MatchString(column.Type))
		}
		return strings.Join(names, ",") + "\n"
	}
	return layout{head: header, rowEnd: "\n", cellSeparator: ',', appendCell: func(line []byte, column int, cell sql.NullString) []byte {
		if isNumber[column] || !cell.Valid {
			return append(line, cell.String...)
		}
		return appendCSVText(line, cell.String)
	}}.write(ctx, q, asText, w)
}

func appendCSVText(line []byte, text string) []byte {
	line = append(line, '"')
	if startsFormula(text) {
		line = append(line, '\'')
	}
	return append(append(line, strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// startsFormula reports whether a spreadsheet might evaluate the text. Some skip
// leading blanks, and some take the full-width signs for the ASCII ones.
func startsFormula(text string) bool {
	for _, r := range text {
		if strings.ContainsRune("=+-@\t\r＝＋－＠", r) {
			return true
		}
		if !unicode.IsSpace(r) && !unicode.IsControl(r) {
			break
		}
	}
	return false
}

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

// EachRow calls use with the text of each row's cells. It reuses the slice.
func (q *Query) EachRow(ctx context.Context, use func(cells []sql.NullString) error) error {
	return q.stream(ctx, asText, use)
}

// layout is what a text format puts around its cells.
type layout struct {
	// head comes before all rows, and tail after them.
	head, tail string
	// rowStart, rowEnd and rowSeparator frame a row.
	rowStart, rowEnd, rowSeparator string
	cellSeparator                  byte
	appendCell                     func(line []byte, column int, cell sql.NullString) []byte
}

func (l layout) write(ctx context.Context, q *Query, values string, w io.Writer) error {
	const writeBytes = 64 << 10
	text, separator := []byte(l.head), ""
	err := q.stream(ctx, values, func(cells []sql.NullString) (err error) {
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
	return writeObjects(ctx, q, w, layout{head: "[", rowStart: "\n{", rowEnd: "}", rowSeparator: ",", tail: "\n]\n"})
}

func writeJSONLines(ctx context.Context, q *Query, w io.Writer) error {
	return writeObjects(ctx, q, w, layout{rowStart: "{", rowEnd: "}\n"})
}

func writeObjects(ctx context.Context, q *Query, w io.Writer, l layout) error {
	columns, err := q.Columns(ctx)
	if err != nil {
		return err
	}
	keys := make([][]byte, len(columns))
	for i, column := range columns {
		if keys[i], err = json.Marshal(column.Name); err != nil {
			return err
		}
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
	columns, err := q.Columns(ctx)
	if err != nil {
		return err
	}
	header, isNumber := make([]string, len(columns)), make([]bool, len(columns))
	for i, column := range columns {
		header[i], isNumber[i] = string(appendCSVText(nil, column.Name)), numberType.MatchString(column.Type)
	}
	return layout{head: strings.Join(header, ",") + "\n", rowEnd: "\n", cellSeparator: ',', appendCell: func(line []byte, column int, cell sql.NullString) []byte {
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

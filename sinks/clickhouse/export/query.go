// Package export runs a user's SQL read-only and streams the result in a file format.
//
// ClickHouse encodes results itself only over HTTP. To work the same over the
// native protocol, the statement becomes a subquery of one that turns each value
// into text or bytes, so that the server still decides how every type is written.
package export

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"
)

// wantedSettings are sent with the query, as far as the server lets this user change them.
var wantedSettings = map[string]string{
	"readonly":       "1",
	"max_block_size": "8192", // a block is held in memory whole
	"output_format_json_escape_forward_slashes": "0",
	"output_format_json_quote_64bit_integers":   "0",
	"output_format_json_quote_denormals":        "1", // or NaN would read as NULL
}

// These match a statement as the server prints it, with no comments and a clause to a line.
var (
	selectStatement  = regexp.MustCompile(`^(SELECT|WITH|\()`)
	listingStatement = regexp.MustCompile(`^(SHOW|DESCRIBE|EXISTS|EXPLAIN)\b`)
	lastSettings     = regexp.MustCompile(`\nSETTINGS .*$`)
	quotedText       = regexp.MustCompile(quotedPattern)
)

// refusedClauses would be lost, or go unchecked, in a subquery.
var refusedClauses = []struct {
	clause *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`\n(FORMAT|INTO OUTFILE) `), "leave FORMAT and INTO OUTFILE out of the SQL: pass --format, and redirect the output"},
	{regexp.MustCompile(`\bSETTINGS [\w.]+ =`), "put SETTINGS once, at the end of the statement"},
	{regexp.MustCompile(`\bWITH TOTALS\b`), "write WITH ROLLUP in place of WITH TOTALS, which adds a row outside the result"},
}

// Query is a statement that only reads.
type Query struct {
	conn      driver.Conn
	selection string
	// ending is the statement's SETTINGS clause, which goes on the outer query. In a subquery
	// old servers let it lift readonly, and new ones drop a forbidden setting without a word.
	ending     string
	settings   ch.Settings
	parameters ch.Parameters
}

// Column is a column of the result, with its ClickHouse type.
type Column struct{ Name, Type string }

// Prepare checks one statement. The parameters fill its {name:Type} placeholders.
func Prepare(ctx context.Context, conn driver.Conn, statement string, parameters map[string]string) (*Query, error) {
	q := &Query{conn: conn, settings: ch.Settings{}, parameters: ch.Parameters{}}
	var changeable []string
	err := conn.QueryRow(ctx, "SELECT formatQuery({sql:String}), groupArray(name) FROM system.settings WHERE has({names:Array(String)}, name) AND NOT readonly",
		ch.Named("sql", statement), ch.Named("names", slices.Collect(maps.Keys(wantedSettings)))).Scan(&q.selection, &changeable)
	if err != nil {
		return nil, shorten(err)
	}
	for _, name := range changeable {
		q.settings[name] = wantedSettings[name]
	}
	for name, value := range parameters {
		q.parameters[name] = fieldEscapes.Replace(value)
	}
	isListing := listingStatement.MatchString(q.selection)
	if !isListing && !selectStatement.MatchString(q.selection) {
		return nil, Refusal{"query is read-only: it runs SELECT, SHOW, DESCRIBE, EXISTS and EXPLAIN"}
	}
	q.ending = lastSettings.FindString(q.selection)
	q.selection = strings.TrimSuffix(q.selection, q.ending)
	clauses := quotedText.ReplaceAllString(q.selection, "quoted")
	for _, refused := range refusedClauses {
		if refused.clause.MatchString(clauses) {
			return nil, Refusal{refused.advice}
		}
	}
	if isListing {
		return q, q.selectFromListing(ctx)
	}
	return q, nil
}

// selectFromListing runs a statement that cannot be a subquery, and whose result
// is small, and replaces it with a SELECT of that result.
func (q *Query) selectFromListing(ctx context.Context) error {
	rows, err := q.run(ctx, q.selection)
	if err != nil {
		return shorten(err)
	}
	defer rows.Close()
	columns := rows.ColumnTypes()
	listing := [][]any{}
	for rows.Next() {
		row := make([]any, len(columns))
		for i, column := range columns {
			row[i] = reflect.New(column.ScanType()).Interface()
		}
		if err := rows.Scan(row...); err != nil {
			return err
		}
		listing = append(listing, row)
	}
	var values []string
	for i, column := range columns {
		values = append(values, fmt.Sprintf("JSONExtract(listed, %d, %s) AS %s", i+1, quote(column.DatabaseTypeName(), "'"), quote(column.Name(), "`")))
	}
	if len(values) == 0 { // over HTTP an empty result has no columns
		values = []string{"listed"}
	}
	encoded, err := json.Marshal(listing)
	q.selection = "SELECT " + strings.Join(values, ", ") + " FROM (SELECT arrayJoin(JSONExtractArrayRaw({listing:String})) AS listed)"
	q.parameters = ch.Parameters{"listing": fieldEscapes.Replace(string(encoded))}
	return errors.Join(err, shorten(rows.Err()))
}

// columns asks the server for the result's columns, without running the statement.
func (q *Query) columns(ctx context.Context) ([]Column, error) {
	rows, err := q.run(ctx, "DESCRIBE ("+q.selection+")")
	if err != nil {
		return nil, shorten(err)
	}
	defer rows.Close()
	var columns []Column
	err = eachRow(rows, func(cells []sql.NullString) error {
		columns = append(columns, Column{Name: cells[0].String, Type: cells[1].String})
		return nil
	})
	return columns, err
}

func (q *Query) run(ctx context.Context, statement string) (driver.Rows, error) {
	return q.conn.Query(ch.Context(ctx, ch.WithSettings(q.settings), ch.WithParameters(q.parameters), ch.WithBlockBufferSize(1)), statement+q.ending)
}

// stream selects texts from the statement's result. It calls begin, unless that is nil, and then use for each row.
func (q *Query) stream(ctx context.Context, texts string, begin func([]Column), use func(cells []sql.NullString) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var describing errgroup.Group
	if begin != nil { // analysis can take as long as the query itself, so the two overlap
		describing.Go(func() error {
			columns, err := q.columns(ctx)
			begin(columns)
			return err
		})
	}
	rows, err := q.run(ctx, "SELECT "+texts+" FROM ("+q.selection+")")
	if err != nil {
		_ = describing.Wait()
		return shorten(err)
	}
	if err = describing.Wait(); err == nil {
		err = eachRow(rows, use)
	}
	cancel() // or Close would read an abandoned result to its end
	rows.Close()
	return err
}

func eachRow(rows driver.Rows, use func(cells []sql.NullString) error) error {
	cells := make([]sql.NullString, len(rows.Columns()))
	targets := make([]any, len(cells))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := use(cells); err != nil {
			return err
		}
	}
	return shorten(rows.Err())
}

// quote makes text an SQL string or identifier.
func quote(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark).Replace(text) + mark
}

package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/export"
	"github.com/mergehouse/mergehouse/test/rig"
)

// everyType has NULLs, empty lists and nesting that vary from row to row.
const everyType = `SELECT
	number AS n, toInt8(-n % 100) AS i8, toUInt16(65535 - n % 9) AS u16, toUInt32(4294967295 - n) AS u32,
	toInt64(-9223372036854775807 + n) AS i64, 18446744073709551615 - toUInt128(n) AS wide, toUInt64(wide) AS u64,
	toFloat32(n / 3) AS f32, [n / 7, 1e300, inf][n % 3 + 1] AS f64, n % 2 = 0 AS even, toBool(even) AS flag,
	toDecimal32(-n / 8, 3) AS small, toDecimal256('12345678901234567890123456789012345678901234.5', 4) AS huge,
	concat('tab\t line\n \\ "é" \'/', toString(n)) AS "a ""text"", too", toLowCardinality(if(even, NULL, 'x')) AS low,
	toFixedString('ab', 3) AS fixed, NULL AS nothing, if(even, NULL, toDateTime('2106-02-07 06:28:15', 'UTC') - n) AS at,
	toDate('2017-01-01') + n % 999 AS day, toDateTime64('1969-07-20 20:17:40.123456', 6, 'UTC') AS precise,
	CAST('b', 'Enum8(\'a, (\' = 1, \'b\' = 2)') AS choice, toUUID('00112233-4455-6677-8899-aabbccddeeff') AS id,
	arrayMap(i -> arrayMap(j -> if(j = 1, NULL, toString(j)), range(i)), range(n % 4)) AS nested,
	mapFromArrays(arrayResize(['z', 'a'], n % 3), arrayMap(i -> range(i), range(n % 3))) AS sections,
	arrayMap(i -> CAST((i, if(i = 0, NULL, 'x')), 'Tuple(z UInt8, ` + "`a, b`" + ` Nullable(String))'), range(n % 3)) AS pairs
FROM numbers(300) ORDER BY n DESC`

func connect(t *testing.T, dsn string) driver.Conn {
	t.Helper()
	options, err := ch.ParseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := ch.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func try(t *testing.T, conn driver.Conn, format, sql string, parameters map[string]string) (string, error) {
	var output strings.Builder
	query, err := export.Prepare(t.Context(), conn, sql, parameters)
	if err == nil {
		err = export.Formats[format](t.Context(), query, &output)
	}
	return output.String(), err
}

func run(t *testing.T, conn driver.Conn, format, sql string) string {
	t.Helper()
	output, err := try(t, conn, format, sql, nil)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return output
}

// encodedByServer is the reference: ClickHouse's own output over HTTP.
func encodedByServer(t *testing.T, http driver.Conn, format, sql string) string {
	t.Helper()
	stream, err := http.QueryFormat(ch.Context(t.Context(), ch.WithSettings(ch.Settings{
		"output_format_json_escape_forward_slashes": 0, "output_format_json_quote_denormals": 1,
	})), format, sql)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	output, err := io.ReadAll(stream)
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

func TestExport(t *testing.T) {
	server := rig.ClickHouse(t)
	owner, reference := connect(t, server.DSN), connect(t, server.HTTP)
	for _, statement := range []string{"CREATE DATABASE mergehouse", "CREATE TABLE mergehouse.kept (n UInt8 COMMENT 'it''s \"n\"') ORDER BY n", "INSERT INTO mergehouse.kept VALUES (1)"} {
		if err := owner.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	for name, dsn := range map[string]string{"owner": server.DSN + "/mergehouse", "reader over HTTP": server.Reader.HTTP + "/mergehouse"} {
		conn := connect(t, dsn)
		t.Run(name, func(t *testing.T) {
			t.Run("text", func(t *testing.T) { testText(t, conn, reference) })
			t.Run("parquet", func(t *testing.T) { testParquet(t, conn, reference) })
			t.Run("csv", func(t *testing.T) { testCSV(t, conn) })
			t.Run("statements", func(t *testing.T) { testStatements(t, conn) })
			t.Run("refusals", func(t *testing.T) { testRefusals(t, conn) })
		})
	}
}

func testText(t *testing.T, conn, reference driver.Conn) {
	// Unlike ClickHouse, we leave apostrophes alone and drop a FixedString's padding.
	equal(t, run(t, conn, "tsv", everyType), strings.NewReplacer(`\'`, "'", `ab\0`, "ab").Replace(encodedByServer(t, reference, "TabSeparated", everyType)))
	lines := encodedByServer(t, reference, "JSONEachRow", everyType)
	equal(t, run(t, conn, "jsonl", everyType), lines)
	array := run(t, conn, "json", everyType)
	equal(t, array, "[\n"+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",\n")+"\n]\n")
	if !json.Valid([]byte(array)) {
		t.Error("the array is not JSON")
	}
	equal(t, run(t, conn, "json", "SELECT 1 WHERE 0"), "[\n]\n")

	const sortedInParallel = "SELECT number FROM numbers_mt(100000) ORDER BY cityHash64(number)"
	equal(t, run(t, conn, "tsv", sortedInParallel), encodedByServer(t, reference, "TabSeparated", sortedInParallel))
}

// testParquet has ClickHouse read the file back.
func testParquet(t *testing.T, conn, reference driver.Conn) {
	readBack := func(sql, values string) string {
		path := filepath.Join(t.TempDir(), "result.parquet")
		if err := os.WriteFile(path, []byte(run(t, conn, "parquet", sql)), 0o600); err != nil {
			t.Fatal(err)
		}
		return encodedByServer(t, reference, "JSONEachRow", "SELECT "+values+" FROM file('"+path+"') ORDER BY 1 DESC")
	}
	equal(t, readBack(everyType, "* REPLACE (toDateTime(at) AS at, toUInt128(wide) AS wide)"), encodedByServer(t, reference, "JSONEachRow", everyType))
	const twoRowGroups = "SELECT number AS n, repeat(toString(n), 2000) AS text FROM numbers(9001)"
	equal(t, readBack(twoRowGroups, "sum(cityHash64(*)) AS digest"), encodedByServer(t, reference, "JSONEachRow", "SELECT sum(cityHash64(*)) AS digest FROM ("+twoRowGroups+")"))
	equal(t, readBack("SELECT 1 AS n WHERE 0", "*"), "")
	equal(t, readBack("SELECT 1 AS n, [] AS none, (1, 'a') AS pair, NULL::Dynamic AS dynamic, toIPv4('10.0.0.1') AS address", "*"),
		`{"n":1,"none":[],"pair":{"1":1,"2":"a"},"dynamic":null,"address":"10.0.0.1"}`+"\n")
}

func testCSV(t *testing.T, conn driver.Conn) {
	equal(t, run(t, conn, "csv", `SELECT -1 AS "=name", NULL AS none, '' AS empty, ['-a'] AS list, 'a;=1,"b"' AS text`),
		`"'=name","none","empty","list","text"`+"\n"+`-1,,"","['-a']","a;=1,""b"""`+"\n")
	equal(t, run(t, conn, "csv", "SELECT 1 AS n WHERE 0"), "\"n\"\n")
	got, err := csv.NewReader(bytes.NewBufferString(run(t, conn, "csv",
		`SELECT arrayJoin(['=1+1', '+1', '-x', '@a', '\t1', ' =1', '\n=1', '＝1', 'a=1', 'two\nlines', NULL, 'after']) AS cell, 0 AS n`))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, record := range got {
		cells = append(cells, record[0])
	}
	want := []string{"cell", "'=1+1", "'+1", "'-x", "'@a", "'\t1", "' =1", "'\n=1", "'＝1", "a=1", "two\nlines", "", "after"}
	if diff := cmp.Diff(want, cells); diff != "" {
		t.Error(diff)
	}
}

func testStatements(t *testing.T, conn driver.Conn) {
	for sql, want := range map[string]string{
		"-- a title\nselect n from kept; -- done\n":        "1\n",
		"SELECT '?', '$1', '@a', '{a:b}', 'x\nFORMAT CSV'": "?\t$1\t@a\t{a:b}\tx\\nFORMAT CSV\n",
		"WITH t AS (SELECT 2 AS n) SELECT n, n FROM t":     "2\t2\n",
		"(SELECT 1) UNION DISTINCT (SELECT 1)":             "1\n",
		"SELECT 1 AS format ORDER BY format":               "1\n",
		"SHOW TABLES":                                      "kept\n",
		"SHOW TABLES LIKE 'none'":                          "",
		"DESCRIBE kept":                                    "n\tUInt8\t\t\tit's \"n\"\t\t\n",
		"SHOW COLUMNS FROM kept":                           "n\tUInt8\tNO\tPRI SOR\t\\N\t\n",
		"EXISTS kept":                                      "1\n",
		"EXPLAIN SYNTAX SELECT n FROM mergehouse.kept":     "SELECT n\nFROM mergehouse.kept\n",
	} {
		if got := run(t, conn, "tsv", sql); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
	value := "it's\t\\N \\ \n') --"
	got, err := try(t, conn, "jsonl", "SELECT {text:String} AS text, {list:Array(UInt8)} AS list FROM {table:Identifier}",
		map[string]string{"text": value, "list": "[1,2]", "table": "kept"})
	if want := `{"text":"it's\t\\N \\ \n') --","list":[1,2]}` + "\n"; err != nil || got != want {
		t.Errorf("parameters: got %q, %v; want %q", got, err, want)
	}
}

func testRefusals(t *testing.T, conn driver.Conn) {
	for sql, want := range map[string]string{
		"DROP TABLE kept":                                   "read-only",
		"INSERT INTO kept SELECT 2":                         "read-only",
		"WITH 2 AS n INSERT INTO kept SELECT n":             "",
		"SELECT 1; DROP TABLE kept":                         "Multi-statements are not allowed",
		"SELECT 1 PARALLEL WITH DROP TABLE kept":            "",
		"SHOW TABLES PARALLEL WITH DROP TABLE kept":         "",
		"SELECT 1) UNION ALL (SELECT 2":                     "Syntax error",
		"SELECT 1 SETTINGS readonly = 0":                    "readonly",
		"SELECT * FROM file('absent.csv', CSV, 'a String')": "",
		"SELECT * FROM (SELECT * FROM file('absent.csv', CSV, 'a String') SETTINGS readonly = 0)": "at the end",
		"SELECT 1 FORMAT JSON":                               "--format",
		"SELECT 1 INTO OUTFILE 'out.tsv'":                    "--format",
		"SELECT n, count() FROM kept GROUP BY n WITH TOTALS": "ROLLUP",
		"SELEKT 1":                "position 8",
		"SELECT n FROM keptt":     "Maybe you meant",
		"SELECT absent FROM kept": "`absent`; DESCRIBE",
		"SELECT {who:String}":     "--param",
		"SELECT throwIf(number = 50000, 'late') FROM numbers(60000)": "late",
	} {
		_, err := try(t, conn, "tsv", sql, nil)
		if !errors.As(err, new(export.Refusal)) || !strings.Contains(err.Error(), want) || len(err.Error()) > 250 || strings.Contains(err.Error(), "APPLY") {
			t.Errorf("%s: got %v, want a short refusal with %q", sql, err, want)
		}
	}
	equal(t, run(t, conn, "tsv", "SELECT * FROM kept"), "1\n")
}

func TestSettingsApplyOrAreRefused(t *testing.T) {
	server := rig.ClickHouse(t)
	if err := connect(t, server.DSN).Exec(t.Context(), "CREATE DATABASE mergehouse"); err != nil {
		t.Fatal(err)
	}
	const join = "SELECT b FROM (SELECT 1 AS a) AS l LEFT JOIN (SELECT 2 AS a, 3 AS b) AS r USING a"
	reader := connect(t, server.Reader.DSN)
	equal(t, run(t, reader, "tsv", join+" SETTINGS join_use_nulls = 1, max_threads = 1"), "\\N\n")
	equal(t, run(t, reader, "csv", "SELECT number FROM numbers(9) SETTINGS offset = 2, limit = 1"), "\"number\"\n2\n")
	if got, err := try(t, connect(t, server.DSN), "tsv", join+" SETTINGS join_use_nulls = 1", nil); err == nil || !strings.Contains(err.Error(), "DSN") {
		t.Errorf("a forbidden setting gave %q, %v", got, err)
	}
	equal(t, run(t, connect(t, server.DSN+"?join_use_nulls=1"), "tsv", join), "\\N\n")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEndlessResultStopsWhenWritingFails(t *testing.T) {
	conn := connect(t, rig.ClickHouse(t).DSN)
	for name, format := range export.Formats {
		query, err := export.Prepare(t.Context(), conn, "SELECT repeat('x', 1000) FROM system.numbers", nil)
		if err == nil {
			err = format(t.Context(), query, fullDisk{})
		}
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

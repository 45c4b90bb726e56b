package formats_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/export"
	"github.com/mergehouse/mergehouse/test/rig"
)

// saveFormat1 saves the fixture as format 1's manual said to, with no upgrade.
// The observations are a query's, so that a test can choose their order.
func saveFormat1(t *testing.T, observations string) (dir string) {
	data, dir := rig.DataDir(t), t.TempDir()
	tar(t, "-xzf", "testdata/1/data.tar.gz", "-C", data)
	embedded, err := engine.Open(t.Context(), data, engine.Options{})
	must(t, err)
	defer embedded.Close()
	options, err := clickhouse.QueryOptions(embedded.Owner().DSN)
	must(t, err)
	conn, err := ch.Open(options)
	must(t, err)
	defer conn.Close()
	for _, table := range strings.Fields("cursors sweeps observations tags names dead_letters") {
		statement := "SELECT * FROM stored_" + table
		if table == "observations" {
			statement = observations
		}
		query, err := export.Prepare(t.Context(), conn, statement, nil)
		must(t, err)
		var file bytes.Buffer
		must(t, export.Formats["parquet"](t.Context(), query, &file))
		must(t, os.WriteFile(filepath.Join(dir, table+".parquet"), file.Bytes(), 0o600))
	}
	return dir
}

// contents returns the rows of every source table and view of a database.
func contents(server *rig.ClickHouseServer, database string) map[string]string {
	rows := map[string]string{}
	for _, table := range schemas.SourceTables {
		rows[table.Name] = server.Query(fmt.Sprintf("SELECT * FROM %s.%s FINAL ORDER BY ALL", database, table.Name), nil)
	}
	for _, view := range schemas.Views {
		rows[view.Name] = server.Query(fmt.Sprintf("SELECT * EXCEPT (updated_at) FROM %s.%s ORDER BY ALL", database, view.Name), nil)
	}
	return rows
}

func TestBackupsRestore(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	in := func(database string, args ...string) []string {
		return append(args, "--clickhouse", server.DSN+"/"+database)
	}
	first, second := saveFormat1(t, "SELECT * FROM stored_observations"), filepath.Join(t.TempDir(), "new")
	rig.MustRun(t, in("one", "restore", first)...)
	checkAnswers(t, in("one")...)

	rig.MustRun(t, in("one", "backup", second)...)
	for range 2 { // as after an interruption
		rig.MustRun(t, in("two", "restore", second)...)
	}
	if diff := cmp.Diff(contents(server, "one"), contents(server, "two")); diff != "" {
		t.Errorf("(-saved +restored):\n%s", diff)
	}
	checkCursor(t, in("two")...)

	if result := rig.Run(t, in("one", "backup", second)...); result.Status != 1 || !strings.Contains(result.Stderr, "is not empty") {
		t.Errorf("a backup over another: %+v", result)
	}

	flip := func(path string) error {
		data, err := os.ReadFile(path)
		must(t, err)
		file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		data[file.Metadata().RowGroups[0].Columns[1].MetaData.DataPageOffset-1] ^= 1 // the end of the first column
		return os.WriteFile(path, data, 0o600)
	}
	cut := func(path string) error { return os.Truncate(path, 20) }
	newer := func(path string) error { return os.WriteFile(path, []byte(`{"format": 99}`), 0o600) }
	for _, fault := range []struct {
		dir, file string
		spoil     func(string) error
		want      string
	}{
		{second, "backup.json", os.Remove, "the backup was interrupted"},
		{second, "backup.json", cut, "backup.json is damaged"},
		{second, "backup.json", newer, "upgrade mergehouse"},
		{second, "names.parquet", os.Remove, "names.parquet is missing"},
		{second, "records.parquet", flip, "records.parquet is damaged"},
		{first, "tags.parquet", os.Remove, "tags.parquet is missing"},
		{first, "dead_letters.parquet", cut, "dead_letters.parquet is damaged"},
		{first, "observations.parquet", flip, "observations.parquet is damaged"},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(fault.dir)))
		must(t, fault.spoil(filepath.Join(dir, fault.file)))
		if result := rig.Run(t, in("spoilt", "restore", dir)...); result.Status != 1 || !strings.Contains(result.Stderr, fault.want) {
			t.Errorf("want %q, got %+v", fault.want, result)
		}
	}
	if server.Query("EXISTS DATABASE spoilt", nil) != "0" {
		t.Error("a backup that is not whole was partly restored")
	}
}

func TestPartsOfACommitMayLieApartInFormat1(t *testing.T) {
	t.Parallel()
	// The merge gets two further changes, last first, and one of an earlier reading. Every row is there twice.
	dir := saveFormat1(t, `SELECT * EXCEPT (copy) FROM (
		SELECT * FROM stored_observations UNION ALL
		SELECT * EXCEPT (n) REPLACE (toUInt16(n) AS part, toUInt32(100 + n) AS number, toUInt64(as_of - (n = 3)) AS as_of)
		FROM (SELECT * FROM stored_observations WHERE number = 2) AS merge ARRAY JOIN [1, 2, 3] AS n
	) AS saved ARRAY JOIN [1, 2] AS copy ORDER BY copy, part DESC, key`)
	data := rig.DataDir(t)
	rig.MustRun(t, "restore", dir, "--data", data)
	if got := rig.MustRun(t, "query", "SELECT arraySort(groupArray(pr)) FROM merges", "--data", data); strings.TrimSpace(got) != "[2,4,101,102]" {
		t.Errorf("the pull requests are %s", got)
	}
}

//go:build linux || darwin

package engine_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/rig"
)

// command runs statements as one short command does, and waits for the engine to exit.
func command(t *testing.T, dataDir string, statements ...string) (lastAnswer string) {
	t.Helper()
	e := open(t, dataDir)
	for _, statement := range statements {
		lastAnswer = mustAsk(t, e.Owner().HTTP, statement)
	}
	e.Close()
	check(t, engine.AwaitExit(t.Context(), dataDir))
	return lastAnswer
}

func filesHolding(t *testing.T, dataDir, text string) (paths []string) {
	t.Helper()
	check(t, filepath.WalkDir(dataDir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func diskUsage(t *testing.T, dataDir string) (total int64) {
	t.Helper()
	check(t, filepath.Walk(dataDir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	return total
}

func TestRemovedTextIsGoneWhenTheEngineHasExited(t *testing.T) {
	const table = "`odd \"name\"`.t"
	for name, removal := range map[string]string{
		"some rows": "ALTER TABLE " + table + " DELETE WHERE n = 1 SETTINGS mutations_sync = 2",
		"all rows":  "ALTER TABLE " + table + " DELETE WHERE n > 0 SETTINGS mutations_sync = 2",
		"the table": "DROP TABLE " + table,
	} {
		for _, killed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", killed ", killed), func(t *testing.T) {
				dataDir := rig.DataDir(t)
				command(t, dataDir, "CREATE DATABASE `odd \"name\"`", "CREATE TABLE "+table+" (n UInt8, text String CODEC(NONE)) ORDER BY n",
					"INSERT INTO "+table+" VALUES (1, 'private words'), (2, 'public words')")
				if len(filesHolding(t, dataDir, "private words")) == 0 {
					t.Fatal("the text was never readable on disk")
				}
				e := open(t, dataDir)
				mustAsk(t, e.Owner().HTTP, removal)
				if killed {
					check(t, syscall.Kill(pid(t, e), syscall.SIGKILL))
					check(t, engine.AwaitExit(t.Context(), dataDir))
				}
				e.Close()
				if check(t, engine.AwaitExit(t.Context(), dataDir)); killed {
					command(t, dataDir)
				}
				if paths := filesHolding(t, dataDir, "private words"); paths != nil {
					t.Errorf("the text is still in %q", paths)
				}
				if name == "some rows" && command(t, dataDir, "SELECT text FROM "+table) != "public words" {
					t.Error("the other row is gone too")
				}
			})
		}
	}
}

func TestSmallLoadsTakeAtMostTwiceTheDiskOfOne(t *testing.T) {
	const loads = 30
	create := []string{
		"CREATE TABLE default.a (n UInt64) ORDER BY n SETTINGS merge_selector_base = 12",
		"CREATE TABLE default.b (n UInt64) PARTITION BY n % 2 ORDER BY n",
	}
	insert := func(first, count int) []string {
		rows := fmt.Sprintf(" SELECT * FROM numbers(%d, %d)", first, count)
		return []string{"INSERT INTO default.a" + rows, "INSERT INTO default.b" + rows}
	}
	fresh, grown := rig.DataDir(t), rig.DataDir(t)
	command(t, fresh, append(create, insert(0, loads)...)...)
	command(t, grown, create...)
	for i := range loads {
		command(t, grown, insert(i, 1)...)
		if got, limit := diskUsage(t, grown), 2*diskUsage(t, fresh); got > limit {
			t.Fatalf("%d loads take %d bytes, over %d", i+1, got, limit)
		}
	}
	if got := command(t, grown, "SELECT count() FROM default.a JOIN default.b USING n"); got != strconv.Itoa(loads) {
		t.Errorf("%s rows are left of %d", got, loads)
	}
}

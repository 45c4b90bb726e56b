//go:build linux || darwin

// Package query_test runs `query` and `serve` as a user does.
package query_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/text/encoding/unicode"

	"github.com/mergehouse/mergehouse/test/rig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve returns the variables that `serve` prints.
func serve(t *testing.T, dataDir string) (*exec.Cmd, map[string]string) {
	t.Helper()
	command := rig.Command(t, "serve", "--data", dataDir)
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	variables := map[string]string{}
	for lines := bufio.NewScanner(output); len(variables) < 4; {
		if !lines.Scan() {
			t.Fatalf("serve printed only %v", variables)
		}
		name, value, _ := strings.Cut(lines.Text(), "=")
		variables[name] = value
	}
	return command, variables
}

func post(address, sql string) string {
	response, err := http.Post(address, "text/plain", strings.NewReader(sql))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func awaitAnswer(t *testing.T, address, sql, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); post(address, sql) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s: got %q, want %q", sql, post(address, sql), want)
		}
	}
}

func TestEmptyDataDirectoryHasEmptyTables(t *testing.T) {
	if got := rig.MustRun(t, "query", "SELECT count() FROM merges"); got != "0\n" {
		t.Errorf("got %q", got)
	}
}

func TestQueryCreatesNothingOnAServer(t *testing.T) {
	server := rig.ClickHouse(t)
	result := rig.Run(t, "query", "--clickhouse", server.DSN, "SELECT 1")
	if result.Status != 1 || !strings.Contains(result.Stderr, "mergehouse backfill") || post(server.HTTP, "EXISTS DATABASE mergehouse") != "0\n" {
		t.Errorf("got %+v", result)
	}
	result = rig.Run(t, "query", "--clickhouse", strings.Replace(server.DSN, "@", "mistyped@", 1), "SELECT 1")
	if result.Status != 1 || !strings.Contains(result.Stderr, "password") || strings.Contains(result.Stderr, "mistyped") || len(result.Stderr) > 250 {
		t.Errorf("got %+v", result)
	}
}

func TestServeRestartsTheEngine(t *testing.T) {
	dataDir := rig.DataDir(t)
	command, variables := serve(t, dataDir)
	owner := variables["MERGEHOUSE_CLICKHOUSE_HTTP"]
	if got := post(variables["MERGEHOUSE_CLICKHOUSE_READER_HTTP"], "EXISTS merges"); got != "1\n" {
		t.Fatalf("got %q", got)
	}

	address, err := os.ReadFile(filepath.Join(dataDir, "clickhouse", "address"))
	check(t, err)
	killed := strings.Trim(strings.Fields(string(address))[2], ".")
	check(t, exec.Command("kill", "-KILL", killed).Run())
	awaitAnswer(t, owner, "SELECT count() FROM mergehouse.merges", "0\n")
	if again, _ := os.ReadFile(filepath.Join(dataDir, "clickhouse", "address")); strings.Contains(string(again), " "+killed) {
		t.Errorf("the engine is still process %s", killed)
	}

	check(t, command.Process.Signal(os.Interrupt))
	check(t, command.Wait())
}

func TestQuery(t *testing.T) {
	dataDir := rig.DataDir(t)
	_, variables := serve(t, dataDir)
	query := func(args ...string) *exec.Cmd {
		return rig.Command(t, append([]string{"query", "--data", dataDir}, args...)...)
	}

	t.Run("every URL of serve", func(t *testing.T) {
		for name, dsn := range variables {
			if got := rig.Finish(t, query("--clickhouse", dsn, "EXISTS merges")); got.Stdout != "1\n" {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	})

	t.Run("sources of SQL", func(t *testing.T) {
		const sql = "-- greeting\nSELECT 'é\n', {who:String};\n"
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sql, "\n", "\r\n"))
		check(t, err)
		file := filepath.Join(t.TempDir(), "saved.sql")
		check(t, os.WriteFile(file, []byte(utf16), 0o600))
		for _, args := range [][]string{{"--", sql}, {"--file", file}, {"-"}, {}} {
			command := query(append([]string{"--param", "who=a=b, it's"}, args...)...)
			command.Stdin = strings.NewReader("\ufeff" + sql)
			if got := rig.Finish(t, command); got.Stdout != "é\\n\ta=b, it's\n" {
				t.Errorf("%q: got %+v", args, got)
			}
		}
	})

	t.Run("mistakes", func(t *testing.T) {
		for _, mistake := range []struct {
			args   []string
			status int
			want   string
		}{
			{nil, 2, "holds no SQL"},
			{[]string{"SELECT", "1"}, 2, "in quotes"},
			{[]string{"top.sql"}, 2, "--file top.sql"},
			{[]string{"SELECT 1", "--format", "xml"}, 2, "parquet"},
			{[]string{"SELECT 1", "--param", "who"}, 2, "NAME=VALUE"},
			{[]string{"--file", "absent.sql"}, 1, "absent.sql"},
			{[]string{"--file", "/dev/zero"}, 1, "limit"},
			{[]string{"TRUNCATE TABLE stored_records"}, 1, "read-only"},
			{[]string{"SELECT nmber FROM numbers(1)"}, 1, "Maybe you meant"},
		} {
			if got := rig.Finish(t, query(mistake.args...)); got.Status != mistake.status || got.Stdout != "" || !strings.Contains(got.Stderr, mistake.want) {
				t.Errorf("%q: got %+v", mistake.args, got)
			}
		}
	})

	t.Run("terminal", func(t *testing.T) {
		show := func(noColor string, args ...string) string {
			command := query(append(args, `SELECT '\x1b]0;title\x07\xc2\x9b' AS "\x1b[2J"`)...)
			command.Env = append(command.Env, "TERM=xterm", "NO_COLOR="+noColor)
			terminal, err := pty.Start(command)
			check(t, err)
			defer terminal.Close()
			shown, _ := io.ReadAll(terminal) // the end of a terminal is an error
			_ = command.Wait()
			return string(shown)
		}
		if got := show(""); !strings.Contains(got, "\x1b[1m") || !strings.Contains(got, "╭") {
			t.Errorf("got %q, want a table with a bold header", got)
		}
		for _, format := range []string{"table", "tsv", "csv", "json"} {
			if got := show("1", "--format", format); strings.ContainsAny(got, "\x1b\x07\u009b") || !strings.Contains(got, "]0;title") {
				t.Errorf("%s: got %q", format, got)
			}
		}
		if got := show("", "--format", "parquet"); !strings.Contains(got, "redirect") {
			t.Errorf("parquet: got %q", got)
		}
	})
}

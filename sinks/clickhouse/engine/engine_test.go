//go:build linux || darwin

package engine_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/rig"
)

const holdVariable = "ENGINE_TEST_HOLD"

// TestMain doubles as a command that holds an engine until its input ends.
func TestMain(m *testing.M) {
	dataDir := os.Getenv(holdVariable)
	if dataDir == "" {
		os.Exit(m.Run())
	}
	held, err := engine.Open(context.Background(), dataDir, engine.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(held.Owner().HTTP)
	_, _ = io.Copy(io.Discard, os.Stdin)
	held.Close()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dataDir string) *engine.Engine {
	t.Helper()
	opened, err := engine.Open(t.Context(), dataDir, engine.Options{})
	check(t, err)
	t.Cleanup(opened.Close)
	return opened
}

func pid(t *testing.T, e *engine.Engine) int {
	t.Helper()
	id, err := e.PID()
	check(t, err)
	return id
}

func ask(address, sql string) (string, error) {
	response, err := http.Post(address, "text/plain", strings.NewReader(sql))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return strings.TrimSpace(string(body)), err
}

func mustAsk(t *testing.T, address, sql string) string {
	t.Helper()
	answer, err := ask(address, sql)
	check(t, err)
	return answer
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestCommandsShareOneEngineThatStopsAfterTheLast(t *testing.T) {
	dataDir := filepath.Join(rig.DataDir(t), "a <folder> & 'more'")
	first, second := open(t, dataDir), open(t, dataDir)
	process := pid(t, first)
	if first.Owner() != second.Owner() {
		t.Fatal("two commands got two engines")
	}
	first.Close()
	mustAsk(t, second.Owner().HTTP, "CREATE DATABASE kept")
	second.Close()
	eventually(t, "the engine exits", func() bool { return syscall.Kill(process, 0) != nil })

	third := open(t, dataDir)
	if mustAsk(t, third.Owner().HTTP, "EXISTS DATABASE kept") != "1" {
		t.Error("the database was not kept")
	}
	before, _ := url.Parse(first.Reader().DSN)
	if !strings.Contains(third.Reader().DSN, before.User.String()) {
		t.Error("the reader's password changed")
	}
	third.Close()
	check(t, engine.AwaitExit(t.Context(), dataDir))
}

func TestEngineStopsWhenItsCommandIsKilled(t *testing.T) {
	dataDir := rig.DataDir(t)
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), holdVariable+"="+dataDir)
	_, err := command.StdinPipe()
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	address := strings.TrimSpace(line)

	// Neither a query that never ends nor an idle connection may keep it up.
	go func() {
		_, _ = ask(address, "SELECT max(sleepEachRow(0.01)) FROM system.numbers SETTINGS max_block_size = 1")
	}()
	eventually(t, "the query runs", func() bool { return mustAsk(t, address, "SELECT count() FROM system.processes") == "2" })
	check(t, command.Process.Kill())
	_ = command.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	check(t, engine.AwaitExit(ctx, dataDir))
	if _, err := ask(address, "SELECT 1"); err == nil {
		t.Error("the engine still answers")
	}
}

func TestCommandsArriveWhileTheEngineStartsAndStops(t *testing.T) {
	dataDir := rig.DataDir(t)
	var commands sync.WaitGroup
	for i := range 3 {
		commands.Go(func() {
			for round := range 6 {
				opened, err := engine.Open(t.Context(), dataDir, engine.Options{})
				if err == nil {
					_, err = ask(opened.Owner().HTTP, "SELECT 1")
					opened.Close()
				}
				if err != nil {
					t.Error(err)
				}
				time.Sleep(time.Duration(round*8+i*3) * time.Millisecond)
			}
		})
	}
	commands.Wait()
}

func TestSuperviseRestartsOnTheSamePorts(t *testing.T) {
	dataDir := rig.DataDir(t)
	engines := []*engine.Engine{open(t, dataDir), open(t, dataDir)}
	address := engines[0].Owner().HTTP
	mustAsk(t, address, "CREATE DATABASE kept")
	ctx, stop := context.WithCancel(t.Context())
	var supervisors sync.WaitGroup
	defer supervisors.Wait()
	defer stop()
	for _, e := range engines {
		supervisors.Go(func() {
			if err := e.Supervise(ctx); err != nil {
				t.Error(err)
			}
		})
	}
	killed := pid(t, engines[0])
	check(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, "a new engine answers", func() bool {
		current, err := engines[0].PID()
		return err == nil && current != killed
	})
	mustAsk(t, address, "USE kept")
}

func TestNobodyEntersWithoutAPassword(t *testing.T) {
	dataDir := rig.DataDir(t)
	e := open(t, dataDir)
	for _, login := range []string{"", "default@", "default:@", "owner@", "owner:wrong@", "reader:@"} {
		for scheme, port := range map[string]int{"http": e.Ports().HTTP, "clickhouse": e.Ports().Native} {
			options, err := ch.ParseDSN(fmt.Sprintf("%s://%s127.0.0.1:%d", scheme, login, port))
			check(t, err)
			if conn, err := ch.Open(options); err == nil && conn.Exec(t.Context(), "SELECT 1") == nil {
				t.Errorf("%s let %q in", scheme, login)
			}
		}
	}
	mustAsk(t, e.Owner().HTTP, "SELECT 1")

	// A port bound to all addresses could not be bound again on one of them.
	for _, port := range []int{e.Ports().HTTP, e.Ports().Native} {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.2:%d", port))
		if err == nil {
			listener.Close()
		} else if errors.Is(err, syscall.EADDRINUSE) {
			t.Errorf("port %d is open beyond 127.0.0.1", port)
		}
	}

	owner, _ := url.Parse(e.Owner().DSN)
	password, _ := owner.User.Password()
	check(t, filepath.WalkDir(filepath.Join(dataDir, "clickhouse"), func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others may use %s", path)
		}
		if text, _ := os.ReadFile(path); strings.Contains(string(text), password) && entry.Name() != "passwords.json" {
			t.Errorf("%s holds the password", path)
		}
		return nil
	}))
}

func TestReaderOnlyReadsTheTables(t *testing.T) {
	e := open(t, rig.DataDir(t))
	owner, reader := e.Owner().HTTP, e.Reader().HTTP
	for _, sql := range []string{"CREATE DATABASE mergehouse", "CREATE TABLE mergehouse.t ORDER BY n AS SELECT 7 AS n", "CREATE TABLE default.other ORDER BY n AS SELECT 8 AS n"} {
		mustAsk(t, owner, sql)
	}
	if got := mustAsk(t, reader+"?max_execution_time=60&limit=10", "SELECT n FROM t"); got != "7" {
		t.Errorf("got %q", got)
	}
	const listing = "SELECT table FROM system.parts UNION DISTINCT SELECT table_name FROM information_schema.tables WHERE table_schema IN ('default', 'mergehouse')"
	if got := mustAsk(t, reader, listing); got != "t" {
		t.Errorf("the reader sees the tables %q", got)
	}
	file := filepath.Join(t.TempDir(), "private.txt")
	check(t, os.WriteFile(file, []byte("private"), 0o600))
	for sql, want := range map[string]string{
		"INSERT INTO t VALUES (1)":                                               "ACCESS_DENIED",
		"DROP TABLE t":                                                           "ACCESS_DENIED",
		"SELECT * FROM default.other":                                            "ACCESS_DENIED",
		"SELECT 1 SETTINGS readonly = 0":                                         "READONLY",
		"SELECT * FROM file('" + file + "', LineAsString)":                       "ACCESS_DENIED",
		"SELECT * FROM default.`" + file + "`":                                   "ACCESS_DENIED",
		"SELECT file('" + file + "')":                                            "turned off",
		"SELECT arrayMap(file, ['" + file + "'])":                                "turned off",
		"SELECT 1 FORMAT Template SETTINGS format_template_row = '" + file + "'": "READONLY",
		"SELECT (SELECT formatRow('Template', 1) SETTINGS format_template_row = '" + file + "')":          "turned off",
		"SELECT (SELECT formatRowNoNewline('Template', 1) SETTINGS format_template_row = '" + file + "')": "turned off",
		"SELECT (SELECT * FROM file('" + file + "', LineAsString) SETTINGS readonly = 0)":                 "ACCESS_DENIED",
		"SELECT * FROM url('" + owner + "', LineAsString)":                                                "ACCESS_DENIED",
		fmt.Sprintf("SELECT * FROM remote('127.0.0.1:%d', system.one)", e.Ports().Native):                 "ACCESS_DENIED",
	} {
		if answer, err := ask(reader, sql); err == nil || !strings.Contains(answer, want) {
			t.Errorf("%s: got %q, want %s", sql, answer, want)
		}
	}
}

func TestEngineIgnoresTheUsersTimeZoneAndLogsLittle(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	dataDir := rig.DataDir(t)
	e := open(t, dataDir)
	if got := mustAsk(t, e.Owner().HTTP, "SELECT toDateTime(0)"); got != "1970-01-01 00:00:00" {
		t.Errorf("got %s", got)
	}
	for range 20 {
		mustAsk(t, e.Owner().HTTP, "SELECT 1")
		_, _ = ask(e.Owner().HTTP, "SELECT absent")
	}
	e.Close()
	check(t, engine.AwaitExit(t.Context(), dataDir))
	rotated, err := os.ReadFile(filepath.Join(dataDir, "clickhouse", "server.log"))
	check(t, err)
	unrotated, err := os.ReadFile(filepath.Join(dataDir, "clickhouse", "output.log"))
	check(t, err)
	if text := string(rotated); !strings.Contains(text, "absent") || strings.Contains(text, "<Debug>") || len(unrotated) > 200 {
		t.Errorf("server.log has %d bytes, and output.log has:\n%s", len(rotated), unrotated)
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	fails := func(t *testing.T, dataDir string, ports engine.Ports, want string) {
		t.Helper()
		opened, err := engine.Open(t.Context(), dataDir, engine.Options{Ports: ports})
		if err == nil {
			opened.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		t.Log(err)
	}
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, []byte("not a library"), 0o600))
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port

	t.Run("unwritable folder", func(t *testing.T) { fails(t, filepath.Join(file, "data"), engine.Ports{}, "--data") })
	t.Run("port in use", func(t *testing.T) { fails(t, rig.DataDir(t), engine.Ports{HTTP: port}, "in use") })
	t.Run("running on other ports", func(t *testing.T) {
		dataDir := rig.DataDir(t)
		open(t, dataDir)
		fails(t, dataDir, engine.Ports{Native: port}, "stop that command")
	})
	t.Run("no such library", func(t *testing.T) {
		t.Setenv("CHDB_LIB_PATH", file+".so")
		fails(t, rig.DataDir(t), engine.Ports{}, "CHDB_LIB_PATH")
	})
	t.Run("not a library", func(t *testing.T) {
		t.Setenv("CHDB_LIB_PATH", file)
		fails(t, rig.DataDir(t), engine.Ports{}, file)
	})
	t.Run("no npm", func(t *testing.T) {
		for _, variable := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
			t.Setenv(variable, t.TempDir())
		}
		t.Setenv("CHDB_LIB_PATH", "")
		fails(t, rig.DataDir(t), engine.Ports{}, "npm, which downloads it, is not installed")
	})
}

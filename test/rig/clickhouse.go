package rig

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

// ClickHouseServer is a real ClickHouse with nothing in it.
type ClickHouseServer struct {
	// Login has the DSN and the HTTP URL of a user who may do anything.
	engine.Login
	// Reader may only read the mergehouse database.
	Reader engine.Login

	t       TB
	dataDir string
	ports   engine.Ports
	engine  *engine.Engine // nil while killed
	chdb    *exec.Cmd      // in place of engine, for another version
	process *os.Process
}

// ClickHouse starts a server that is stopped at cleanup.
func ClickHouse(t TB) *ClickHouseServer {
	t.Helper()
	s := &ClickHouseServer{t: t, dataDir: DataDir(t)}
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// Configure restarts the server with more settings, such as remote_servers: the
// XML elements that would go inside <clickhouse> in a file of config.d.
func (s *ClickHouseServer) Configure(elements string) {
	s.t.Helper()
	folder := filepath.Join(s.dataDir, "clickhouse", "config.d")
	must(s.t, "configure ClickHouse", os.MkdirAll(folder, 0o700))
	must(s.t, "configure ClickHouse", os.WriteFile(filepath.Join(folder, "rig.xml"), []byte("<clickhouse>"+elements+"</clickhouse>"), 0o600))
	s.Restart()
}

// Query runs a statement as the owner, with data if it is an insert, and returns the trimmed answer.
func (s *ClickHouseServer) Query(sql string, data io.Reader) string {
	s.t.Helper()
	reply, err := http.Post(s.HTTP+"/?query="+url.QueryEscape(sql), "text/plain", data)
	must(s.t, "reach ClickHouse", err)
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	if must(s.t, "read ClickHouse's answer", err); reply.StatusCode != http.StatusOK {
		s.t.Fatalf("%.500s: %s", sql, answer)
	}
	return strings.TrimSpace(string(answer))
}

// PID returns the id of the server's process.
func (s *ClickHouseServer) PID() int { return s.process.Pid }

// Kill ends the server with SIGKILL and waits until it is gone.
func (s *ClickHouseServer) Kill() {
	s.t.Helper()
	if s.killChdb(); s.engine == nil {
		return
	}
	_ = s.process.Kill()
	s.engine.Close()
	s.engine = nil
	awaitEngineExit(s.t, s.dataDir)
}

// Restart kills the server if it is running, and starts it with the same data, ports and passwords.
func (s *ClickHouseServer) Restart() {
	s.t.Helper()
	s.Kill()
	if chdbPackage != "" {
		s.startChdb()
		return
	}
	started, err := engine.Open(context.Background(), s.dataDir, engine.Options{Ports: s.ports})
	must(s.t, "start ClickHouse", err)
	pid, err := started.PID()
	must(s.t, "find ClickHouse's process", err)
	s.process, err = os.FindProcess(pid)
	must(s.t, "find ClickHouse's process", err)
	s.engine, s.Login, s.Reader, s.ports = started, started.Owner(), started.Reader(), started.Ports()
}

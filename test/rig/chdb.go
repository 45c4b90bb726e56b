package rig

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
)

//go:embed chdb_server.py
var chdbServer string

// chdbPackage is a folder into which pip has put a chdb wheel. If it is set, servers
// run that engine, with no HTTP and no users. `make test-engines` sets it.
var chdbPackage = os.Getenv("MERGEHOUSE_TEST_CHDB")

func (s *ClickHouseServer) startChdb() {
	s.t.Helper()
	s.chdb = exec.Command("python3", "-c", chdbServer, chdbPackage, s.dataDir, fmt.Sprint(s.ports.Native))
	s.chdb.Env, s.chdb.Stderr = append(os.Environ(), "TZ=UTC"), os.Stderr
	_, err := s.chdb.StdinPipe() // it closes if the test dies, which ends the server
	must(s.t, "start chdb", err)
	output, err := s.chdb.StdoutPipe()
	must(s.t, "start chdb", err)
	must(s.t, "start chdb", s.chdb.Start())
	s.process = s.chdb.Process
	_, err = fmt.Fscan(output, &s.ports.Native)
	must(s.t, "read chdb's port", err)
	s.DSN = fmt.Sprint("clickhouse://default@127.0.0.1:", s.ports.Native)
	s.Reader.DSN = s.DSN + "/mergehouse"
}

func (s *ClickHouseServer) killChdb() {
	if s.chdb != nil {
		_ = s.process.Kill()
		_ = s.chdb.Wait()
		s.chdb = nil
	}
}

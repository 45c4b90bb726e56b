package rig

import (
	"os"
	"path/filepath"
)

// ShareLogins restarts the server with another's passwords, as the servers of a cluster have.
func (s *ClickHouseServer) ShareLogins(other *ClickHouseServer) {
	s.t.Helper()
	file := filepath.Join("clickhouse", "passwords.json")
	passwords, err := os.ReadFile(filepath.Join(other.dataDir, file))
	must(s.t, "share logins", err)
	must(s.t, "share logins", os.WriteFile(filepath.Join(s.dataDir, file), passwords, 0o600))
	s.Restart()
	s.Login, s.Reader = s.engine.Owner(), s.engine.Reader()
}

// AddUsers restarts the server with a file of users.d, given whole.
func (s *ClickHouseServer) AddUsers(name, document string) {
	s.t.Helper()
	folder := filepath.Join(s.dataDir, "clickhouse", "users.d")
	must(s.t, "add users", os.MkdirAll(folder, 0o700))
	must(s.t, "add users", os.WriteFile(filepath.Join(folder, name), []byte(document), 0o600))
	s.Restart()
}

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

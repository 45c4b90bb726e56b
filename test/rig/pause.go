//go:build unix

package rig

import "syscall"

// Pause freezes the server: connections open, and nothing answers.
func (s *ClickHouseServer) Pause() {
	s.t.Helper()
	must(s.t, "pause ClickHouse", s.process.Signal(syscall.SIGSTOP))
}

// Resume undoes Pause.
func (s *ClickHouseServer) Resume() {
	s.t.Helper()
	must(s.t, "resume ClickHouse", s.process.Signal(syscall.SIGCONT))
}

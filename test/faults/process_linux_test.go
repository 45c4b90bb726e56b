package faults

import "syscall"

// A worker outlasts any outage, so it would outlive a test that times out.
func init() { attributes = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

package clickhouse

import "time"

// Hurry makes a store take others for dead sooner, and fold in smaller rounds.
func (s *Store) Hurry(leaseTimeout time.Duration, roundBytes int) {
	s.leases.timeout, s.folder.pace = leaseTimeout, Pace{RoundBytes: roundBytes, Rounds: 2}
}

// Statements is all the DDL of a new database.
func Statements() [][]string { return append(layout{}.tableSteps(), viewSteps()...) }

package clickhouse

import (
	"context"
	"time"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/backup"
)

// Hurry makes a store take others for dead sooner, and fold in smaller rounds.
func (s *Store) Hurry(leaseTimeout time.Duration, roundBytes int) {
	s.leases.timeout, s.folder.pace = leaseTimeout, Pace{RoundBytes: roundBytes, Rounds: 2}
}

// Statements is all the DDL of a new database.
func Statements() [][]string { return append(layout{}.tableSteps(), viewSteps()...) }

// ReplicatedStatements makes the tables of a Replicated database.
func ReplicatedStatements() []string { return layout{replicatedDatabase: true}.tableSteps()[0] }

// ReadConsistently does what finding replicated tables does.
func (s *Store) ReadConsistently(ctx context.Context) error { return s.readConsistently(ctx) }

// CheckCursorsRemain is the last step of a backup.
func (s *Store) CheckCursorsRemain(ctx context.Context, folder *backup.Folder) error {
	return s.checkCursorsRemain(ctx, folder)
}

package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// learnDatabase finds out whether the database has the Replicated engine, or Cloud's Shared.
// Such a database replicates only DDL, so its tables must replicate their own rows.
func (s *Store) learnDatabase(ctx context.Context, server driver.Conn) error {
	err := server.QueryRow(ctx, "SELECT toBool(engine IN ('Replicated', 'Shared')) FROM system.databases WHERE name = currentDatabase()").Scan(&s.layout.replicatedDatabase)
	if err != nil || !s.layout.replicatedDatabase || s.layout.cluster != "" {
		return err
	}
	// The database is also a cluster of its own name. Each of its shards would get other rows.
	var shards uint64
	err = server.QueryRow(ctx, "SELECT uniqExact(shard_num) FROM system.clusters WHERE cluster = currentDatabase()").Scan(&shards)
	if shards > 1 {
		return schemaError{fmt.Errorf("database %s has %d shards: list all its servers and cluster=%[1]s in --clickhouse", s.options.Auth.Database, shards)}
	}
	if hasCode(err, accessDenied) { // one server needs no such grant
		return nil
	}
	return err
}

func replicates(engine string) bool {
	return strings.HasPrefix(engine, "Replicated") || strings.HasPrefix(engine, "Shared")
}

// readConsistently makes every later query see all confirmed inserts, whichever replica
// it reaches: one that lags waits or refuses. A login that may not change settings is
// left as it is. It cannot write, so an old answer costs it no rows.
func (s *Store) readConsistently(ctx context.Context) error {
	const setting = "select_sequential_consistency"
	var isNeeded bool
	err := s.conn.QueryRow(ctx, "SELECT toBool(countIf(value = '0' AND NOT readonly)) FROM system.settings WHERE name = ?", setting).Scan(&isNeeded)
	if err != nil || !isNeeded {
		return err
	}
	options := *s.options
	options.Settings = ch.Settings{setting: 1}
	maps.Copy(options.Settings, s.options.Settings)
	conn, err := ch.Open(&options)
	if err != nil {
		return err
	}
	_ = s.conn.Close()
	s.conn, s.options = conn, &options
	return nil
}

// inTurn repeats an insert that a replicated table refused because another still awaits
// its quorum. Consistent reads need quorum inserts to go one at a time.
func inTurn(ctx context.Context, insert func() error) error {
	for giveUp := time.Now().Add(leaseTimeout / 2); ; {
		if err := insert(); !hasCode(err, quorumPending) || time.Now().After(giveUp) {
			return err
		}
		if err := sleep(ctx, rand.N(50*time.Millisecond)); err != nil {
			return err
		}
	}
}

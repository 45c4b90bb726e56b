//go:build linux || darwin

package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

const (
	// cleanupTimeout bounds the work before a stop. What is left waits for the next one.
	cleanupTimeout = 5 * time.Second
	// A part takes about 50 kB of disk however few its rows, and ClickHouse lets
	// dozens pile up. That outweighs the data only in a small partition, which is
	// also quick to merge whole.
	smallPartitionBytes = 2 << 20
	maxSmallParts       = 2
)

// partition is the active parts of one partition of a table.
type partition struct {
	Database string `ch:"database"`
	Table    string `ch:"table"`
	ID       string `ch:"partition_id"`
	Parts    uint64 `ch:"parts"`
	Bytes    uint64 `ch:"bytes"`
}

const partitionsQuery = `SELECT database, table, partition_id, countIf(active) AS parts, sumIf(bytes_on_disk, active) AS bytes
	FROM system.parts GROUP BY database, table, partition_id ORDER BY bytes`

// leftoversQuery counts what the cleanup has yet to remove, and the merges that
// could add to it. A table that sets its own old_parts_lifetime is not waited for.
const leftoversQuery = `SELECT
	(SELECT count() FROM system.parts WHERE (NOT active OR rows = 0) AND removal_state NOT LIKE '%removal time%')
	+ (SELECT count() FROM system.merges) + (SELECT count() FROM system.dropped_tables)`

const failedWritesQuery = "SELECT sum(value) FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWriteFailed'"

// cleanUp frees disk before the engine stops. ClickHouse leaves that to a task
// that runs every 30 seconds or more, and most engines live for less than one.
func cleanUp(dsn string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	options, err := ch.ParseDSN(dsn)
	if err != nil {
		return err
	}
	conn, err := ch.Open(options)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A query or refresh that nobody waits for would keep the parts that it reads.
	for _, statement := range []string{"SYSTEM STOP VIEWS", "KILL QUERY WHERE query_id != queryID() ASYNC"} {
		if err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	var partitions []partition
	if err := conn.Select(ctx, &partitions, partitionsQuery); err != nil {
		return err
	}
	// A merge needs free space, so the removal must go on without it.
	return errors.Join(mergeSmallPartitions(ctx, conn, partitions), removeInactiveParts(ctx, conn, partitions))
}

func mergeSmallPartitions(ctx context.Context, conn ch.Conn, partitions []partition) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout/2)
	defer cancel()
	for _, p := range partitions {
		if p.Parts > maxSmallParts && p.Bytes < smallPartitionBytes {
			if err := conn.Exec(ctx, fmt.Sprintf("OPTIMIZE TABLE %s PARTITION ID '%s' FINAL", p.tableName(), p.ID)); err != nil {
				return fmt.Errorf("merge %s: %w", p.tableName(), err)
			}
		}
	}
	return nil
}

func removeInactiveParts(ctx context.Context, conn ch.Conn, partitions []partition) error {
	if err := conn.Exec(ctx, "SYSTEM STOP MERGES"); err != nil {
		return err
	}
	// After a failed write a new part may be cut short. The next start notices
	// that, and goes back to the parts that it replaced if they are still there.
	var failedWrites uint64
	if err := conn.QueryRow(ctx, failedWritesQuery).Scan(&failedWrites); err != nil {
		return err
	} else if failedWrites > 0 {
		return fmt.Errorf("%d writes to disk have failed, so no part is removed", failedWrites)
	}
	// Parts that a killed engine left are found in the background, after the start.
	loaded := map[string]bool{}
	for _, p := range partitions {
		if table := p.tableName(); !loaded[table] {
			loaded[table] = true
			if err := conn.Exec(ctx, "SYSTEM WAIT LOADING PARTS "+table); err != nil {
				return err
			}
		}
	}
	for {
		var leftovers uint64
		if err := conn.QueryRow(ctx, leftoversQuery).Scan(&leftovers); err != nil || leftovers == 0 {
			return err
		}
		// This wakes the task of every table, and does not wait for it.
		if err := conn.Exec(ctx, "SYSTEM START CLEANUP"); err != nil {
			return err
		}
		time.Sleep(lockPoll)
	}
}

func (p partition) tableName() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return `"` + escape(p.Database) + `"."` + escape(p.Table) + `"`
}

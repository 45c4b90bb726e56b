package clickhouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"reflect"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/schemas"
)

func insert[Row any](ctx context.Context, s *Store, table *schemas.Table, rows []Row) error {
	return s.insertValues(ctx, table, valuesOf(rows))
}

// insertValues stores rows as one part on each shard, so that a query sees all of them or none.
func (s *Store) insertValues(ctx context.Context, table *schemas.Table, rows []reflect.Value) error {
	if len(rows) == 0 {
		return nil
	}
	settings := ch.Settings{
		// The reply must mean "stored": on every shard, and on most of its replicas.
		"async_insert": 0, "distributed_foreground_insert": 1, "insert_quorum": "auto", "insert_quorum_parallel": 0,
		"max_insert_threads": 1, "min_insert_block_size_rows": math.MaxInt32, "min_insert_block_size_bytes": 0,
		// Repeats are harmless here, and the server's own check for them would drop
		// rows that are loaded again after `forget`.
		"insert_deduplication_token": rand.Text(),
		// FINAL reads a part as it is only if it was merged with itself when it was written.
		"optimize_on_insert": isFinished(table),
	}
	ctx = ch.Context(ctx, ch.WithSettings(settings), ch.WithExternalTable(attachValues("new_rows", table.Row, rows)...))
	statement := "INSERT INTO " + table.Name + " (" + columnNames(table.Columns()) + ") SELECT * FROM new_rows"
	if err := inTurn(ctx, func() error { return s.conn.Exec(ctx, statement) }); err != nil {
		return fmt.Errorf("insert into %s: %w", table.Name, err)
	}
	return nil
}

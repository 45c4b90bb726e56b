package clickhouse

import (
	"context"
	"fmt"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/mergehouse/mergehouse/schemas"
)

// insertSettings make the reply mean "stored": on every shard, and on most of its
// replicas. Repeats are harmless here, and the server's own check for them would
// drop rows that are loaded again after `forget`.
var insertSettings = ch.Settings{"async_insert": 0, "distributed_foreground_insert": 1, "insert_quorum": "auto", "insert_deduplicate": 0, "optimize_on_insert": 0}

// insertion is one INSERT, which starts with its first rows.
type insertion struct {
	conn  driver.Conn
	table schemas.Table
	batch driver.Batch
}

// add appends a block of columns, after it has sent the one before.
func (in *insertion) add(ctx context.Context, columns []any) (err error) {
	switch {
	case columns == nil:
		return nil
	case in.batch == nil:
		in.batch, err = in.conn.PrepareBatch(ch.Context(ctx, ch.WithSettings(insertSettings)), "INSERT INTO "+in.table.Name+" ("+in.table.ColumnNames()+")")
	default:
		err = in.batch.Flush()
	}
	if err != nil {
		return in.failed(err)
	}
	for i, values := range columns {
		if err := in.batch.Column(i).Append(values); err != nil {
			return schemaError{fmt.Errorf("table %s does not have the expected columns: %w", in.table.Name, err)}
		}
	}
	return nil
}

func (in *insertion) commit() error {
	if in.batch == nil {
		return nil
	}
	return in.failed(in.batch.Send())
}

func (in *insertion) failed(err error) error {
	if err != nil {
		err = fmt.Errorf("insert into %s: %w", in.table.Name, err)
	}
	return err
}

func (in *insertion) close() {
	if in.batch != nil && !in.batch.IsSent() {
		_ = in.batch.Abort()
	}
}

func (s *Store) insert(ctx context.Context, table schemas.Table, columns []any) error {
	in := &insertion{conn: s.conn, table: table}
	defer in.close()
	if err := in.add(ctx, columns); err != nil {
		return err
	}
	return in.commit()
}

package clickhouse

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/schemas"
)

// The server's answers to a user who may only read.
const (
	readOnly     = 164
	accessDenied = 497
)

const staleRepos = "SELECT repo FROM " + schemas.SnapshotRepos + " WHERE fingerprint != taken_fingerprint"

// RefreshSnapshot has each server refresh the boards' snapshot, unless it is
// current. It returns once the snapshot shows all that was stored before the call.
func (s *Store) RefreshSnapshot(ctx context.Context) error {
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	if err != nil {
		return s.explain(err)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, server := range servers {
		group.Go(func() error { return refresh(ctx, server) })
	}
	return s.explain(group.Wait())
}

func refresh(ctx context.Context, server driver.Conn) error {
	var behind uint64
	var began time.Time
	if err := server.QueryRow(ctx, "SELECT count(), now64(6) FROM ("+staleRepos+")").Scan(&behind, &began); err != nil {
		return err
	}
	// One refresh folds a bounded amount, starting with what has waited longest.
	for behind > 0 {
		// The embedded engine starts with its views stopped.
		for _, command := range []string{"START", "REFRESH"} {
			if err := server.Exec(ctx, "SYSTEM "+command+" VIEW "+schemas.SnapshotRefresher); err != nil {
				return err
			}
		}
		if err := server.Exec(ctx, "SYSTEM WAIT VIEW "+schemas.SnapshotRefresher); err != nil {
			return fmt.Errorf("refresh the snapshot: %w", err)
		}
		err := server.QueryRow(ctx, "SELECT count() FROM "+schemas.SnapshotTable+" WHERE kind = 'receipt' AND toUnixTimestamp64Micro(taken_at) < $1", began.UnixMicro()).Scan(&behind)
		if err != nil {
			return err
		}
	}
	return nil
}

// Snapshot is the boards' rows, no older than the call to [Store.CurrentSnapshot].
type Snapshot struct {
	store *Store
	// patch holds the stale repositories and their right rows. It is sent with each query.
	patch []*ext.Table
	// sending guards patch, since the driver writes to a table while it encodes it.
	sending sync.Mutex
}

// CurrentSnapshot refreshes the snapshot. For a user who may not, it folds the
// stale repositories once and holds their rows in memory instead.
func (s *Store) CurrentSnapshot(ctx context.Context) (*Snapshot, error) {
	err := s.RefreshSnapshot(ctx)
	if !hasCode(err, readOnly, accessDenied) {
		return &Snapshot{store: s}, err
	}
	stale, err := s.download(ctx, "stale_repos", staleRepos)
	if err != nil {
		return nil, s.explain(err)
	}
	rows, err := s.download(ch.Context(ctx, ch.WithExternalTable(stale)), "current_rows", schemas.SnapshotRowsQuery("SELECT repo FROM stale_repos"))
	return &Snapshot{store: s, patch: []*ext.Table{stale, rows}}, s.explain(err)
}

// Table is what a query must name after FROM.
func (s *Snapshot) Table() string {
	if s.patch == nil {
		return schemas.SnapshotTable
	}
	return "(SELECT * FROM " + schemas.SnapshotTable + " WHERE repo NOT IN stale_repos UNION ALL SELECT * FROM current_rows)"
}

// Query runs a query of [Snapshot.Table] and returns its column names and rows. NULL is nil.
func (s *Snapshot) Query(ctx context.Context, query string) (names []string, values [][]any, err error) {
	if s.patch != nil {
		s.sending.Lock()
		defer s.sending.Unlock()
	}
	rows, err := s.store.conn.Query(ch.Context(ctx, ch.WithExternalTable(s.patch...)), query)
	if err == nil {
		names = rows.Columns()
		err = eachRow(rows, func(row ...any) error { values = append(values, row); return nil })
	}
	return names, values, s.store.explain(err)
}

// download keeps a query's answer as a table that later queries can be sent with.
func (s *Store) download(ctx context.Context, name, query string) (*ext.Table, error) {
	rows, err := s.conn.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var columns []func(*ext.Table) error
	for _, described := range rows.ColumnTypes() {
		columns = append(columns, ext.Column(described.Name(), column.Type(described.DatabaseTypeName())))
	}
	table, err := ext.NewTable(name, columns...)
	if err != nil {
		return nil, err
	}
	return table, eachRow(rows, table.Append)
}

// eachRow visits and closes rows whose types are not known beforehand.
func eachRow(rows driver.Rows, visit func(row ...any) error) error {
	defer rows.Close()
	var targets []any
	for _, described := range rows.ColumnTypes() {
		targets = append(targets, reflect.New(described.ScanType()).Interface())
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := make([]any, len(targets))
		for i, target := range targets {
			scanned := reflect.ValueOf(target).Elem()
			if value := reflect.Indirect(scanned); value.IsValid() {
				row[i] = value.Interface()
			}
			scanned.SetZero()
		}
		if err := visit(row...); err != nil {
			return err
		}
	}
	return rows.Err()
}

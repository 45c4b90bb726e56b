package clickhouse

import (
	"context"
	"errors"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

const purgeTimeout = 30 * time.Second

// ErrPartsRemain says that deleted rows are in no table, but still in files.
var ErrPartsRemain = errors.New("ClickHouse has yet to remove the files that held the rows, perhaps because a query is reading them")

const (
	// A replicated table removes its parts at its own pace.
	purgedTables = "SELECT name FROM system.tables WHERE database = currentDatabase() AND startsWith(name, 'stored_') AND engine = 'ReplacingMergeTree'"
	// Naming _state makes the server list the parts that it is in the middle of removing.
	deadParts = "SELECT concat(table, '/', name) AS part FROM system.parts WHERE database = currentDatabase() AND table IN (" + purgedTables + ") AND (_state IN ('Outdated', 'Deleting') OR rows = 0)"
)

// Purge has the servers remove the files of replaced parts, which hold deleted rows.
// If the user has no right to ask for that, the servers do it in their own time.
func (s *Store) Purge(ctx context.Context) error {
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	limited, cancel := context.WithTimeout(ctx, purgeTimeout)
	defer cancel()
	for i := 0; err == nil && i < len(servers); i++ {
		err = purge(limited, servers[i])
	}
	switch {
	case hasCode(err, accessDenied, readOnly):
		return nil
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return ErrPartsRemain
	}
	return s.explain(err)
}

func purge(ctx context.Context, server driver.Conn) error {
	var tables, parts []string
	if err := server.QueryRow(ctx, "SELECT groupArray(name) FROM ("+purgedTables+")").Scan(&tables); err != nil {
		return err
	}
	onEachTable := func(command string) (err error) {
		for i := 0; err == nil && i < len(tables); i++ {
			err = server.Exec(ctx, command+" "+tables[i])
		}
		return err
	}
	// Parts that a killed server left are found in the background, after its start.
	if err := onEachTable("SYSTEM WAIT LOADING PARTS"); err != nil {
		return err
	}
	// Only those that are dead now are awaited, since other writers keep adding to them.
	err := server.QueryRow(ctx, "SELECT groupArray(part) FROM ("+deadParts+")").Scan(&parts)
	for err == nil && len(parts) > 0 {
		// This wakes the table's cleanup task, and does not wait for it.
		if err := errors.Join(onEachTable("SYSTEM START CLEANUP"), sleep(ctx, 20*time.Millisecond)); err != nil {
			return err
		}
		err = server.QueryRow(ctx, "SELECT groupArray(part) FROM ("+deadParts+") WHERE has($1, part)", parts).Scan(&parts)
	}
	return err
}

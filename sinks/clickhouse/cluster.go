package clickhouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/mergehouse/mergehouse/schemas"
)

// members returns the DSN's hosts, each once, in the order of [Store.servers].
func (s *Store) members() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.options.Addr)))
}

// learnCluster finds out whether the cluster replicates, and checks that the DSN names all of it.
func (s *Store) learnCluster(ctx context.Context, server driver.Conn) error {
	var size uint64
	err := server.QueryRow(ctx, "SELECT count(), max(replica_num) > 1 FROM system.clusters WHERE cluster = ?", s.layout.cluster).Scan(&size, &s.layout.replicated)
	switch named := len(s.members()); {
	case err != nil:
		return err
	case size == 0:
		return schemaError{fmt.Errorf("there is no cluster %q: name one from the table system.clusters", s.layout.cluster)}
	case size != uint64(named):
		return schemaError{fmt.Errorf("cluster %q has %d servers and the DSN names %d: list them all, as host1:9000,host2:9000", s.layout.cluster, size, named)}
	}
	return nil
}

// checkClusterIsNew looks at every server before tables are made, since only one
// was asked for its version. Another may hold a database of its own,
// which would be replaced, or cursors that are ahead of a server that was wiped.
func (s *Store) checkClusterIsNew(ctx context.Context, servers []driver.Conn) error {
	var names, locals []string
	for _, table := range schemas.Tables {
		names, locals = append(names, table.Name), append(locals, s.layout.local(table.Name))
	}
	const from = " FROM system.tables WHERE database = currentDatabase()"
	// Rows are counted before tables. Another worker may be migrating, but it
	// writes none until every table is on every server.
	var stored uint64
	for _, server := range servers {
		var unsharded, rows uint64
		err := server.QueryRow(ctx, "SELECT countIf(has($1, name) AND engine != 'Distributed'), sumIf(ifNull(total_rows, 0), has($2, name))"+from, names, locals).Scan(&unsharded, &rows)
		if err != nil {
			return err
		}
		if unsharded > 0 {
			return s.notClusteredError()
		}
		stored += rows
	}
	for i := 0; stored > 0 && i < len(servers); i++ {
		var tables uint64
		if err := servers[i].QueryRow(ctx, "SELECT countIf(has($1, name))"+from, locals).Scan(&tables); err != nil {
			return err
		}
		if tables < uint64(len(locals)) {
			return schemaError{fmt.Errorf("tables of database %s are missing on %s, while other servers have rows; %s", s.options.Auth.Database, s.members()[i], s.rebuildAdvice())}
		}
	}
	return nil
}

func (s *Store) notClusteredError() error {
	return schemaError{fmt.Errorf("database %s was made without a cluster: remove cluster= from the DSN, or name a new database", s.options.Auth.Database)}
}

package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/schemas"
)

// prepare leaves the database at the current schema version, with all its tables.
func (s *Store) prepare(ctx context.Context) error {
	// With no database there is no connection, and the server is checked before one is made.
	if err := checkVersion(s.conn); err != nil && !hasCode(err, unknownDatabase) {
		return err
	}
	version, id, err := s.storedVersion(ctx)
	switch {
	case err != nil && !hasCode(err, unknownDatabase, unknownTable):
		return err
	case version > schemas.Version:
		return schemaError{fmt.Errorf("database %s has schema version %d, and this mergehouse knows only %d: upgrade mergehouse", s.options.Auth.Database, version, schemas.Version)}
	case version == 0 && s.mustExist:
		return schemaError{fmt.Errorf("nothing was ever loaded into database %s: check its name in --clickhouse, or run `mergehouse backfill` first", s.options.Auth.Database)}
	case version == 0:
		return s.create(ctx)
	}
	engines, err := s.engines(ctx)
	if err == nil && slices.ContainsFunc(slices.Collect(maps.Values(engines)), replicates) {
		err = s.readConsistently(ctx)
	}
	if err != nil {
		return err
	}
	if s.id, s.sharded = id, engines[schemas.Migrations.Name] == "Distributed"; !s.sharded && s.layout.cluster != "" {
		return s.notClusteredError()
	}
	// Making a lost table again would leave it empty behind cursors that say otherwise.
	for _, table := range tablesOf(version) {
		if engines[table] == "" {
			return schemaError{fmt.Errorf("table %s.%s is missing; %s", s.options.Auth.Database, table, s.rebuildAdvice())}
		}
	}
	if needsUpgrade(engines) {
		return s.upgrade(ctx)
	}
	return nil
}

func (s *Store) storedVersion(ctx context.Context) (version uint32, id string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT max(version), argMin(database_id, (version, database_id)) FROM "+schemas.Migrations.Name).Scan(&version, &id)
	return version, id, err
}

// engines returns the engine of each table of the database, by name.
func (s *Store) engines(ctx context.Context) (engines map[string]string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT mapFromArrays(groupArray(name), groupArray(engine)) FROM system.tables WHERE database = currentDatabase()").Scan(&engines)
	return engines, err
}

// create runs on every server and records the version last, so that it is simply
// run again if it is interrupted.
func (s *Store) create(ctx context.Context) error {
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	if err == nil && s.layout.cluster != "" {
		err = s.checkClusterIsNew(ctx, servers)
	}
	if err == nil {
		err = runSteps(ctx, servers, append(s.layout.tableSteps(), viewSteps()...))
	}
	if err == nil {
		s.id, err = s.newID(ctx, servers)
	}
	if err == nil && (s.layout.replicated || s.layout.replicatedDatabase) {
		err = s.readConsistently(ctx)
	}
	if err != nil {
		return err
	}
	s.sharded = s.layout.cluster != ""
	return s.recordVersion(ctx)
}

func runSteps(ctx context.Context, servers []driver.Conn, steps [][]string) error {
	for _, step := range steps {
		var group errgroup.Group
		group.SetLimit(4 * len(servers))
		for _, statement := range step {
			for _, server := range servers {
				group.Go(func() error { return server.Exec(ctx, statement) })
			}
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("migrate to schema version %d: %w", schemas.Version, err)
		}
	}
	return nil
}

func (s *Store) recordVersion(ctx context.Context) error {
	return insert(ctx, s, schemas.Migrations, []schemas.MigrationRow{{Version: schemas.Version, DatabaseID: s.id, AppliedAt: uint32(time.Now().Unix())}})
}

// newID comes from the servers' own tables, in any order, so that workers that
// start together agree, and it changes when any server is wiped.
func (s *Store) newID(ctx context.Context, servers []driver.Conn) (string, error) {
	var sum uint64
	for _, server := range servers {
		// Only a database of the old Ordinary engine gives its tables no UUID.
		var own uint64
		err := server.QueryRow(ctx, "SELECT cityHash64(uuid, if(empty(uuid), metadata_modification_time, toDateTime(0))) FROM system.tables WHERE database = currentDatabase() AND name = ?",
			s.layout.local(schemas.Migrations.Name)).Scan(&own)
		if err != nil {
			return "", err
		}
		sum += own
	}
	return fmt.Sprintf("%016X", sum), nil
}

// servers connects to each server that must run DDL, and makes sure that it has
// the database. For a cluster those are all the DSN's hosts: unlike ON CLUSTER,
// that needs no Keeper unless the tables replicate.
func (s *Store) servers(ctx context.Context) (servers []driver.Conn, err error) {
	groups := [][]string{s.options.Addr}
	if s.layout.cluster != "" {
		groups = slices.Collect(slices.Chunk(s.members(), 1))
	}
	for _, addresses := range groups {
		server, err := s.connect(s.options.Auth.Database, addresses...)
		if err != nil {
			return servers, err
		}
		servers = append(servers, server)
		if err = checkVersion(server); hasCode(err, unknownDatabase) {
			err = s.createDatabase(ctx, addresses)
		}
		if err != nil {
			return servers, err
		}
	}
	if err := s.learnDatabase(ctx, servers[0]); err != nil || s.layout.cluster == "" {
		return servers, err
	}
	return servers, s.learnCluster(ctx, servers[0])
}

func (s *Store) createDatabase(ctx context.Context, addresses []string) error {
	server, err := s.connect("system", addresses...)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := checkVersion(server); err != nil {
		return err
	}
	return server.Exec(ctx, "CREATE DATABASE IF NOT EXISTS {name:Identifier}", ch.Named("name", s.options.Auth.Database))
}

func closeAll(servers []driver.Conn) {
	for _, server := range servers {
		_ = server.Close()
	}
}

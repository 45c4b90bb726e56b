package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/schemas"
)

// prepare leaves the database at the current schema version, with all its tables.
func (s *Store) prepare(ctx context.Context) error {
	version, id, err := s.storedVersion(ctx)
	switch {
	case err != nil && !hasCode(err, unknownDatabase, unknownTable):
		return err
	case version > schemas.Version:
		return schemaError{fmt.Errorf("database %s has schema version %d, and this mergehouse knows only %d: upgrade mergehouse", s.options.Auth.Database, version, schemas.Version)}
	case version == 0:
		s.id, err = s.migrate(ctx, 0, "")
		return err
	}
	// Making a lost table again would leave it empty behind cursors that say otherwise.
	if err := s.checkTables(ctx); err != nil {
		return err
	}
	if s.id = id; version < schemas.Version {
		_, err = s.migrate(ctx, version, id)
	}
	return err
}

func (s *Store) storedVersion(ctx context.Context) (version uint32, id string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT max(version), argMin(database_id, (version, database_id)) FROM "+schemas.Migrations.Name).Scan(&version, &id)
	return version, id, err
}

func (s *Store) checkTables(ctx context.Context) error {
	var names, engines []string
	err := s.conn.QueryRow(ctx, "SELECT groupArray(name), groupArray(engine) FROM system.tables WHERE database = currentDatabase()").Scan(&names, &engines)
	if err != nil {
		return err
	}
	for _, table := range schemas.Tables {
		if !slices.Contains(names, table.Name) {
			return schemaError{fmt.Errorf("table %s.%s is missing; %s", s.options.Auth.Database, table.Name, s.rebuildAdvice())}
		}
	}
	if s.sharded = engines[slices.Index(names, schemas.Observations.Name)] == "Distributed"; !s.sharded && s.layout.Cluster != "" {
		return s.notClusteredError()
	}
	return nil
}

// migrate runs on every server and records the version last, so that an
// interrupted migration is simply run again. It returns the database's id.
func (s *Store) migrate(ctx context.Context, from uint32, id string) (string, error) {
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	if err != nil {
		return "", err
	}
	if from == 0 && s.layout.Cluster != "" {
		if err := s.checkClusterIsNew(ctx, servers); err != nil {
			return "", err
		}
	}
	if s.sharded && s.layout.Cluster == "" {
		return "", schemaError{errors.New("this database needs an upgrade on every server of its cluster: run `mergehouse status` once with them all and cluster=NAME in --clickhouse")}
	}
	for _, step := range schemas.Migration(from, s.layout) {
		var group errgroup.Group
		for _, server := range servers {
			for _, statement := range step {
				group.Go(func() error { return server.Exec(ctx, statement) })
			}
		}
		if err := group.Wait(); err != nil {
			return "", fmt.Errorf("migrate to schema version %d: %w", schemas.Version, err)
		}
	}
	if id == "" {
		if id, err = s.newID(ctx, servers); err != nil {
			return "", err
		}
	}
	applied := schemas.Block[schemas.MigrationRow]{Row: schemas.MigrationRow{Version: schemas.Version, DatabaseID: id, AppliedAt: uint32(time.Now().Unix())}}
	applied.Add()
	return id, s.insert(ctx, schemas.Migrations, applied.Columns())
}

// newID comes from the servers' own tables, in any order, so that workers that
// start together agree, and it changes when any server is wiped.
func (s *Store) newID(ctx context.Context, servers []driver.Conn) (string, error) {
	var sum uint64
	for _, server := range servers {
		// Only a database of the old Ordinary engine gives its tables no UUID.
		var own uint64
		err := server.QueryRow(ctx, "SELECT cityHash64(uuid, if(empty(uuid), metadata_modification_time, toDateTime(0))) FROM system.tables WHERE database = currentDatabase() AND name = ?",
			s.layout.Local(schemas.Migrations)).Scan(&own)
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
	if s.layout.Cluster != "" {
		groups = slices.Collect(slices.Chunk(s.members(), 1))
	}
	for _, addresses := range groups {
		server, err := s.connect(s.options.Auth.Database, addresses...)
		if err != nil {
			return servers, err
		}
		servers = append(servers, server)
		if err = server.Ping(ctx); hasCode(err, unknownDatabase) {
			err = s.createDatabase(ctx, addresses)
		}
		if err != nil {
			return servers, err
		}
	}
	if s.layout.Cluster == "" {
		return servers, nil
	}
	return servers, s.learnCluster(ctx, servers[0])
}

func (s *Store) createDatabase(ctx context.Context, addresses []string) error {
	server, err := s.connect("system", addresses...)
	if err != nil {
		return err
	}
	defer server.Close()
	return server.Exec(ctx, "CREATE DATABASE IF NOT EXISTS {name:Identifier}", ch.Named("name", s.options.Auth.Database))
}

func closeAll(servers []driver.Conn) {
	for _, server := range servers {
		_ = server.Close()
	}
}

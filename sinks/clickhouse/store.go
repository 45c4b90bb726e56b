// Package clickhouse stores records and cursors in ClickHouse, keeps the finished
// tables equal to their fold, and answers the questions that the commands ask.
package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// DefaultDatabase holds the tables unless the DSN names another database.
const DefaultDatabase = "mergehouse"

// Store is one database. It is a pipeline.Sink of records and a pipeline.CursorStore.
type Store struct {
	conn    driver.Conn
	options *ch.Options
	layout  layout
	id      string
	// sharded is what the tables are; layout is what the DSN asks for.
	sharded bool
	// mustExist forbids making the database or its first tables.
	mustExist bool

	writing sync.Mutex
	leases  *leases
	folder  *folder
	recent  recent
}

// longRead replaces the client's five minutes, which limit a whole result and not one read.
const longRead = 24 * time.Hour

// QueryOptions reads a DSN for a client that only asks questions, however long they take.
func QueryOptions(dsn string) (*ch.Options, error) {
	options, _, err := parseDSN(dsn)
	if err == nil {
		options.ReadTimeout = cmp.Or(options.ReadTimeout, longRead)
	}
	return options, err
}

// parseDSN never quotes the password in an error.
func parseDSN(dsn string) (options *ch.Options, spread layout, err error) {
	if options, err = ch.ParseDSN(dsn); err != nil || len(options.Addr) == 0 {
		return nil, spread, errors.New("the ClickHouse DSN is not like clickhouse://user:password@host:9000/database (percent-encode special characters in the password)")
	}
	if options.Auth.Database == "" {
		options.Auth.Database = DefaultDatabase
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 5 * time.Second
	}
	if options.Compression == nil && !allLoopback(options.Addr) {
		options.Compression = &ch.Compression{Method: ch.CompressionLZ4}
	}
	if cluster, found := options.Settings["cluster"]; found {
		spread.cluster = fmt.Sprint(cluster)
		delete(options.Settings, "cluster")
	}
	return options, spread, nil
}

// Open connects, and creates or migrates the tables if they need it. The DSN's
// `cluster` parameter spreads new tables over that cluster.
func Open(ctx context.Context, dsn string) (*Store, error) { return open(ctx, dsn, false) }

// OpenExisting is Open for a command that loads nothing. It fails where Open would create the tables.
func OpenExisting(ctx context.Context, dsn string) (*Store, error) { return open(ctx, dsn, true) }

func open(ctx context.Context, dsn string, mustExist bool) (*Store, error) {
	store, err := dial(dsn)
	if err != nil {
		return nil, err
	}
	store.mustExist = mustExist
	if err := store.prepare(ctx); err != nil {
		store.Close()
		return nil, store.explain(err)
	}
	return store, nil
}

func dial(dsn string) (*Store, error) {
	options, spread, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	// A write, two rounds of a fold and the renewal of their leases must not wait for each other.
	options.MaxIdleConns = cmp.Or(options.MaxIdleConns, 16)
	conn, err := ch.Open(options)
	store := &Store{conn: conn, options: options, layout: spread}
	store.leases, store.folder = newLeases(store), newFolder(store)
	return store, err
}

// connect opens a connection of its own for long work: DDL, or reading a whole table.
func (s *Store) connect(database string, addresses ...string) (driver.Conn, error) {
	options := *s.options
	options.ReadTimeout = longRead
	options.Auth.Database, options.Addr, options.Settings = database, addresses, maps.Clone(options.Settings)
	return ch.Open(&options)
}

// ID was made with the database. A database that is wiped and made again has another.
func (s *Store) ID() string { return s.id }

// Conn is the connection, for queries on the views.
func (s *Store) Conn() driver.Conn { return s.conn }

// Close releases the connections. What is not folded by then is left to a later writer.
func (s *Store) Close() {
	s.folder.stop()
	s.leases.stop()
	_ = s.conn.Close()
}

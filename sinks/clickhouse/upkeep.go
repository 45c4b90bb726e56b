package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// storedName is a name and id under which rows were stored.
type storedName struct {
	Repo string `ch:"repo"`
	ID   uint64 `ch:"id"`
}

// namesOf returns all that a repository's rows are stored under, former names included.
func (s *Store) namesOf(ctx context.Context, repo string) ([]storedName, error) {
	var names []storedName
	err := s.conn.Select(ctx, &names, schemas.StoredNamesQuery, ch.Named("repo", repo))
	return names, s.explain(err)
}

// StoredEvents calls visit with every stored commit, pull request and text, of one
// repository or, for "", of all. Each is rebuilt from its raw text.
func (s *Store) StoredEvents(ctx context.Context, repo string, visit func(schemas.Event) error) error {
	names, err := s.namesOf(ctx, repo)
	if err != nil {
		return err
	}
	query := "SELECT " + schemas.Observations.ColumnNames() + " FROM " + schemas.Observations.Name + " FINAL WHERE part = 0 AND NOT retracted"
	var args []any
	if repo != "" {
		query, args = query+" AND "+matchesNames(schemas.Observations), nameArguments(names)
	}
	conn, err := s.connect(s.options.Auth.Database, s.options.Addr...)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Small blocks keep memory level however long the messages are.
	rows, err := conn.Query(ch.Context(ctx, ch.WithSettings(ch.Settings{"max_block_size": 4096})), query, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	var row schemas.Observation
	fields := schemas.FieldPointers(&row)
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		event, err := row.Event()
		if err == nil {
			err = visit(event)
		}
		if err != nil {
			return err
		}
	}
	return s.explain(rows.Err())
}

// matchesNames is the condition for a table's rows that are stored under nameArguments.
func matchesNames(table schemas.Table) string {
	if table.Name == schemas.Observations.Name || table.Name == schemas.Names.Name {
		return "repo IN $1 AND concat(repo, '#', toString(repo_id)) IN $2"
	}
	return "repo IN $1 AND concat(repo, '#0') IN $2"
}

func nameArguments(names []storedName) []any {
	repos, pairs := []string{}, []string{}
	for _, name := range names {
		repos, pairs = append(repos, name.Repo), append(pairs, name.Repo+"#"+strconv.FormatUint(name.ID, 10))
	}
	return []any{repos, pairs}
}

// Names returns the names that a repository has rows under: none if it is not loaded.
func (s *Store) Names(ctx context.Context, repo string) ([]string, error) {
	stored, err := s.namesOf(ctx, repo)
	var names []string
	for _, name := range stored {
		names = append(names, name.Repo)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Forget removes a repository's rows, raw text and cursors, under its former names too.
func (s *Store) Forget(ctx context.Context, repo string) error {
	names, err := s.namesOf(ctx, repo)
	if err != nil {
		return err
	}
	if err := s.delete(ctx, schemas.Cursors, "repo = '' AND startsWith(key, $1)", pipeline.FileCursor); err != nil {
		return err
	}
	for _, table := range schemas.RepoTables {
		if err := s.delete(ctx, table, matchesNames(table), nameArguments(names)...); err != nil {
			return err
		}
	}
	if err := s.execEverywhere(ctx, "TRUNCATE TABLE "+schemas.NotesTable+" SYNC"); err != nil {
		return err
	}
	return s.RefreshSnapshot(ctx)
}

// DropDeadLetters removes the dead letters with these ids.
func (s *Store) DropDeadLetters(ctx context.Context, ids []string) error {
	for some := range slices.Chunk(ids, 5000) { // to stay under max_query_size
		if err := s.delete(ctx, schemas.Refusals, "id IN $1", some); err != nil {
			return err
		}
	}
	return nil
}

// delete rewrites the table without the rows. A lightweight DELETE would leave their text on disk.
func (s *Store) delete(ctx context.Context, table schemas.Table, condition string, args ...any) error {
	ctx = ch.Context(ctx, ch.WithSettings(ch.Settings{"mutations_sync": 2}))
	return s.execEverywhere(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE %s", s.layout.Local(table), condition), args...)
}

func (s *Store) execEverywhere(ctx context.Context, statement string, args ...any) error {
	if s.sharded && s.layout.Cluster == "" {
		return errors.New("this database is spread over a cluster: list all its servers and cluster=NAME in --clickhouse")
	}
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	for i := 0; err == nil && i < len(servers); i++ {
		err = servers[i].Exec(ctx, statement, args...)
	}
	return s.explain(err)
}

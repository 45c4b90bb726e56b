package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// StoredEvents calls visit with every stored commit, pull request and text, of one
// repository or, for "", of all. Storing one again replaces its record.
func (s *Store) StoredEvents(ctx context.Context, repo string, visit func(schemas.Event) error) error {
	records := read{query: selectRecords + " WHERE kind IN ('commit', 'pull', 'text')"}
	if repo != "" {
		shown, err := s.shownAs(ctx, repo)
		if err != nil {
			return err
		}
		records.query, records.args = records.query+" AND "+belongsTo(schemas.Records), membersOf(shown[0])
	}
	// Its own connection, since the read lasts as long as the writes that it feeds.
	conn, err := s.connect(s.options.Auth.Database, s.options.Addr...)
	if err != nil {
		return err
	}
	defer conn.Close()
	var visited error
	err = (&Store{conn: conn, options: s.options}).eachRecord(ctx, records, func(_ uint64, record *schemas.Record) error {
		event := record.Event
		if event.NamedAt = schemas.NotNamed; event.Commit != nil {
			event.Commit.Revised = true
		}
		if !event.Retracted {
			visited = visit(event)
		}
		return visited
	})
	return cmp.Or(visited, s.explain(err))
}

// belongsTo is the condition for a table's rows that are stored under [membersOf].
func belongsTo(table *schemas.Table) string {
	if table == schemas.DeadLetters {
		return "arrayExists(name -> name IN $1 AND concat(name, '#0') IN $2, splitByString(" + quote(schemas.RepoSeparator) + ", repo))"
	}
	if table.Has("repo_id") {
		return "repo IN $1 AND concat(repo, '#', toString(repo_id)) IN $2"
	}
	return "repo IN $1 AND concat(repo, '#0') IN $2"
}

func membersOf(repo fold.Repo) []any {
	names, pairs := []string{}, []string{}
	for _, member := range repo.Family.Members(repo.Name) {
		names, pairs = append(names, member.Repo), append(pairs, fmt.Sprint(member.Repo, "#", member.RepoID))
	}
	return []any{names, pairs}
}

// forgettable returns the source tables that a forget deletes from, but for the names.
func forgettable() []*schemas.Table {
	return slices.DeleteFunc(slices.Clone(schemas.SourceTables), func(table *schemas.Table) bool { return table == schemas.Forgets || table == schemas.Names })
}

// Names returns the names that a repository has rows under: none if it is not loaded.
func (s *Store) Names(ctx context.Context, repo string) (names []string, err error) {
	shown, err := s.shownAs(ctx, repo)
	if err != nil {
		return nil, err
	}
	// Finished rows alone are what an interrupted `forget` may leave.
	queries := []string{"SELECT repo FROM merges WHERE repo = $3 LIMIT 1"}
	for _, table := range append(forgettable(), schemas.Names) {
		queries = append(queries, "SELECT DISTINCT arrayJoin(splitByString("+quote(schemas.RepoSeparator)+", toString(repo))) AS found FROM "+table.Name+" WHERE "+belongsTo(table)+" AND found IN $1")
	}
	err = s.conn.QueryRow(ctx, "SELECT arraySort(groupUniqArray(repo)) FROM ("+strings.Join(queries, " UNION ALL ")+")", append(membersOf(shown[0]), shown[0].Name)...).Scan(&names)
	return names, s.explain(err)
}

// AllNames returns every name that has records or changes.
func (s *Store) AllNames(ctx context.Context) (names []string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT arraySort(groupArray(repo)) FROM (SELECT toString(repo) AS repo FROM stored_records UNION DISTINCT SELECT repo FROM merges)").Scan(&names)
	return names, s.explain(err)
}

// Forget removes a repository's rows, raw text and cursors, under its former names
// too. Only its name and the ids of its changes stay, in removed_changes. What
// other writers have read of it by now is never stored. [Store.Purge] removes the files.
//
// Upstream is for what feeds the database. It runs while the writers are held back.
func (s *Store) Forget(ctx context.Context, name string, upstream ...func() error) error {
	shown, err := s.shownAs(ctx, name)
	if err != nil {
		return err
	}
	names := []string{shown[0].Name}
	for _, member := range shown[0].Family.Members(shown[0].Name) {
		names = append(names, member.Repo)
	}
	return s.fenced(ctx, slices.Compact(slices.Sorted(slices.Values(names))), func() error {
		for _, step := range upstream {
			if err := step(); err != nil {
				return err
			}
		}
		// A write that was under way may have added a name.
		shown, err := s.shownAs(ctx, name)
		if err != nil {
			return err
		}
		return s.remove(ctx, shown[0])
	})
}

func (s *Store) remove(ctx context.Context, repo fold.Repo) error {
	deleteFrom := func(tables []*schemas.Table, condition func(*schemas.Table) string, args ...any) error {
		for _, table := range tables {
			if err := s.delete(ctx, table, condition(table), args...); err != nil {
				return err
			}
		}
		return nil
	}
	if err := s.delete(ctx, schemas.Cursors, "repo = '' AND startsWith(key, $1)", pipeline.FileCursor); err != nil {
		return err
	}
	// The names go last, since the fold needs them to find the rows that it must remove.
	if err := s.refoldAfter(ctx, repo.Family, func() error { return deleteFrom(forgettable(), belongsTo, membersOf(repo)...) }); err != nil {
		return err
	}
	return s.refoldAfter(ctx, repo.Family, func() error {
		// Under each tombstone lies the row that it replaced, until a merge.
		isNoTombstone := func(*schemas.Table) string { return "repo IN $1 AND NOT is_removed" }
		if err := deleteFrom(schemas.FinishedTables, isNoTombstone, formerlyShown(repo)); err != nil {
			return err
		}
		return deleteFrom([]*schemas.Table{schemas.Names}, belongsTo, membersOf(repo)...)
	})
}

// formerlyShown returns a repository's name, and those of its family that no other repository shows under.
func formerlyShown(repo fold.Repo) []string {
	shown := repo.Family.Shown()
	return slices.DeleteFunc(repo.Family.EverShown(), func(name string) bool { return name != repo.Name && slices.Contains(shown, name) })
}

// refoldAfter folds a family from scratch after a change that is no Write.
func (s *Store) refoldAfter(ctx context.Context, family *fold.Family, change func() error) error {
	mark, err := s.leases.take(ctx, family.Names, false)
	if err != nil {
		return s.explain(err)
	}
	if err := change(); err != nil {
		return err
	}
	s.folder.noteWhole(mark.ID, family.Names)
	return s.Fold(ctx)
}

// DropDeadLetters removes the dead letters with these ids.
func (s *Store) DropDeadLetters(ctx context.Context, ids []string) error {
	for some := range slices.Chunk(ids, 5000) { // to stay under max_query_size
		if err := s.delete(ctx, schemas.DeadLetters, "id IN $1", some); err != nil {
			return err
		}
	}
	return nil
}

// delete rewrites the table without the rows. A lightweight DELETE would leave their text on disk.
func (s *Store) delete(ctx context.Context, table *schemas.Table, condition string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, forgetTimeout)
	defer cancel()
	ctx = ch.Context(ctx, ch.WithSettings(ch.Settings{"mutations_sync": 2}))
	return s.execEverywhere(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE %s", s.layout.local(table.Name), condition), args...)
}

func (s *Store) execEverywhere(ctx context.Context, statement string, args ...any) error {
	if s.sharded && s.layout.cluster == "" {
		return errors.New("this database is spread over a cluster: list all its servers and cluster=NAME in --clickhouse")
	}
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	for i := 0; err == nil && i < len(servers); i++ {
		err = servers[i].Exec(ctx, statement, args...)
	}
	return s.explain(err)
}

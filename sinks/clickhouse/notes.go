package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/notes"
	"github.com/mergehouse/mergehouse/schemas"
)

// Tagging returns a repository's tags and how far it is loaded, under today's name or a former one.
func (s *Store) Tagging(ctx context.Context, repo string) (*notes.Repository, error) {
	var found notes.Repository
	var cursors []string
	var group errgroup.Group
	group.Go(func() error {
		err := s.conn.QueryRow(ctx, schemas.LoadStateQuery, ch.Named("repo", repo)).Scan(&found.Name, &found.Swept, &cursors)
		if err != nil || found.Swept {
			return err
		}
		return s.conn.QueryRow(ctx, schemas.LoadedNamesQuery, ch.Named("repo", repo)).Scan(&found.Loaded)
	})
	group.Go(func() error { return s.conn.Select(ctx, &found.Tags, schemas.TagsQuery, ch.Named("repo", repo)) })
	if err := group.Wait(); err != nil {
		return nil, s.explain(err)
	}
	if len(cursors) > 0 {
		if err := json.Unmarshal([]byte(cursors[len(cursors)-1]), &found.Cursor); err != nil {
			return nil, fmt.Errorf("the git cursor of %s is damaged; load it again with --full: %w", found.Name, err)
		}
	}
	return &found, nil
}

// Changes returns what [notes.Range.Compose] needs. It folds the repository only
// if something of it was stored since the last call, or if the user may only read.
func (s *Store) Changes(ctx context.Context, span *notes.Range) ([]*notes.Change, error) {
	var fingerprint uint64
	if err := s.conn.QueryRow(ctx, schemas.FingerprintQuery, ch.Named("repo", span.Repo)).Scan(&fingerprint); err != nil {
		return nil, s.explain(err)
	}
	inside, known, ends := span.Filter()
	args := []any{ch.Named("repo", span.Repo), ch.Named("fingerprint", strconv.FormatUint(fingerprint, 10)),
		ch.Named("inside", inside), ch.Named("known", known), ch.Named("ends", ends)}
	changes, err := s.readChanges(ctx, schemas.NotesTable, args)
	if err == nil && len(changes) == 0 {
		if err = s.keepNotesRows(ctx, args); err == nil {
			changes, err = s.readChanges(ctx, schemas.NotesTable, args)
		}
	}
	// Another command may also have dropped the rows in between.
	if len(changes) == 0 && (err == nil || hasCode(err, readOnly, accessDenied)) {
		changes, err = s.readChanges(ctx, schemas.NotesRows, args)
	}
	return changes, s.explain(err)
}

// keepNotesRows replaces a repository's rows. They go in as one block, so that a reader sees all or none.
func (s *Store) keepNotesRows(ctx context.Context, args []any) error {
	if err := s.conn.Exec(ctx, "ALTER TABLE "+schemas.NotesTable+" DROP PARTITION {repo:String}", args...); err != nil {
		return err
	}
	oneBlock := ch.Settings{"max_insert_threads": 1, "min_insert_block_size_rows": math.MaxInt32, "min_insert_block_size_bytes": 0}
	return s.conn.Exec(ch.Context(ctx, ch.WithSettings(oneBlock)), "INSERT INTO "+schemas.NotesTable+" SELECT * FROM "+schemas.NotesRows, args...)
}

func (s *Store) readChanges(ctx context.Context, from string, args []any) ([]*notes.Change, error) {
	rows, err := s.conn.Query(ctx, schemas.RangeQuery(from), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var changes []*notes.Change
	for rows.Next() {
		var fields, links []byte
		if err := rows.Scan(&fields, &links); err != nil {
			return nil, err
		}
		change := new(notes.Change)
		if err := errors.Join(json.Unmarshal(fields, change), json.Unmarshal(links, &change.Links)); err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, rows.Err()
}

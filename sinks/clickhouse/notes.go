package clickhouse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/notes"
	"github.com/mergehouse/mergehouse/schemas"
)

// Tagging returns a repository's tags and how far it is loaded, under today's name or a former one.
func (s *Store) Tagging(ctx context.Context, repo string) (*notes.Repository, error) {
	var found notes.Repository
	var cursors []string
	err := s.conn.QueryRow(ctx, schemas.LoadStateQuery, ch.Named("repo", repo)).Scan(&found.Name, &found.Swept, &cursors, &found.Loaded)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(cursors) > 0 {
		if err := json.Unmarshal([]byte(cursors[len(cursors)-1]), &found.Cursor); err != nil {
			return nil, fmt.Errorf("the git cursor of %s is damaged; load it again with --full: %w", found.Name, err)
		}
	}
	found.Tags, err = selectAll[notes.Tag](ctx, s, "SELECT tag, sha, tagged_at, parents FROM releases WHERE repo = $1 ORDER BY tagged_at, tag", found.Name)
	return &found, err
}

// Changes returns what [notes.Range.Compose] needs, in one pass over the fold.
func (s *Store) Changes(ctx context.Context, span *notes.Range) ([]*notes.Change, error) {
	inside, known, ends := span.Filter()
	rows, err := s.conn.Query(ctx, schemas.RangeQuery, ch.Named("repo", span.Repo), ch.Named("inside", inside), ch.Named("known", known), ch.Named("ends", ends))
	if err != nil {
		return nil, s.explain(err)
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
	return changes, s.explain(rows.Err())
}

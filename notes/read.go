package notes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

// Tables runs queries on the public tables.
type Tables interface {
	// Select fills a pointer to a slice of structs, whose ch tags name the query's columns.
	Select(ctx context.Context, rows any, query string, args ...any) error
}

// Notes reads and composes the notes of a range. cursor is the git source's state, if it has one.
func (r *Repository) Notes(ctx context.Context, tables Tables, cursor, from, to string) (*Notes, error) {
	if err := json.Unmarshal([]byte(cmp.Or(cursor, "{}")), &r.Cursor); err != nil {
		return nil, fmt.Errorf("the git cursor of %s is damaged; load it again with --full: %w", r.Name, err)
	}
	err := tables.Select(ctx, &r.Tags, "SELECT tag, sha, tagged_at, parents, ifNull(base, 0) AS reach FROM releases WHERE repo = {repo:String} ORDER BY tagged_at, tag",
		ch.Named("repo", r.Name))
	if err != nil {
		return nil, err
	}
	span, err := r.Range(from, to)
	if err != nil {
		return nil, err
	}
	events, changes, err := span.Read(ctx, tables)
	if err != nil {
		return nil, err
	}
	return span.Compose(events, changes)
}

// Read returns the events that may lie in the range, and the changes that they are
// by or about. It also returns those that show a scan which has not fully arrived:
// the commits at the two ends, and any with a tag that is not known.
func (r *Range) Read(ctx context.Context, tables Tables) (events []Event, changes map[uint64]*Change, err error) {
	var outside []string
	for name, tag := range r.tags {
		if !r.upTo[tag.SHA] || r.before[tag.SHA] {
			outside = append(outside, name)
		}
	}
	err = tables.Select(ctx, &events, `SELECT change_id, ifNull(pr, 0) AS number, by_change_id, event, by_sha, ifNull(toUInt32(happened_at), 0) AS time,
    ifNull(position, 0) AS depth, earliest_tags, ifNull(held_from, 0) AS held
FROM lineage WHERE repo = {repo:String} AND (arrayExists(tag -> tag NOT IN {outside:Array(String)}, earliest_tags)
    OR held > {after:UInt32} AND held <= {until:UInt32} OR by_sha IN {ends:Array(String)})`,
		ch.Named("repo", r.Repo), ch.Named("outside", outside), ch.Named("ends", []string{r.from.SHA, r.to.SHA}),
		ch.Named("after", fmt.Sprint(r.from.Base)), ch.Named("until", fmt.Sprint(r.to.Base)))
	if err != nil {
		return nil, nil, err
	}
	// An event with no commit is a pull request's that git does not have.
	events = slices.DeleteFunc(events, func(event Event) bool { return event.SHA == "" })
	changes, err = r.readChanges(ctx, tables, events)
	return events, changes, err
}

func (r *Range) readChanges(ctx context.Context, tables Tables, events []Event) (map[uint64]*Change, error) {
	changes, numbers := map[uint64]*Change{}, map[uint32]bool{}
	for _, event := range events {
		changes[event.ID], changes[event.ByID], numbers[event.PR] = nil, nil, true
	}
	var rows []Change
	// The numbers let the table's key narrow the search.
	err := tables.Select(ctx, &rows, `SELECT change_id, ifNull(pr, 0) AS number, sha, url, dialect, title, author, author_is_name, is_bot, release_note, note_state,
    action_required, sigs, kinds, type, scope, breaking, is_revert, is_reland, is_own_work
FROM merges WHERE repo = {repo:String} AND (pr IN {numbers:Array(UInt32)} OR pr IS NULL) AND change_id IN {ids:Array(UInt64)}`,
		ch.Named("repo", r.Repo), ch.Named("numbers", slices.Collect(maps.Keys(numbers))), ch.Named("ids", slices.Collect(maps.Keys(changes))))
	if err == nil && len(rows) < len(changes) {
		err = unfinished(r.Repo, "it changed while it was read")
	}
	for i := range rows {
		changes[rows[i].ID] = &rows[i]
	}
	return changes, err
}

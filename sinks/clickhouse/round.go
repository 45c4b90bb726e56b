package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

// longestWalk is how many times a neighbourhood asks for more before its repository is read whole.
const longestWalk = 32

// round folds parts of several repositories, with the same queries for all.
type round struct {
	store *Store
	parts []part
}

type part struct {
	*job
	neighbourhood *fold.Neighbourhood
	readsAll      bool
}

func (r *round) neighbourhoods() (all []*fold.Neighbourhood) {
	for _, p := range r.parts {
		all = append(all, p.neighbourhood)
	}
	return all
}

// start gives each part that is not read whole as many seeds as fit in a round.
func (r *round) start(ctx context.Context, roundBytes int) error {
	var uncounted []*job
	for _, p := range r.parts {
		if !p.readsAll && p.census == nil {
			uncounted = append(uncounted, p.job)
		}
	}
	if err := r.store.takeCensus(ctx, uncounted); err != nil {
		return err
	}
	for i, p := range r.parts {
		if !p.readsAll {
			count := min(len(p.seeds), max(1, roundBytes/p.size.weight(1)))
			r.parts[i].neighbourhood = fold.Around(p.Repo, p.seeds[:count], *p.census)
		}
	}
	return nil
}

// tallyColumns are those of [fold.Tally] that changes are grouped by.
const tallyColumns = "author, author_is_name, author_email, forge, gerrit_branches"

func tallyTargets(t *fold.Tally) []any {
	return []any{&t.Author, &t.AuthorIsName, &t.AuthorEmail, (*string)(&t.Forge), &t.GerritBranches, &t.MainlineNumber, &t.Changes}
}

func (s *Store) takeCensus(ctx context.Context, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	censuses := map[string]*fold.Census{}
	for _, j := range jobs {
		j.census = new(fold.Census)
		censuses[j.Name] = j.census
	}
	var name string
	var tally fold.Tally
	return aboutRepos(slices.Collect(maps.Keys(censuses)),
		"SELECT repo, "+tallyColumns+", max(mainline_number), count() FROM stored_changes FINAL WHERE repo IN repos AND NOT is_removed GROUP BY ALL",
	).each(ctx, s, func() error {
		censuses[name].Add(tally)
		return nil
	}, append([]any{&name}, tallyTargets(&tally)...)...)
}

// wantedKey is a row of the table `wanted`.
type wantedKey struct {
	Repo string   `ch:"repo"`
	Key  fold.Key `ch:"key"`
}

// gather adds to each neighbourhood until it wants nothing more.
func (r *round) gather(ctx context.Context) error {
	var whole, walking []*part
	for i := range r.parts {
		if p := &r.parts[i]; p.readsAll {
			whole = append(whole, p)
		} else {
			walking = append(walking, p)
		}
	}
	for step := 0; len(walking) > 0; step++ {
		var wanted []wantedKey
		walking = slices.DeleteFunc(walking, func(p *part) bool {
			keys := p.neighbourhood.Wanted()
			for _, name := range slices.Compact(append([]string{p.Name}, p.storedNames()...)) {
				for _, key := range keys {
					wanted = append(wanted, wantedKey{name, key})
				}
			}
			return len(keys) == 0
		})
		if step == longestWalk {
			for _, p := range walking {
				p.neighbourhood, p.readsAll, whole = fold.Whole(p.Repo), true, append(whole, p)
			}
			break
		}
		if err := r.fetch(ctx, walking, attach("wanted", wanted)); err != nil {
			return err
		}
	}
	return r.fetch(ctx, whole, nil)
}

// fetch adds the records and stored rows that have a wanted key, or all if wanted is nil.
func (r *round) fetch(ctx context.Context, parts []*part, wanted *ext.Table) error {
	if len(parts) == 0 {
		return nil
	}
	byName, families := map[string]*fold.Neighbourhood{}, map[string]*fold.Family{}
	for _, p := range parts {
		byName[p.Name] = p.neighbourhood
		for _, name := range p.storedNames() {
			families[name] = p.Family
		}
	}
	var group errgroup.Group
	stored := make([][]*fold.Stored, len(schemas.FinishedTables))
	for i, table := range schemas.FinishedTables {
		group.Go(func() (err error) {
			stored[i], err = r.store.storedRows(ctx, table, slices.Collect(maps.Keys(byName)), wanted)
			return err
		})
	}
	group.Go(func() error {
		records := aboutRepos(slices.Collect(maps.Keys(families)), selectRecords+" WHERE repo IN repos")
		if wanted != nil {
			// All versions of a record have one handle, so it can be tested before FINAL.
			records.query = selectRecords + " PREWHERE handle IN (SELECT key FROM wanted) WHERE repo IN repos AND (repo, handle) IN wanted"
			records.attached = append(records.attached, wanted)
		}
		return r.store.eachRecord(ctx, records, func(repoID uint64, record *schemas.Record) error {
			if n := byName[families[record.Event.Repo].Current(record.Event.Repo, repoID)]; n != nil {
				n.AddRecord(record)
			}
			return nil
		})
	})
	err := group.Wait()
	for _, row := range slices.Concat(stored...) {
		byName[row.Repo].AddStored(row)
	}
	return err
}

const selectRecords = "SELECT repo_id, record FROM stored_records FINAL"

// eachRecord runs a query that begins with selectRecords.
func (s *Store) eachRecord(ctx context.Context, records read, visit func(repoID uint64, record *schemas.Record) error) error {
	var repoID uint64
	var data []byte
	return records.each(ctx, s, func() error {
		record := new(schemas.Record)
		if err := protobuf.ReadStored(data, record); err != nil {
			return schemaError{fmt.Errorf("a stored record of %q: %w; %s", record.Event.Repo, err, s.rebuildAdvice())}
		}
		data = nil // the record has it now
		return visit(repoID, record)
	}, &repoID, &data)
}

func (s *Store) storedRows(ctx context.Context, table *schemas.Table, names []string, wanted *ext.Table) (rows []*fold.Stored, err error) {
	row := fold.Stored{Table: table}
	var updatedAt time.Time
	columns := "repo, ifNull(pr, 0), place, id, keys, updated_at, content, digest, version, is_removed"
	targets := []any{&row.Repo, (*uint32)(&row.PR), &row.Place, &row.ID, &row.Keys, &updatedAt, &row.Content, &row.Digest, &row.Version, &row.IsRemoved}
	if table == schemas.Changes {
		columns, targets = columns+", "+tallyColumns+", mainline_number, toUInt64(1)", append(targets, tallyTargets(&row.Tally)...)
	}
	query := aboutRepos(names, "SELECT "+columns+" FROM "+table.Name+" FINAL WHERE repo IN repos")
	if wanted != nil {
		// A version that has been replaced may match too. That only adds a row that was not needed.
		query.query = "SELECT " + columns + " FROM " + table.Name + ` FINAL PREWHERE id GLOBAL IN (
			SELECT id FROM ` + table.Name + ` ARRAY JOIN arrayFilter(key -> key IN (SELECT key FROM wanted), keys) AS found WHERE repo IN repos AND (repo, found) IN wanted
		) WHERE repo IN repos`
		query.attached = append(query.attached, wanted)
	}
	err = query.each(ctx, s, func() error {
		row.UpdatedAt = schemas.InstantOf(updatedAt)
		rows = append(rows, new(row))
		return nil
	}, targets...)
	return rows, err
}

// whatIsLeft returns the jobs that have more to fold. Once the round's changes are
// stored, that includes the rows which they disturb by changing the census.
func (r *round) whatIsLeft(ctx context.Context, areStored bool) (unfinished []*job, err error) {
	for _, p := range r.parts {
		if p.readsAll {
			continue
		}
		p.seeds = slices.DeleteFunc(p.seeds, p.neighbourhood.Covers)
		if areStored {
			if err := r.recount(ctx, p); err != nil {
				return nil, err
			}
		}
		if p.isWhole || len(p.seeds) > 0 {
			unfinished = append(unfinished, p.job)
		}
	}
	return unfinished, nil
}

func (r *round) recount(ctx context.Context, p part) error {
	before := *p.census
	assumed, isExact := p.neighbourhood.Census()
	if p.census = &assumed; !isExact {
		if err := r.store.takeCensus(ctx, []*job{p.job}); err != nil {
			return err
		}
	}
	for _, census := range [][2]fold.Census{{before, assumed}, {assumed, *p.census}} {
		keys, isWhole := fold.Disturbed(census[0], census[1])
		if p.seeds, p.isWhole = append(p.seeds, keys...), p.isWhole || isWhole; isExact {
			break
		}
	}
	return nil
}

package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"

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
	// parents are the stored rows of the neighbourhood that have children to fetch.
	parents []parentKey
}

// run returns the jobs that have more to fold.
func (r *round) run(ctx context.Context, how pass) (unfinished []*job, err error) {
	if err := r.start(ctx, how.RoundBytes); err != nil {
		return nil, err
	}
	if err := r.gather(ctx); err != nil {
		return nil, err
	}
	if err := how.take(ctx, r.neighbourhoods()); err != nil {
		return nil, err
	}
	return r.whatIsLeft(ctx, how.clock)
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
		"SELECT repo, "+tallyColumns+", max(mainline_number), count() FROM stored_merges FINAL WHERE repo IN repos AND NOT is_removed GROUP BY ALL",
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
		var keys, handles []wantedKey
		walking = slices.DeleteFunc(walking, func(p *part) bool {
			wanted, names := p.neighbourhood.Wanted(), p.storedNames()
			for _, key := range wanted {
				keys = append(keys, wantedKey{p.Name, key})
				for i := 0; i < len(names) && fold.MayBeHandle(key); i++ {
					handles = append(handles, wantedKey{names[i], key})
				}
			}
			return len(wanted) == 0
		})
		if step == longestWalk {
			for _, p := range walking {
				p.neighbourhood, p.readsAll, whole = fold.Whole(p.Repo), true, append(whole, p)
			}
			break
		}
		if err := r.fetch(ctx, walking, attach("wanted", keys), attach("wanted", handles)); err != nil {
			return err
		}
	}
	if err := r.fetch(ctx, whole, nil, nil); err != nil {
		return err
	}
	return r.fetchChildren(ctx)
}

// fetch adds the stored rows that hold a wanted key and the records that have a wanted handle, or all if those are nil.
func (r *round) fetch(ctx context.Context, parts []*part, wanted, handles attachment) error {
	if len(parts) == 0 {
		return nil
	}
	byName, families := map[string]*part{}, map[string]*fold.Family{}
	var withRows []string
	for _, p := range parts {
		if byName[p.Name] = p; !p.isNew {
			withRows = append(withRows, p.Name)
		}
		if wanted == nil && p.fresh != nil {
			for _, record := range p.fresh.records {
				p.neighbourhood.AddRecord(record)
			}
			continue
		}
		for _, name := range p.storedNames() {
			families[name] = p.Family
		}
	}
	var group errgroup.Group
	stored := make([][]*fold.Stored, len(schemas.FinishedTables))
	for i, table := range schemas.FinishedTables {
		if table.Parent == nil && len(withRows) > 0 {
			group.Go(func() (err error) {
				stored[i], err = r.store.storedRows(ctx, table, holding(table, withRows, wanted))
				return err
			})
		}
	}
	group.Go(func() error {
		if len(families) == 0 {
			return nil
		}
		records := aboutRepos(slices.Collect(maps.Keys(families)), selectRecords+" WHERE repo IN repos")
		if wanted != nil {
			// All versions of a record have one handle, so it can be tested before FINAL.
			records.query = selectRecords + " PREWHERE handle IN (SELECT key FROM wanted) WHERE repo IN repos AND (repo, handle) IN wanted"
			records.attached = append(records.attached, handles...)
		}
		return r.store.eachRecord(ctx, records, func(repoID uint64, record *schemas.Record) error {
			if p := byName[families[record.Event.Repo].Current(record.Event.Repo, repoID)]; p != nil {
				p.neighbourhood.AddRecord(record)
			}
			return nil
		})
	})
	err := group.Wait()
	for _, row := range slices.Concat(stored...) {
		p := byName[row.Repo]
		p.neighbourhood.AddStored(row)
		p.parents = append(p.parents, parentKey{row.Repo, uint32(row.PR), row.Place, row.ID})
	}
	return err
}

// holding is the end of a query for the rows that hold a wanted key, or for all if wanted is nil.
func holding(table *schemas.Table, names []string, wanted attachment) read {
	if wanted == nil {
		return aboutRepos(names, "WHERE repo IN repos")
	}
	// The index can rule out most of the table only for the few keys of a small write.
	hint := ""
	if len(wanted) == 1 && wanted[0].Block().Rows() < 500 {
		hint = " AND indexHint(hasAny(keys, (SELECT groupArray(key) FROM wanted)))"
	}
	// A version that has been replaced may match too. That only adds a row that was not needed.
	return aboutRepos(names, "WHERE ("+parentColumns+") GLOBAL IN (SELECT "+parentColumns+" FROM "+table.Name+`
		ARRAY JOIN arrayFilter(key -> key IN (SELECT key FROM wanted), keys) AS found WHERE repo IN repos AND (repo, found) IN wanted`+hint+")", wanted...)
}

// parentKey is the part of a finished table's key that a row shares with its children.
type parentKey struct {
	Repo  string `ch:"repo"`
	PR    uint32 `ch:"number"`
	Place uint32 `ch:"place"`
	ID    uint64 `ch:"id"`
}

const parentColumns = "repo, ifNull(pr, 0), place, id"

func (r *round) fetchChildren(ctx context.Context) error {
	var parents []parentKey
	byName := map[string]*fold.Neighbourhood{}
	for _, p := range r.parts {
		parents, byName[p.Name] = append(parents, p.parents...), p.neighbourhood
	}
	if len(parents) == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(3)
	children := read{query: "WHERE (" + parentColumns + ") IN parents", attached: attach("parents", parents)}
	stored := make([][]*fold.Stored, len(schemas.FinishedTables))
	for i, table := range schemas.FinishedTables {
		if table.Parent != nil {
			group.Go(func() (err error) {
				stored[i], err = r.store.storedRows(ctx, table, children)
				return err
			})
		}
	}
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

// storedRows reads the rows of a finished table that the end of a query selects.
func (s *Store) storedRows(ctx context.Context, table *schemas.Table, which read) (rows []*fold.Stored, err error) {
	row := fold.Stored{Table: table}
	columns := parentColumns + ", part, digest, version, is_removed"
	targets := []any{&row.Repo, (*uint32)(&row.PR), &row.Place, &row.ID, &row.Part, &row.Digest, &row.Version, &row.IsRemoved}
	if table.Parent == nil {
		columns, targets = columns+", keys, toUnixTimestamp64Micro(updated_at), content", append(targets, &row.Keys, (*int64)(&row.UpdatedAt), &row.Content)
	}
	if table == schemas.Merges {
		columns, targets = columns+", "+tallyColumns+", mainline_number, toUInt64(1)", append(targets, tallyTargets(&row.Tally)...)
	}
	which.query = "SELECT " + columns + " FROM " + table.Name + " FINAL " + which.query
	err = which.each(ctx, s, func() error {
		rows = append(rows, new(row))
		return nil
	}, targets...)
	return rows, err
}

// whatIsLeft returns the jobs that have more to fold. Once the round's changes are
// stored, that includes the rows which they disturb by changing the census.
func (r *round) whatIsLeft(ctx context.Context, stored *clock) (unfinished []*job, err error) {
	areStored, finished := stored != nil, []*job(nil)
	for _, p := range r.parts {
		if p.readsAll {
			continue
		}
		p.seeds, p.isNew = slices.DeleteFunc(p.seeds, p.neighbourhood.Covers), p.isNew && !areStored
		if areStored {
			if err := r.recount(ctx, p); err != nil {
				return nil, err
			}
		}
		if p.isWhole || len(p.seeds) > 0 {
			unfinished = append(unfinished, p.job)
		} else {
			finished = append(finished, p.job)
		}
	}
	if areStored {
		r.store.recent.remember(finished, stored.now())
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

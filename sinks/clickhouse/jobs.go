package clickhouse

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// job is what is left to fold of one repository.
type job struct {
	fold.Repo
	due
	size size
	// isNew says that it has no finished row yet, not even a tombstone.
	isNew bool
	// census is that of the stored rows, once it has been read.
	census *fold.Census
}

// size is how much is stored of a repository, replaced rows included.
type size struct{ rows, bytes int }

// weight estimates the memory that folding so many of the rows takes.
func (s size) weight(rows int) int { return rows * (3000 + 2*s.bytes/max(s.rows, 1)) }

// pass is one way through some work.
type pass struct {
	Pace
	// take is given the neighbourhoods of each round, of several rounds at once.
	take func(context.Context, []*fold.Neighbourhood) error
	// clock is set if take stores all their changes, which can then disturb further rows.
	clock *clock
}

// foldAll folds the work in rounds of bounded memory. A round takes many small
// repositories whole, or a part of a large one.
func (s *Store) foldAll(ctx context.Context, families []*fold.Family, work map[string]*due, how pass) error {
	jobs, err := s.plan(ctx, families, work)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	next := func(unfinished []*job) (r *round, err error) {
		mu.Lock()
		defer mu.Unlock()
		// A copy, so that finished jobs can be collected.
		r, jobs, err = s.nextRound(ctx, slices.Concat(unfinished, jobs), how.RoundBytes)
		return r, err
	}
	lanes, ctx := errgroup.WithContext(ctx)
	for range min(how.Rounds, len(jobs)) {
		lanes.Go(func() error {
			for unfinished := []*job(nil); ; {
				r, err := next(unfinished)
				if err != nil || len(r.parts) == 0 {
					return err
				}
				if unfinished, err = r.run(ctx, how); err != nil {
					return err
				}
			}
		})
	}
	return lanes.Wait()
}

// plan returns a job for each repository that the work may change, by name.
func (s *Store) plan(ctx context.Context, families []*fold.Family, work map[string]*due) (jobs []*job, err error) {
	for _, family := range families {
		var all due
		for _, name := range family.Names {
			if d := work[name]; d != nil {
				all = due{append(all.seeds, d.seeds...), all.isWhole || d.isWhole, all.isSwept || d.isSwept, nil}
				if len(family.Names) == 1 && family.Naming() == 0 && !d.isWhole {
					all.fresh, d.fresh = d.fresh, nil
				}
			}
		}
		shown := family.Shown()
		if all.isWhole {
			shown = family.EverShown()
		}
		for _, name := range shown {
			if all.isWhole || len(all.seeds) > 0 {
				jobs = append(jobs, &job{Repo: fold.Repo{Name: name, Family: family}, due: due{slices.Clone(all.seeds), all.isWhole, all.isSwept, all.fresh}})
			}
		}
	}
	unknown, err := s.recent.recall(ctx, s, jobs)
	if err == nil && len(unknown) > 0 {
		err = s.measure(ctx, unknown)
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.size.rows == 0 })
	slices.SortFunc(jobs, func(a, b *job) int { return cmp.Compare(a.Name, b.Name) })
	return jobs, err
}

// measure finds out how much is stored of each job's repository.
func (s *Store) measure(ctx context.Context, jobs []*job) error {
	var names []string
	for _, j := range jobs {
		if stored := j.storedNames(); slices.Contains(stored, j.Name) {
			names = append(names, stored...)
		} else {
			names = append(append(names, j.Name), stored...)
		}
	}
	records, rows, err := s.sizes(ctx, names)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		for _, name := range j.storedNames() {
			j.size = size{j.size.rows + records[name].rows, j.size.bytes + records[name].bytes}
		}
		j.size.rows, j.isNew = max(j.size.rows, rows[j.Name].rows), rows[j.Name].rows == 0
	}
	return s.checkFresh(ctx, jobs, records)
}

// storedNames returns the names that the repository's records may be stored under.
func (j *job) storedNames() (names []string) {
	for _, member := range j.Family.Members(j.Name) {
		if !slices.Contains(names, member.Repo) {
			names = append(names, member.Repo)
		}
	}
	return names
}

// sizes returns how many records, and how many finished changes, each name has.
func (s *Store) sizes(ctx context.Context, names []string) (records, changes map[string]size, err error) {
	records, changes = map[string]size{}, map[string]size{}
	var name string
	var rows, bytes uint64
	err = aboutRepos(names, `SELECT toString(repo), count(), sum(size) FROM stored_records WHERE repo IN repos GROUP BY repo
		UNION ALL SELECT repo, count(), toUInt64(0) FROM (`+fromEachFinishedTable("SELECT repo FROM $table WHERE repo IN repos")+`) GROUP BY repo`,
	).each(ctx, s, func() error {
		if bytes > 0 {
			records[name] = size{int(rows), int(bytes)}
		} else {
			changes[name] = size{rows: int(rows)}
		}
		return nil
	}, &name, &rows, &bytes)
	return records, changes, err
}

// nextRound takes jobs from the front for as long as they fit, and returns the rest.
func (s *Store) nextRound(ctx context.Context, jobs []*job, roundBytes int) (r *round, rest []*job, err error) {
	// Below this many rows, reading all costs less than asking for neighbours.
	const few = 100
	// Small repositories gain nothing from sharing a larger round than this.
	const shared = 48 << 20
	r = &round{store: s}
	for room := min(roundBytes, shared); len(jobs) > 0; jobs = jobs[1:] {
		j := jobs[0]
		weight := j.size.weight(j.size.rows)
		readsAll := weight <= roundBytes && (j.isWhole || j.size.rows <= few+4*len(j.seeds))
		if !readsAll {
			j.fresh = nil
			if err := s.findSeeds(ctx, j); err != nil {
				return nil, nil, err
			}
			weight = j.size.weight(len(j.seeds))
		}
		// A large job has a round to itself, so that the next can run beside it.
		if len(r.parts) > 0 && (weight > room || weight > roundBytes/8) {
			break
		}
		if room -= weight; weight > roundBytes/8 {
			room = 0
		}
		if readsAll {
			r.parts = append(r.parts, part{job: j, neighbourhood: fold.Whole(j.Repo), readsAll: true})
		} else {
			r.parts = append(r.parts, part{job: j})
		}
	}
	return r, jobs, nil
}

// findSeeds adds the handles that a job has no list of: all of them, or those that a sweep may have voided.
func (s *Store) findSeeds(ctx context.Context, j *job) error {
	var query string
	switch {
	case j.isWhole:
		// A row whose records are all gone is found by its first key.
		query, j.seeds = `SELECT handle FROM (SELECT handle, 0 AS turn, toString(kind) AS kind, place FROM stored_records WHERE repo IN repos
			UNION ALL SELECT keys[1], 1, '', ifNull(pr, place) FROM stored_merges FINAL WHERE repo = $1) ORDER BY turn, kind, place`, nil
	case j.isSwept:
		query = `SELECT handle FROM stored_records AS record
			GLOBAL JOIN (SELECT source, max(as_of) AS swept_at FROM stored_records WHERE repo IN repos AND kind = 'sweep' GROUP BY source) AS sweep USING source
			WHERE repo IN repos AND kind = 'commit' AND as_of < swept_at AND $1 != '' ORDER BY place`
	default:
		return nil
	}
	var handle fold.Key
	seeds := aboutRepos(j.storedNames(), query)
	seeds.args, j.isWhole, j.isSwept = []any{j.Name}, false, false
	err := seeds.each(ctx, s, func() error {
		j.seeds = append(j.seeds, handle)
		return nil
	}, &handle)
	j.seeds = append(j.seeds, fold.TagsKey)
	return err
}

// Differences folds repositories from scratch, writes nothing, and returns for each the
// rows that a fold would write: none, unless a writer is at work or the tables are damaged.
func (s *Store) Differences(ctx context.Context, repos []string) ([][]schemas.Finished, error) {
	shown, err := s.shownAs(ctx, repos...)
	if err != nil {
		return nil, err
	}
	distinct := map[*fold.Family]bool{}
	for _, repo := range shown {
		distinct[repo.Family] = true
	}
	families := slices.Collect(maps.Keys(distinct))
	byRepo, listed := map[string][]schemas.Finished{}, map[uint64]bool{}
	err = s.foldAll(ctx, families, allOf(families), pass{Pace: Pace{RoundBytes: Bulk.RoundBytes, Rounds: 1}, take: func(_ context.Context, neighbourhoods []*fold.Neighbourhood) error {
		for _, row := range changesOf(neighbourhoods, 0) {
			head := row.Head()
			if !listed[head.ID] { // once, with its children
				listed[head.ID] = true
				byRepo[head.Repo] = append(byRepo[head.Repo], schemas.Finished{PR: head.PR, ID: head.ID, IsRemoved: head.IsRemoved})
			}
		}
		return nil
	}})
	differences := make([][]schemas.Finished, len(shown))
	for i, repo := range shown {
		differences[i] = byRepo[repo.Name]
	}
	return differences, s.explain(err)
}

package clickhouse

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// mostRecent is how many repositories a writer remembers.
const mostRecent = 64

// recent remembers the size and census of the large repositories that this writer
// folded last. Counting them again would take longer than all the rest of a small fold.
type recent struct {
	mu     sync.Mutex
	byName map[string]recollection
}

type recollection struct {
	size   size
	census *fold.Census
	// until is the highest version that the census has seen.
	until uint64
}

// remember takes the jobs of a fold that has written all its rows.
func (r *recent) remember(jobs []*job, now schemas.Instant) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName == nil || len(r.byName) > mostRecent {
		r.byName = map[string]recollection{}
	}
	for _, j := range jobs[:min(len(jobs), mostRecent)] {
		r.byName[j.Name] = recollection{j.size, j.census, uint64(now)}
	}
}

// recall gives jobs what is remembered of them, unless another writer has since
// written a row. It forgets that, since the fold may fail. It returns the other jobs.
func (r *recent) recall(ctx context.Context, s *Store, jobs []*job) (others []*job, err error) {
	known, since := map[string]recollection{}, ^uint64(0)
	r.mu.Lock()
	for _, j := range jobs {
		if last, found := r.byName[j.Name]; found && !j.isWhole && 4*len(j.seeds) < last.size.rows {
			known[j.Name], since = last, min(since, last.until)
		}
		delete(r.byName, j.Name)
	}
	r.mu.Unlock()
	if len(known) == 0 {
		return jobs, nil
	}
	var name string
	var version uint64
	written := aboutRepos(slices.Collect(maps.Keys(known)), "SELECT repo, max(version) FROM stored_merges WHERE repo IN repos AND version > $1 GROUP BY repo")
	written.args = []any{since}
	err = written.each(ctx, s, func() error {
		if version > known[name].until {
			delete(known, name)
		}
		return nil
	}, &name, &version)
	for _, j := range jobs {
		if last, found := known[j.Name]; found {
			j.size, j.census, j.fresh = last.size.with(len(j.seeds)), last.census, nil
		} else {
			others = append(others, j)
		}
	}
	return others, err
}

// with adds rows of the usual size.
func (s size) with(rows int) size { return size{s.rows + rows, s.bytes + rows*s.bytes/s.rows} }

package git

import (
	"context"
	"math/bits"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/sources/git/objects"
)

// history is a walked part of a repository. A commit's place is known only once
// the whole graph is, so the text waits in a spool and memory holds only the graph.
type history struct {
	*graph
	spool
}

// walk is what the walkers of one history share.
type walk struct {
	repo *repository
	// within has the commits to read, or is nil for all. Of a parent outside it only the date is kept.
	within map[objectID]bool
	edges  map[objectID]bool
	spool  *spool

	mu    sync.Mutex
	graph *graph
	// tips are where a walker starts when it has nothing left to read.
	tips []string
}

// scans counts the repositories that are being read.
var scans atomic.Int32

// walkAll reads the history of tips, whose tags must be in order of time. It uses
// the cores that other scans leave, if there are enough tips to part the history at.
func (r *repository) walkAll(ctx context.Context, tips []string) (*history, error) {
	const maxWalkers, tipsPerWalker = 4, 4
	walkers := min(runtime.GOMAXPROCS(0)/int(max(scans.Load(), 1)), maxWalkers, len(tips)/tipsPerWalker)
	return r.walk(ctx, spread(tips), nil, max(walkers, 1))
}

// walkNew reads the commits that git lists for tip ^oldTip.
func (r *repository) walkNew(ctx context.Context, tip, oldTip string) (*history, error) {
	listed, err := r.output(ctx, []string{tip, "^" + oldTip}, "rev-list", "--stdin")
	if err != nil {
		return nil, err
	}
	return r.walk(ctx, []string{tip}, idSet(strings.Fields(listed)), 1)
}

// spread orders tips as the first and then ever closer ones, halving the gap each
// time, so that a walker starts far from the others.
func spread(tips []string) []string {
	ordered := make([]string, 0, len(tips))
	ordered = append(ordered, tips[:min(len(tips), 1)]...)
	for step := 1 << bits.Len(uint(len(tips))); step > 0; step /= 2 {
		for i := step; i < len(tips); i += 2 * step {
			ordered = append(ordered, tips[i])
		}
	}
	return ordered
}

func (r *repository) walk(ctx context.Context, tips []string, within map[objectID]bool, walkers int) (*history, error) {
	h := &history{graph: newGraph()}
	if len(tips) == 0 {
		return h, nil
	}
	store := objects.Open(filepath.Join(r.dir, "objects"))
	defer store.Close()
	shared := &walk{repo: r, within: within, edges: idSet(r.edges), spool: &h.spool, graph: h.graph, tips: tips}
	idBytes := len(tips[0]) / 2
	group, ctx := errgroup.WithContext(ctx)
	for range walkers {
		w := &walker{walk: shared, objects: store.NewReader(idBytes), idBytes: idBytes}
		group.Go(func() error { return w.run(ctx) })
	}
	if err := group.Wait(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

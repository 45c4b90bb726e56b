package git

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// history is a walked part of a repository. A commit's place is known only once
// the whole graph is, so the text waits in temporary files: git unpacks each commit
// once, and memory holds only the graph.
type history struct {
	*graph

	mu     sync.Mutex
	spools []*spool
	chunks []chunk
	// owed counts, for each walker, the commits that only it is sure to reach.
	owed []int
}

// chunk is a run of entries in a spool.
type chunk struct {
	span
	// nodes has noNode for an entry that another chunk has too, or that is a boundary.
	nodes []node
}

// walk reads the commits that rev-list finds for each group of revisions. Groups
// are walked at the same time, and each stops when the later ones have the rest.
func (r *repository) walk(ctx context.Context, groups ...[]string) (*history, error) {
	h := &history{graph: newGraph(), owed: make([]int, len(groups)+1)}
	for i, revisions := range groups {
		for _, revision := range revisions {
			if !strings.HasPrefix(revision, "^") {
				h.promise(h.node(revision), uint8(i+1))
			}
		}
	}
	walkers, ctx := errgroup.WithContext(ctx)
	for i, revisions := range groups {
		walkers.Go(func() error { return h.runWalker(ctx, r, uint8(i+1), revisions) })
	}
	if err := walkers.Wait(); err != nil {
		h.close()
		return nil, err
	}
	for _, edge := range r.edges {
		n := h.node(edge) // which may grow h.commits
		h.commits[n].edge = true
	}
	return h, nil
}

// scans counts the repositories that are being read.
var scans atomic.Int32

// split adds groups that start at older tags, so that several gits can share the
// work of unpacking a long history. They overlap a little, so it is only done with
// cores to spare.
func split(tips []string, tags []ref) [][]string {
	const tagsPerWalker = 8
	walkers := min(2*(runtime.GOMAXPROCS(0)/int(max(scans.Load(), 1))), 8, len(tags)/tagsPerWalker)
	groups := [][]string{tips}
	for i := walkers - 1; i > 0 && walkers > 2; i-- {
		groups = append(groups, refs{Tags: tags[(i-1)*len(tags)/walkers : i*len(tags)/walkers]}.tips())
	}
	return groups
}

func (h *history) close() {
	for _, spool := range h.spools {
		spool.close()
	}
}

// promise makes a walker answer for an unread commit, unless a later one does.
func (h *history) promise(n node, walker uint8) {
	if v := &h.commits[n]; !v.read && v.reader < walker {
		h.owed[v.reader]--
		h.owed[walker]++
		v.reader = walker
	}
}

// runWalker walks until it comes to history that another has read. What it then
// still owes is mostly short branches with old dates, and git would reach each only
// after all that lies between. So it asks for their last few commits by name, and
// walks on from whatever is left.
func (h *history) runWalker(ctx context.Context, repo *repository, walker uint8, revisions []string) error {
	const generations = 24
	for len(revisions) > 0 {
		stopped, err := h.read(ctx, repo, walker, revisions, true)
		if err != nil || !stopped {
			return err
		}
		var named []string
		for _, tip := range h.owedBy(walker) {
			for generation := range generations {
				named = append(named, tip+"~"+strconv.Itoa(generation))
			}
		}
		if len(named) == 0 {
			break
		}
		if _, err := h.read(ctx, repo, walker, named, false); err != nil {
			return err
		}
		revisions = h.owedBy(walker)
	}
	return nil
}

// read runs one git, for the revisions' history or just for them, and reports whether it stopped that early.
func (h *history) read(ctx context.Context, repo *repository, walker uint8, revisions []string, walks bool) (stopped bool, err error) {
	args := []string{"rev-list", "--parents", "--encoding=UTF-8", entryFormat, "--boundary"}
	if !walks {
		args = append(args[:len(args)-1], "--no-walk=unsorted", "--ignore-missing")
	}
	spool, err := startSpool(repo.command(ctx, revisions, append(args, "--stdin")...))
	if err != nil {
		return false, err
	}
	defer spool.stop()
	h.mu.Lock()
	h.spools = append(h.spools, spool)
	h.mu.Unlock()
	for {
		at, text, err := spool.next()
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if done, repeating := h.add(at, text, walker); done || (repeating && walks) {
			return true, nil
		}
	}
}

// add takes entries into the graph, and says whether their walker owes nothing
// more, and whether they were mostly read before.
func (h *history) add(at span, text string, walker uint8) (done, repeating bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	added, repeats := chunk{span: at}, 0
	for one := range splitEntries(text) {
		e := parseEntry(one)
		n := h.node(e.sha)
		if v := &h.commits[n]; e.boundary || v.read {
			if v.committed = e.committed; v.read {
				repeats++
			}
			added.nodes = append(added.nodes, noNode)
			continue
		}
		h.owed[h.commits[n].reader]--
		h.fill(n, &e)
		for _, parent := range h.parentsOf(n) {
			h.promise(parent, walker)
		}
		added.nodes = append(added.nodes, n)
	}
	h.chunks = append(h.chunks, added)
	return h.owed[walker] == 0, repeats >= 10 && repeats > len(added.nodes)*3/4
}

func (h *history) owedBy(walker uint8) (ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.owed[walker] == 0 {
		return nil
	}
	for id, n := range h.index {
		if v := &h.commits[n]; !v.read && v.reader == walker {
			ids = append(ids, hex.EncodeToString(id[:]))
		}
	}
	return ids
}

// entries calls visit with the wanted entries of one chunk.
func (h *history) entries(c chunk, wanted func(node) bool, visit func(node, *entry)) error {
	isWanted := func(n node) bool { return n != noNode && wanted(n) }
	if !slices.ContainsFunc(c.nodes, isWanted) {
		return nil
	}
	text, err := c.read()
	if err != nil {
		return err
	}
	var e entry
	i := 0
	for one := range splitEntries(text) {
		if n := c.nodes[i]; isWanted(n) {
			e = parseEntry(one)
			visit(n, &e)
		}
		i++
	}
	return nil
}

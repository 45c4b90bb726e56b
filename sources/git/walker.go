package git

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/sources/git/objects"
)

// walker reads commits on one goroutine. It claims each parent that no other has,
// so walkers share a history without reading anything twice.
type walker struct {
	*walk
	objects *objects.Reader
	idBytes int
	// git is nil until a commit needs it.
	git *catFile

	// queue has the claimed commits, latest last. A pack has its commits by date too.
	queue []claim
	// odd are the commits that git must print, since they are huge or not plain.
	odd []string

	// text and nodes are the chunk that is being filled.
	text    []byte
	nodes   []node
	parents []objectID
}

// claim is a commit to read. Its child's date stands in for its own.
type claim struct {
	id   objectID
	node node
	date uint32
}

func (w *walker) run(ctx context.Context) error {
	defer func() {
		if w.git != nil {
			_ = w.git.stop()
		}
	}()
	for {
		err := ctx.Err()
		switch {
		case err != nil:
		case len(w.queue) > 0 || w.claimTip():
			next := w.queue[len(w.queue)-1]
			w.queue = w.queue[:len(w.queue)-1]
			err = w.read(ctx, next)
		case len(w.odd) > 0:
			err = w.readOdd(ctx)
		default:
			return w.flush()
		}
		if err != nil {
			return err
		}
	}
}

// claimTip queues the next tip that no walk has come to, if there is one.
func (w *walker) claimTip() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; len(w.tips) > 0 && len(w.queue) == 0; w.tips = w.tips[1:] {
		id := parseID(w.tips[0])
		w.claim(claim{id: id, node: w.graph.nodeOf(id)})
	}
	return len(w.queue) > 0
}

// claim queues a commit unless a walker has. The caller holds the lock.
func (w *walker) claim(c claim) {
	if v := w.graph.commit(c.node); !v.claimed {
		v.claimed = true
		at, _ := slices.BinarySearchFunc(w.queue, c.date, func(queued claim, date uint32) int { return cmp.Or(cmp.Compare(queued.date, date), -1) })
		w.queue = slices.Insert(w.queue, at, c)
	}
}

func (w *walker) isOutside(id objectID) bool { return w.within != nil && !w.within[id] }

func (w *walker) read(ctx context.Context, c claim) error {
	id := c.id[:w.idBytes]
	text := w.objects.Commit(id)
	if text == nil {
		var err error
		if text, err = w.askGit(ctx, c.id); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("commit %s is damaged or missing; check the repository with `git fsck`: %w", hex.EncodeToString(id), err))
		}
	}
	start, plain := len(w.text), false
	if w.text, plain = appendEntry(w.text, id, text, w.edges[c.id]); plain {
		return w.add(c.id, c.node, start)
	}
	w.odd = append(w.odd, hex.EncodeToString(id))
	if !w.edges[c.id] && !w.isOutside(c.id) {
		w.claimParents(text, c.date)
	}
	return nil
}

func (w *walker) askGit(ctx context.Context, id objectID) (text []byte, err error) {
	if w.git == nil {
		if w.git, err = w.repo.startCatFile(ctx); err != nil {
			return nil, err
		}
	}
	// Git trusts a pack's index, so a damaged one can make it serve another commit.
	if text, err = w.git.commit(id[:w.idBytes]); text != nil && !w.objects.Matches(id[:w.idBytes], text) {
		return nil, errors.New("its text does not match its id")
	}
	return text, err
}

// claimParents walks on past an odd commit, so that one git can print a whole history of them.
func (w *walker) claimParents(text []byte, date uint32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines, _ := cutParents(text, 2*w.idBytes)
	for line := range strings.Lines(string(lines)) {
		id := parseID(line[len("parent ") : len(line)-1])
		w.claim(claim{id, w.graph.nodeOf(id), date})
	}
}

func (w *walker) readOdd(ctx context.Context) error {
	odd := w.odd
	w.odd = nil
	return w.repo.printEntries(ctx, odd, func(printed []byte) error {
		id, start := parseID(parseEntry(asString(printed)).sha), len(w.text)
		w.text = append(w.text, printed...)
		w.mu.Lock()
		n := w.graph.nodeOf(id)
		w.mu.Unlock()
		return w.add(id, n, start)
	})
}

// add takes into the graph the entry that begins at start in the chunk.
func (w *walker) add(id objectID, n node, start int) error {
	e := parseEntry(asString(w.text[start:]))
	if w.isOutside(id) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.graph.commit(n).committed, w.text = e.committed, w.text[:start]
		return nil
	}
	w.parents = w.parents[:0]
	for rest := e.parents; rest != ""; {
		var parent string
		parent, rest, _ = strings.Cut(rest, " ")
		w.parents = append(w.parents, parseID(parent))
	}
	w.mu.Lock()
	w.graph.fill(n, &e, w.parents)
	w.graph.commit(n).edge = w.edges[id]
	for i, parent := range w.graph.parentsOf(n) {
		w.claim(claim{w.parents[i], parent, e.committed})
	}
	w.mu.Unlock()
	if w.text, w.nodes = append(w.text, 0), append(w.nodes, n); len(w.text) < chunkBytes {
		return nil
	}
	return w.flush()
}

func (w *walker) flush() error {
	if len(w.nodes) == 0 {
		return nil
	}
	err := w.spool.add(slices.Clone(w.nodes), w.text)
	w.text, w.nodes = w.text[:0], w.nodes[:0]
	return err
}

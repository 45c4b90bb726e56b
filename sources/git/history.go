package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/schemas"
)

const chunkBytes = 256 << 10

// history is a walked part of a repository. A commit's place is known only once
// the whole graph is, so the text waits in a temporary file: git reads each commit
// once, and memory holds only the graph.
type history struct {
	*graph
	spool *os.File

	mu     sync.Mutex
	chunks []chunk
	size   int64
	// owed counts, for each walker, the commits that only it is sure to reach.
	owed []int
}

// chunk is a run of entries in the spool, each ended by a NUL.
type chunk struct {
	offset int64
	length int
	// nodes has noNode for an entry that another chunk has too, or that is a boundary.
	nodes []node
}

// walk reads the commits that rev-list finds for each group of revisions. Groups
// are walked at the same time, and each stops when the later ones have the rest.
func (r *repository) walk(ctx context.Context, groups ...[]string) (*history, error) {
	spool, err := os.CreateTemp("", "mergehouse-commits-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	_ = os.Remove(spool.Name()) // so that a kill leaves nothing; Windows waits for close
	h := &history{graph: newGraph(), spool: spool, owed: make([]int, len(groups)+1)}
	for i, revisions := range groups {
		for _, revision := range revisions {
			if !strings.HasPrefix(revision, "^") {
				h.promise(h.node(revision), uint8(i+1))
			}
		}
	}
	walkers, ctx := errgroup.WithContext(ctx)
	for i, revisions := range groups {
		if len(revisions) > 0 {
			walkers.Go(func() error { return h.runWalker(ctx, r, uint8(i+1), revisions) })
		}
	}
	if err := walkers.Wait(); err != nil {
		h.close()
		return nil, err
	}
	for _, edge := range r.edges {
		h.commits[h.node(edge)].edge = true
	}
	return h, nil
}

// split adds groups that start at older tags, so that several gits can share the
// work of unpacking a long history.
func split(tips []string, tags []ref) [][]string {
	const tagsPerWalker = 8
	walkers := min(2*runtime.GOMAXPROCS(0), 8, len(tags)/tagsPerWalker)
	groups := [][]string{tips}
	for i := walkers - 1; i > 0; i-- {
		groups = append(groups, refs{Tags: tags[(i-1)*len(tags)/walkers : i*len(tags)/walkers]}.tips())
	}
	return groups
}

func (h *history) close() {
	_ = h.spool.Close()
	_ = os.Remove(h.spool.Name())
}

// promise makes a walker answer for an unread commit, unless a later one does.
func (h *history) promise(n node, walker uint8) {
	if v := &h.commits[n]; !v.read && v.reader < walker {
		h.owed[v.reader]--
		h.owed[walker]++
		v.reader = walker
	}
}

func (h *history) runWalker(ctx context.Context, repo *repository, walker uint8, revisions []string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := repo.command(running, revisions, "rev-list", "--parents", "--boundary", "--encoding=UTF-8", entryFormat, "--stdin")
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return failure(command, err)
	}
	entries := bufio.NewReaderSize(stdout, 64<<10)
	var buffer []byte
	for {
		var readErr error
		buffer, readErr = readChunk(entries, buffer[:0])
		finished, err := h.add(string(buffer), walker)
		if errors.Is(readErr, io.EOF) && err == nil {
			return failure(command, command.Wait())
		}
		if err = errors.Join(err, readErr); err != nil || finished {
			stop()
			_ = command.Wait()
			return err
		}
	}
}

// readChunk appends whole entries. Of a huge one it keeps just enough to refuse it.
func readChunk(entries *bufio.Reader, buffer []byte) ([]byte, error) {
	for start := 0; start < chunkBytes; {
		piece, err := entries.ReadSlice(0)
		if len(buffer) == start {
			piece = bytes.TrimPrefix(piece, []byte("\n")) // git ends each entry with one
		}
		switch {
		case err == nil:
			buffer = append(buffer, piece...)
			start = len(buffer)
		case !errors.Is(err, bufio.ErrBufferFull):
			return buffer[:start], err
		case len(buffer)-start <= schemas.MaxEventBytes:
			buffer = append(buffer, piece...)
		}
	}
	return buffer, nil
}

// add takes a chunk of entries into the graph and the spool, and reports whether
// the walker has nothing more to find.
func (h *history) add(text string, walker uint8) (finished bool, err error) {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	h.mu.Lock()
	added := chunk{offset: h.size, length: len(text)}
	for rest := text; rest != ""; {
		var one string
		one, rest, _ = strings.Cut(rest, "\x00")
		e := parseEntry(one)
		n := h.node(e.sha)
		if e.boundary || h.commits[n].read {
			h.commits[n].committed = e.committed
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
	h.chunks, h.size = append(h.chunks, added), h.size+int64(len(text))
	finished = h.owed[walker] == 0
	h.mu.Unlock()
	if _, err := io.WriteString(io.NewOffsetWriter(h.spool, added.offset), text); err != nil {
		return false, fmt.Errorf("write a temporary file; set TMPDIR to a folder with more room: %w", err)
	}
	return finished, nil
}

// entries calls visit with the wanted entries of one chunk.
func (h *history) entries(c chunk, wanted func(node) bool, visit func(node, *entry)) error {
	var text strings.Builder
	text.Grow(c.length)
	if _, err := io.Copy(&text, io.NewSectionReader(h.spool, c.offset, int64(c.length))); err != nil {
		return fmt.Errorf("read a temporary file: %w", err)
	}
	rest := text.String()
	var e entry
	for _, n := range c.nodes {
		var one string
		if one, rest, _ = strings.Cut(rest, "\x00"); n != noNode && wanted(n) {
			e = parseEntry(one)
			visit(n, &e)
		}
	}
	return nil
}

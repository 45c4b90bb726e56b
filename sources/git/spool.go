package git

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"
)

const (
	chunkBytes = 256 << 10
	// maxHeldBytes is how much text a spool keeps in memory. Most walks need no file.
	maxHeldBytes = 8 << 20
)

// spool keeps the entries of a walk until they are emitted, which costs far less than
// inflating each commit again. Several goroutines may add to it at once.
type spool struct {
	mu            sync.Mutex
	chunks        []chunk
	file          *os.File
	held, written int64
}

// chunk is a run of entries, each ended by a NUL, and their commits.
type chunk struct {
	nodes []node
	// text is empty if the entries are in the file.
	text   string
	offset int64
	length int
}

// add copies the text, and keeps the nodes.
func (s *spool) add(nodes []node, text []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held+int64(len(text)) <= maxHeldBytes {
		s.chunks, s.held = append(s.chunks, chunk{nodes: nodes, text: string(text)}), s.held+int64(len(text))
		return nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "mergehouse-commits-")
		if err != nil {
			return fmt.Errorf("make a temporary file; set TMPDIR to a writable folder: %w", err)
		}
		s.file = file
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows waits for close
	}
	if _, err := s.file.Write(text); err != nil {
		return fmt.Errorf("write a temporary file; set TMPDIR to a folder with more room: %w", err)
	}
	s.chunks, s.written = append(s.chunks, chunk{nodes: nodes, offset: s.written, length: len(text)}), s.written+int64(len(text))
	return nil
}

// take removes the first chunk, and calls visit with its wanted entries, as valid UTF-8.
func (s *spool) take(wanted func(node) bool, visit func(node, *entry)) error {
	c := s.chunks[0]
	s.chunks[0], s.chunks = chunk{}, s.chunks[1:]
	count := 0
	for _, n := range c.nodes {
		if wanted(n) {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	if c.text == "" {
		data := make([]byte, c.length)
		if _, err := s.file.ReadAt(data, c.offset); err != nil {
			return fmt.Errorf("read a temporary file: %w", err)
		}
		c.text = asString(data)
	}
	var e entry
	for _, n := range c.nodes {
		var text string
		if text, c.text, _ = strings.Cut(c.text, "\x00"); count < len(c.nodes) {
			if !wanted(n) {
				continue
			}
			text = strings.Clone(text) // or a few events would keep the whole chunk alive
		}
		e = parseEntry(validText(text))
		visit(n, &e)
	}
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

func validText(text string) string {
	if utf8.ValidString(text) { // many times faster than the repair, which is rarely needed
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// asString saves a copy of every message. The bytes must not change while the string is in use.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

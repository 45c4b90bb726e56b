package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	chunkBytes = 256 << 10
	// maxEntryBytes is enough of a huge entry to see that it must be refused.
	maxEntryBytes = schemas.MaxEventBytes + chunkBytes
)

// spool is the output of one rev-list, in a temporary file that is read while it
// grows. A pipe would wake the reader for every 4 KiB, at a fifth of git's own cost.
type spool struct {
	file    *os.File
	command *exec.Cmd
	exited  chan struct{}
	err     error // git's, once exited is closed

	offset int64
	buffer []byte
}

// span is a run of whole entries in a spool.
type span struct {
	spool  *spool
	offset int64
	length int
}

func startSpool(command *exec.Cmd) (*spool, error) {
	file, err := os.CreateTemp("", "mergehouse-commits-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows waits for close
	s := &spool{file: file, command: command, exited: make(chan struct{})}
	command.Stdout = file
	if err := command.Start(); err != nil {
		s.close()
		return nil, failure(command, err)
	}
	go func() {
		defer close(s.exited)
		s.err = failure(command, command.Wait())
	}()
	return s, nil
}

// next waits for a chunk of entries, whose text is good until the next call. It ends with io.EOF.
func (s *spool) next() (span, string, error) {
	at := span{spool: s, offset: s.offset}
	// Chunks start small, since many a walk is wanted for only a few commits.
	if len(s.buffer) < chunkBytes {
		s.buffer = make([]byte, max(2*len(s.buffer), chunkBytes/16))
	}
	for huge := false; ; huge = true {
		data, err := s.fill()
		if err != nil {
			return at, "", err
		}
		end := bytes.LastIndexByte(data, 0) + 1
		switch {
		case end == 0 && len(data) < len(s.buffer):
			return at, "", io.EOF
		case end == 0:
			s.offset += int64(len(data))
		case huge:
			s.offset += int64(bytes.IndexByte(data, 0) + 1)
			at.length = int(min(s.offset-at.offset, maxEntryBytes))
			text, err := at.read()
			return at, text, err
		default:
			s.offset, at.length = s.offset+int64(end), end
			return at, asString(data[:end]), nil
		}
	}
}

// fill reads a full buffer, or what is left once git has ended well.
func (s *spool) fill() ([]byte, error) {
	for filled, ended := 0, false; ; {
		n, err := s.file.ReadAt(s.buffer[filled:], s.offset+int64(filled))
		if filled += n; err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("read a temporary file: %w", err)
		}
		if filled == len(s.buffer) || ended {
			return s.buffer[:filled], nil
		}
		select {
		case <-s.exited:
			if ended = true; s.err != nil {
				return nil, s.err
			}
		case <-time.After(time.Millisecond):
		}
	}
}

// stop ends git, if it still runs. What it wrote stays readable.
func (s *spool) stop() {
	_ = s.command.Process.Kill()
	<-s.exited
	s.buffer = nil
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// read returns the span's text as valid UTF-8.
func (s span) read() (string, error) {
	data := make([]byte, s.length)
	if _, err := s.spool.file.ReadAt(data, s.offset); err != nil {
		return "", fmt.Errorf("read a temporary file: %w", err)
	}
	if !utf8.Valid(data) { // many times faster than the repair, which is rarely needed
		return validText(asString(data)), nil
	}
	return asString(data), nil
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// asString saves a copy of every message. The bytes must not change while the string is in use.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

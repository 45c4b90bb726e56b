// Package file reads files and standard input: text dumps, saved `git log`
// output, JSON Lines of events, and any other form that it is handed. It tells
// them apart by their content, never by their name.
package file

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline"
)

// Format is one form that a file can have.
type Format interface {
	// Recognize is given the first 64 KiB of the decompressed UTF-8 text, which may
	// end in the middle of a line. Of a pipe it is given what has arrived, and is
	// asked again as more does.
	Recognize(head []byte) bool
	// Read is given that text from its start. The origin names the file in dead
	// letters, and repo is [Config.Repo]. Input that is cut off ends in an error
	// other than io.EOF.
	Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error
}

// Config says what to read.
type Config struct {
	// Path is a file, a named pipe, or "-" for Stdin.
	Path  string
	Stdin io.Reader
	// Repo is for input that names no repository. It is empty or a name as
	// schemas.RepoName returns it.
	Repo string
	// StartsMessage reports whether a line is the first of a message in a text dump.
	StartsMessage func(line string) bool
	// Formats are tried after the package's own.
	Formats []Format
	// Filter describes what the Formats leave out. A file that was loaded under
	// another filter is read again.
	Filter string
}

// Source is a file or a pipe.
type Source struct {
	config Config
	// polled is set after the first Read.
	polled bool
}

// New returns the source. It opens nothing before Read.
func New(config Config) *Source { return &Source{config: config} }

// Name implements [pipeline.Source].
func (s *Source) Name() string {
	if s.config.Path == "-" {
		return "stdin"
	}
	return s.config.Path
}

// Read implements [pipeline.Source]. A pipe is read once, to its end. A file is
// read whenever its content is not what was last loaded.
func (s *Source) Read(ctx context.Context, feed *pipeline.Feed) error {
	defer func() { s.polled = true }()
	if s.config.Path != "-" {
		info, err := os.Stat(s.config.Path)
		if err != nil {
			return err
		}
		if info.Mode().IsRegular() {
			return s.readFile(ctx, info.Size(), feed)
		}
	}
	if s.polled {
		return nil
	}
	return s.readPipe(ctx, feed)
}

// readPipe reads through a goroutine, since nothing else lets ctx interrupt a
// read of standard input.
func (s *Source) readPipe(ctx context.Context, feed *pipeline.Feed) error {
	r, w := io.Pipe()
	defer r.Close()
	defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
	go func() { w.CloseWithError(s.copyPipe(w)) }()
	_, err := s.load(ctx, r, true, &eventLines{}, feed)
	return err
}

func (s *Source) copyPipe(w io.Writer) error {
	pipe := s.config.Stdin
	if s.config.Path != "-" {
		named, err := os.Open(s.config.Path)
		if err != nil {
			return err
		}
		defer named.Close()
		pipe = named
	}
	_, err := io.Copy(w, pipe)
	return err
}

// loaded is a file's cursor. It holds a hash and no time, because a file can
// change and keep both its size and its time.
type loaded struct {
	Bytes int64  `json:"bytes"`
	Hash  uint64 `json:"hash"`
	// Events is how far a file of events has come, so that it can grow.
	Events eventProgress `json:"events,omitzero"`
}

func (s *Source) readFile(ctx context.Context, size int64, feed *pipeline.Feed) error {
	path, err := filepath.Abs(s.config.Path)
	if err != nil {
		return err
	}
	cursor := pipeline.Cursor{Key: pipeline.FileCursor + path}
	if s.config.Repo != "" {
		cursor.Key += " as " + s.config.Repo
	}
	if s.config.Filter != "" {
		cursor.Key += " only " + s.config.Filter
	}
	file, err := os.Open(s.config.Path)
	if err != nil {
		return err
	}
	defer file.Close()

	last, err := resume(cursor.Key, file, size, feed)
	if err != nil {
		return err
	}
	unchanged := last != nil && last.Bytes == size
	if unchanged && !last.Events.Held {
		feed.Skip("unchanged files", 1)
		return nil
	}
	events := &eventLines{growing: s.polled && !unchanged}
	if last != nil {
		events.eventProgress = last.Events
	}
	// What is appended from here on is for the next poll.
	hash := xxh3.New()
	format, err := s.load(ctx, io.TeeReader(io.LimitReader(file, size), hash), false, events, feed)
	if err != nil {
		return err
	}
	if own, ok := format.(interface{ onlyRepo(given string) string }); ok {
		cursor.Repo = own.onlyRepo(s.config.Repo)
	}
	cursor.Position = humanize.Bytes(uint64(size))
	return feed.Checkpoint(ctx, cursor, loaded{size, hash.Sum64(), events.eventProgress})
}

// resume returns the cursor's state if the file still begins with what was loaded, else nil.
func resume(key string, file io.ReaderAt, size int64, feed *pipeline.Feed) (*loaded, error) {
	var last loaded
	if found, err := feed.Resume(key, &last); !found || size < last.Bytes {
		return nil, err
	}
	hash := xxh3.New()
	if _, err := io.Copy(hash, io.NewSectionReader(file, 0, last.Bytes)); err != nil || hash.Sum64() != last.Hash {
		return nil, err
	}
	return &last, nil
}

// load reads the whole input and returns its form, which is nil if it is blank.
func (s *Source) load(ctx context.Context, raw io.Reader, pipe bool, events *eventLines, feed *pipeline.Feed) (Format, error) {
	text, err := openText(raw)
	if err != nil {
		return nil, err
	}
	// A log may quote a dump's first line, and a dump may quote JSON.
	formats := append([]Format{gitLog{}, dump{s.config.StartsMessage}, events}, s.config.Formats...)
	format, err := recognize(text, formats, pipe)
	if err != nil {
		return nil, err
	}
	if format == nil {
		feed.Notice("it is empty")
		return nil, nil
	}
	if err := format.Read(ctx, text, s.Name(), s.config.Repo, feed); err != nil {
		return nil, err
	}
	// A form may stop before the end, which is where gzip keeps its checksum.
	_, err = io.Copy(io.Discard, text)
	return format, err
}

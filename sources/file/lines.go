package file

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// keptLineBytes is enough to show that a line is too long for an event.
	keptLineBytes = schemas.MaxEventBytes + 1
	// maxLineBytes is where looking for the end of a line is given up.
	maxLineBytes = 256 << 20
	// maxMessageBytes is four times what GitHub allows in a description, and keeps
	// an event within its limit however much of the text JSON has to escape.
	maxMessageBytes = 1 << 20
)

var errLongMessage = fmt.Errorf("the message is over the limit of %d MiB", maxMessageBytes>>20)

// lines reads text line by line in bounded memory. Unlike bufio.Scanner it goes
// on after a long line, and never yields the stump of a line that an error cut.
type lines struct {
	ctx    context.Context
	feed   *pipeline.Feed
	reader *bufio.Reader
	long   []byte

	// text is valid UTF-8 with no line end, and is overwritten by next. Of a line
	// that reaches keptLineBytes, and so is refused or passed over, it is the raw start.
	text   []byte
	size   int
	number int
	// ended is false for a last line with no newline.
	ended bool
	err   error
}

func newLines(ctx context.Context, r io.Reader, feed *pipeline.Feed) *lines {
	return &lines{ctx: ctx, feed: feed, reader: bufio.NewReaderSize(r, bufferBytes), ended: true}
}

// next reports false at the end, or on an error, which it leaves in err.
func (l *lines) next() bool {
	if !l.ended {
		return false
	}
	l.number++
	buffered, _ := l.reader.Peek(l.reader.Buffered())
	if end := bytes.IndexByte(buffered, '\n'); end >= 0 {
		l.text, l.size = buffered[:end], end
		_, _ = l.reader.Discard(end + 1)
	} else if l.err = l.wait(); l.err != nil || (!l.ended && l.size == 0) {
		return false
	}
	if l.size >= keptLineBytes {
		return true
	}
	// Files that were joined have a byte-order mark at each seam.
	l.text = bytes.TrimPrefix(bytes.TrimRight(l.text, "\r"), []byte("\uFEFF"))
	if !utf8.Valid(l.text) {
		l.text = bytes.ToValidUTF8(l.text, []byte("\uFFFD"))
	}
	l.size = len(l.text)
	return true
}

// wait reads a line that needs more input, which may be long in coming.
func (l *lines) wait() error {
	if err := errors.Join(l.ctx.Err(), l.feed.Send(l.ctx)); err != nil {
		return err
	}
	l.long, l.size = l.long[:0], 0
	for l.size <= maxLineBytes {
		part, err := l.reader.ReadSlice('\n')
		part = bytes.TrimSuffix(part, []byte("\n"))
		l.size += len(part)
		l.long = append(l.long, part[:min(len(part), keptLineBytes-len(l.long))]...)
		l.text, l.ended = l.long, err == nil
		switch {
		case err == nil || errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	return fmt.Errorf("line %d is over %d MiB long, and nothing after it was read: remove it and load the file again", l.number, maxLineBytes>>20)
}

// message collects the lines of one message, up to maxMessageBytes.
type message struct {
	text []byte
	size int
}

func (m *message) add(line []byte) {
	if m.size += len(line) + 1; len(m.text) < maxMessageBytes {
		m.text = append(append(m.text, line[:min(len(line), maxMessageBytes)]...), '\n')
	}
}

func (m *message) tooLong() bool { return m.size > maxMessageBytes }
func (m *message) reset()        { m.text, m.size = m.text[:0], 0 }

// refuse returns the dead letter for input of the given size that starts on a line.
func refuse(source, repo, origin string, line int, start []byte, size int, reason error) schemas.Event {
	event := schemas.Refuse(source, repo, fmt.Sprintf("%s:%d", origin, line), start, reason)
	event.DeadLetter.Size = int64(size)
	return event
}

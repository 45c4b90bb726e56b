package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headBytes   = 64 << 10
	bufferBytes = 256 << 10
)

// openText undoes gzip and a byte-order mark. Plain UTF-8 passes through no
// decoder, and the buffer holds no more than the head, so that larger reads bypass it.
func openText(raw io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(raw, headBytes)
	// Peek drops an error, but the reader below gives it again to the next read.
	if magic, _ := text.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, brokenGzip(err)
		}
		text = bufio.NewReaderSize(gzipReader{unzipped}, headBytes)
	}
	if first, _ := text.Peek(1); len(first) == 1 && first[0] >= 0xEF {
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), headBytes)
	}
	return text, nil
}

// gzipReader says what an error means, wherever in a form's reader it comes up.
type gzipReader struct{ unzipped *gzip.Reader }

func (r gzipReader) Read(p []byte) (int, error) {
	n, err := r.unzipped.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = brokenGzip(err)
	}
	return n, err
}

// WriteTo spares a form the copy that Read makes. It takes an error of w for
// damage too, so a writer that can fail must keep its own.
func (r gzipReader) WriteTo(w io.Writer) (int64, error) {
	n, err := r.unzipped.WriteTo(w)
	if err != nil {
		err = brokenGzip(err)
	}
	return n, err
}

func brokenGzip(err error) error {
	return fmt.Errorf("the gzip data is cut off or damaged (%w): get the whole file and load it again", err)
}

func blank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

var errUnknownForm = errors.New("not a form that mergehouse reads. It takes saved `git log` output, a dump of submit-queue messages, " +
	"events with one JSON object on each line, and GitHub's JSON, each plain or gzipped")

// recognize returns the first form that fits, or nil for blank input. It does not
// wait for more of a pipe than it needs.
func recognize(text *bufio.Reader, formats []Format, pipe bool) (Format, error) {
	want := headBytes
	if pipe {
		want = 1
	}
	for {
		_, err := text.Peek(want)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		head, _ := text.Peek(min(text.Buffered(), headBytes))
		if endsLinesInCR(head) {
			return nil, errors.New(`its lines end in CR alone: convert them, as with tr '\r' '\n'`)
		}
		for _, format := range formats {
			if format.Recognize(head) {
				return format, nil
			}
		}
		switch {
		case err != nil && blank(head):
			return nil, nil
		case err != nil || len(head) == headBytes:
			return nil, errUnknownForm
		}
		want = len(head) + 1
	}
}

// endsLinesInCR spots text that would otherwise pass for one long line, and so for one message.
func endsLinesInCR(head []byte) bool {
	head = bytes.TrimSpace(head)
	return !bytes.ContainsAny(head, "\n\x00") && bytes.ContainsRune(head, '\r')
}

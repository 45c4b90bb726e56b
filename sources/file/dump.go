package file

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"unicode"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// dump is messages one after another, with only their first lines to part them.
// A message's identity is its text, so blank lines and the space at the ends of
// lines, which copying and saving change, are left out of it.
type dump struct{ startsMessage func(line string) bool }

func (d dump) Recognize(head []byte) bool {
	for line := range bytes.Lines(head) {
		if d.startsMessage(string(trimEnd(line))) {
			return true
		}
	}
	return false
}

func (dump) onlyRepo(given string) string { return cmp.Or(given, schemas.DumpsRepo) }

func (d dump) Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error {
	repo = d.onlyRepo(repo)
	var current message
	var start int // the line on which current starts
	emit := func() error {
		defer current.reset()
		switch {
		case start == 0:
			return nil
		case current.tooLong():
			return feed.Emit(ctx, refuse(schemas.SourceDump, repo, origin, start, current.text, current.size, errLongMessage))
		default:
			return feed.Emit(ctx, schemas.Event{Kind: schemas.KindText, Source: schemas.SourceDump, Repo: repo, Text: string(current.text)})
		}
	}
	in := newLines(ctx, r, feed)
	for in.next() {
		line := trimEnd(in.text)
		if len(line) == 0 {
			continue
		}
		if d.startsMessage(string(line)) {
			if err := emit(); err != nil {
				return err
			}
			start = in.number
		}
		if start == 0 {
			feed.Skip("lines before a dump's first message", 1)
		} else {
			current.add(line)
		}
	}
	if in.err != nil {
		return in.err // the message in hand may be cut off
	}
	return emit()
}

func trimEnd(line []byte) []byte { return bytes.TrimRightFunc(line, unicode.IsSpace) }

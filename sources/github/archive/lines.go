// Package archive reads GH Archive: hours from its server, and the lines of any one hour.
package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/payload"
	"github.com/mergehouse/mergehouse/sources/github/split"
)

const filteredOut payload.Skip = "repository not selected"

// ReadLines emits the merges of one decompressed hour.
func (f Filter) ReadLines(ctx context.Context, r io.Reader, origin string, feed *pipeline.Feed) error {
	reader := lineReader{only: f, origin: origin, feed: feed}
	err := split.Lines(r, func(line split.Piece) error { return reader.read(ctx, line) })
	feed.Skip(string(payload.OtherEvent), reader.otherEvents)
	feed.Skip(string(payload.NotMerged), reader.notMerged)
	return err
}

type lineReader struct {
	only   Filter
	origin string
	feed   *pipeline.Feed

	otherEvents, notMerged int
	short                  []byte
}

// read decodes no more of a line than it must.
func (r *lineReader) read(ctx context.Context, line split.Piece) error {
	if err := line.Err(); err != nil {
		return r.emit(ctx, line, schemas.Event{}, err)
	}
	if line.Data = bytes.TrimSpace(line.Data); len(line.Data) == 0 {
		return nil
	}
	switch glance(line.Data) {
	case otherEvent:
		r.otherEvents++
		return nil
	case unmerged:
		r.notMerged++
		return nil
	case onePull:
		var unpadded bool
		if r.short, unpadded = appendUnpadded(r.short[:0], line.Data); unpadded {
			if event, refusal := r.only.Convert(r.short); refusal == nil || errors.Is(refusal, filteredOut) {
				return r.emit(ctx, line, event, refusal)
			}
		}
	}
	return r.readWhole(ctx, line)
}

func (r *lineReader) readWhole(ctx context.Context, line split.Piece) error {
	event, refusal := r.only.Convert(line.Data)
	if refusal == nil || errors.As(refusal, new(payload.Skip)) || !joined(line.Data) {
		return r.emit(ctx, line, event, refusal)
	}
	err := split.Values(bytes.NewReader(line.Data), func(value split.Piece) error {
		event, refusal := r.only.Convert(value.Data)
		value.Line = line.Line
		return r.emit(ctx, value, event, refusal)
	})
	if errors.Is(err, split.ErrCutShort) {
		return r.emit(ctx, line, event, err)
	}
	return err
}

// joined reports whether a line may be several events, with no line ends between them.
func joined(line []byte) bool {
	return bytes.Contains(line, []byte("}{")) || bytes.IndexByte(line, 0) >= 0
}

func (r *lineReader) emit(ctx context.Context, piece split.Piece, event schemas.Event, refusal error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if refusal == nil { // only a refusal is worth spelling the origin for
		return r.feed.Emit(ctx, event)
	}
	at := r.origin + ":" + strconv.Itoa(piece.Line)
	return payload.Input{Source: schemas.SourceArchive, Origin: at, Data: piece.Data, Size: piece.Size}.Emit(ctx, r.feed, refusal)
}

// Convert is [payload.Archived] for the repositories that the filter keeps.
func (f Filter) Convert(data []byte) (schemas.Event, error) {
	event, err := payload.Archived(data)
	if event.Repo != "" && !f.keeps(event.Repo) {
		return event, filteredOut
	}
	return event, err
}

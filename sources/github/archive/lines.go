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
	var otherEvents, notMerged int
	defer func() {
		feed.Skip(string(payload.OtherEvent), otherEvents)
		feed.Skip(string(payload.NotMerged), notMerged)
	}()
	return split.Lines(r, func(line split.Piece) error {
		if line.Err() == nil {
			if line.Data = bytes.TrimSpace(line.Data); len(line.Data) == 0 {
				return nil
			}
			switch glance(line.Data) {
			case payload.OtherEvent:
				otherEvents++
				return nil
			case payload.NotMerged:
				notMerged++
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return f.readLine(ctx, line, origin, feed)
	})
}

// joined reports whether a line may be several events, with no line ends between them.
func joined(line []byte) bool {
	return bytes.Contains(line, []byte("}{")) || bytes.IndexByte(line, 0) >= 0
}

func (f Filter) readLine(ctx context.Context, line split.Piece, origin string, feed *pipeline.Feed) error {
	at := origin + ":" + strconv.Itoa(line.Line)
	emit := func(piece split.Piece, event schemas.Event, refusal error) error {
		return payload.Input{Source: schemas.SourceArchive, Origin: at, Data: piece.Data, Size: piece.Size}.Emit(ctx, feed, refusal, event)
	}
	if err := line.Err(); err != nil {
		return emit(line, schemas.Event{}, err)
	}
	event, refusal := f.Convert(line.Data)
	if refusal == nil || errors.As(refusal, new(payload.Skip)) || !joined(line.Data) {
		return emit(line, event, refusal)
	}
	err := split.Values(bytes.NewReader(line.Data), func(value split.Piece) error {
		event, refusal := f.Convert(value.Data)
		return emit(value, event, refusal)
	})
	if errors.Is(err, split.ErrCutShort) {
		return emit(line, event, err)
	}
	return err
}

// Convert is [payload.Archived] for the repositories that the filter keeps.
func (f Filter) Convert(data []byte) (schemas.Event, error) {
	event, err := payload.Archived(data)
	if event.Repo != "" && !f.keeps(event.Repo) {
		return event, filteredOut
	}
	return event, err
}

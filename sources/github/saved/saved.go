// Package saved reads GitHub's data from files that users already have: hours
// of GH Archive, `gh pr list --json` output, REST responses and webhook bodies.
package saved

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/archive"
	"github.com/mergehouse/mergehouse/sources/github/payload"
	"github.com/mergehouse/mergehouse/sources/github/split"
)

const headBytes = 64 << 10

var errUnknownForm = errors.New("not a pull request, a webhook body or an event of GH Archive")

// Format is the file format of saved GitHub data. The zero value is ready.
type Format struct {
	// Only selects among the events of GH Archive.
	Only archive.Filter
}

// Recognize reports whether a file that starts with head is GitHub's JSON.
func (Format) Recognize(head []byte) bool {
	found, _ := survey(head)
	return found || string(bytes.TrimSpace(head)) == "[]" // what gh prints when nothing matches
}

// survey looks for GitHub's objects at the start of head or, after a damaged
// line or a title, in most of it. A message that merely quotes one is not enough.
func survey(head []byte) (found, archiveLines bool) {
	var values, known int
	_ = split.Values(bytes.NewReader(head), func(value split.Piece) error {
		values++
		form := formOf(value.Data)
		if form == unknown {
			return nil
		}
		if known == 0 {
			inArray := bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
			archiveLines = form == archived && !inArray && !bytes.Contains(bytes.TrimSpace(value.Data), []byte("\n"))
		}
		known += len(value.Data)
		if found = values == 1 || known > len(head)/2; found {
			return io.EOF
		}
		return nil
	})
	return found, archiveLines
}

// Read emits the merged pull requests of r. The name repo is for those that name no repository.
func (f Format) Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error {
	// Peek would forget an error of r, and a cut file would pass for a whole one.
	head := bytes.NewBuffer(make([]byte, 0, headBytes+bytes.MinRead))
	if _, err := io.CopyN(head, r, headBytes); err != nil {
		r = failedReader{err}
	}
	_, archiveLines := survey(head.Bytes())
	r = io.MultiReader(head, r)
	if archiveLines {
		return f.Only.ReadLines(ctx, r, origin, feed)
	}
	err := split.Values(r, func(value split.Piece) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		input := payload.Input{Source: schemas.SourceAPI, Origin: origin + ":" + strconv.Itoa(value.Line), Data: value.Data, Size: value.Size}
		if err := value.Err(); err != nil {
			return input.Emit(ctx, feed, err)
		}
		events, refusal := f.convert(value.Data, repo)
		return input.Emit(ctx, feed, advise(refusal), events...)
	})
	if errors.Is(err, split.ErrCutShort) {
		return payload.Input{Source: schemas.SourceAPI, Origin: origin}.Emit(ctx, feed, err)
	}
	return err
}

// failedReader repeats the error, or the end, that a reader gave once.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func (f Format) convert(data []byte, repo string) ([]schemas.Event, error) {
	var (
		event schemas.Event
		err   error
	)
	switch formOf(data) {
	case delivered:
		return payload.Webhook(data)
	case archived:
		event, err = f.Only.Convert(data)
	case exported:
		event, err = payload.Exported(data, repo)
	case rest:
		var pull payload.Pull
		if err = payload.Decode(data, &pull); err == nil {
			event, err = pull.Event(schemas.SourceAPI, repo)
		}
	case unknown:
		err = cmp.Or(payload.Decode(data, new(struct{})), errUnknownForm)
	}
	return []schemas.Event{event}, err
}

func advise(refusal error) error {
	switch {
	case errors.Is(refusal, payload.ErrNoRepository):
		return fmt.Errorf("%w: pass --repo OWNER/NAME, or add url to gh's --json", refusal)
	case errors.Is(refusal, payload.ErrNoState):
		return fmt.Errorf("%w: add mergedAt to gh's --json", refusal)
	default:
		return refusal
	}
}

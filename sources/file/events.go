package file

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// sourceFile is the source of a line that does not say what its own is.
const sourceFile = "file"

var (
	// Any line will do, so that a bad first line blocks nothing.
	eventLine = regexp.MustCompile(`(?m)^[ \t]*\{(?:\s?"v"\s?:|.*"kind"\s*:\s*"(?:commit|pull|text|tag|sweep|name|dead_letter)")`)

	errLongEvent = fmt.Errorf("the line is over the limit of %d MiB for an event", schemas.MaxEventBytes>>20)
)

// eventLines is JSON Lines of [schemas.Event]. It reads one input, once.
type eventLines struct {
	eventProgress
	// growing says that a writer may be in the middle of the last line.
	growing bool
}

type eventProgress struct {
	// Lines are loaded, and each ended in a newline.
	Lines int `json:"lines"`
	// Held says that an unfinished last line was neither loaded nor refused.
	Held bool `json:"held,omitempty"`
	// Repo is the first repository seen, and Mixed says that there were others.
	Repo  string `json:"repo,omitempty"`
	Mixed bool   `json:"mixed,omitempty"`
}

func (*eventLines) Recognize(head []byte) bool {
	// The pattern is slow on the long lines of GH Archive, which have neither key.
	return (bytes.Contains(head, []byte(`"v"`)) || bytes.Contains(head, []byte(`"kind"`))) && eventLine.Match(head)
}

func (e *eventLines) onlyRepo(string) string {
	if e.Mixed {
		return ""
	}
	return e.Repo
}

func (e *eventLines) Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error {
	e.Held = false
	in := newLines(ctx, r, feed)
	for in.next() {
		if in.number <= e.Lines || (blank(in.text) && in.size < keptLineBytes) {
			continue
		}
		event, err := decodeLine(in, repo)
		if err == nil && event.Kind == schemas.KindSweep {
			err = event.CheckClock(time.Now())
		}
		switch {
		case err != nil && e.growing && !in.ended:
			e.Held = true
			continue
		case err != nil:
			event = refuse(sourceFile, repo, origin, in.number, in.text, in.size, err)
		case e.Repo == "":
			e.Repo = event.Repo
		case e.Repo != event.Repo:
			e.Mixed = true
		}
		if err := feed.Emit(ctx, event); err != nil {
			return err
		}
		if in.ended {
			e.Lines = in.number
		}
	}
	return in.err
}

func decodeLine(in *lines, repo string) (schemas.Event, error) {
	if in.size > schemas.MaxEventBytes {
		return schemas.Event{}, errLongEvent
	}
	event, err := schemas.DecodeEvent(in.text)
	if fields, isObject := bytes.CutPrefix(bytes.TrimSpace(in.text), []byte("{")); err != nil && isObject && repo != "" {
		// Put first, the name yields to any that the line has.
		name, _ := json.Marshal(repo)
		if named, namedErr := schemas.DecodeEvent(fmt.Appendf(nil, `{"repo":%s,%s`, name, fields)); namedErr == nil {
			return named, nil
		}
	}
	return event, err
}

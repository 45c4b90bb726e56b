package pipeline

import (
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// SkippedSideCommit is the one rule by which the parser stage drops an event.
const SkippedSideCommit = "commits inside merged branches"

// ParseStage returns the stage that turns events into records, counting them in tally.
func ParseStage(p *parser.Parser, tally *Tally) Stage[schemas.Event, schemas.Record] {
	return func(events []schemas.Event) []schemas.Record {
		records := make([]schemas.Record, 0, len(events)/2+1)
		for i := range events {
			event := &events[i]
			unifyLineEnds(event)
			var changes []schemas.Change
			if !event.Retracted {
				changes = p.Parse(withoutLinks(event))
			}
			if event.Kind == schemas.KindCommit && len(changes) == 0 && !event.Retracted && !event.Commit.Revised {
				continue
			}
			records = append(records, schemas.Record{Event: *event, Parser: parser.Version, Changes: changes})
		}
		tally.Skip(SkippedSideCommit, len(events)-len(records))
		tally.count(records)
		return records
	}
}

// withoutLinks hides the forge's closing issues from the parser. The tables keep
// them apart from those in the text, since a later event may report only one kind.
func withoutLinks(event *schemas.Event) *schemas.Event {
	if event.Pull == nil || len(event.Pull.Closes) == 0 {
		return event
	}
	bare, pull := *event, *event.Pull
	bare.Pull, pull.Closes = &pull, nil
	return &bare
}

// unifyLineEnds makes the stored text the very text that the parser reads, so
// that the description can be kept as a place in it.
func unifyLineEnds(event *schemas.Event) {
	text := &event.Text
	if event.Commit != nil {
		text = &event.Commit.Message
	} else if event.Pull != nil && event.Pull.Body != nil {
		text = event.Pull.Body
	}
	if strings.IndexByte(*text, '\r') >= 0 {
		*text = strings.ReplaceAll(strings.ReplaceAll(*text, "\r\n", "\n"), "\r", "\n")
	}
}

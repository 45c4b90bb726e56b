package pipeline

import (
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
				changes = p.Parse(event)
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

// unifyLineEnds makes the stored text the very text that the parser reads, so
// that the description can be kept as a place in it.
func unifyLineEnds(event *schemas.Event) {
	text := &event.Text
	if event.Commit != nil {
		text = &event.Commit.Message
	} else if event.Pull != nil && event.Pull.Body != nil {
		text = event.Pull.Body
	}
	*text = parser.UnifyLineEnds(*text)
}

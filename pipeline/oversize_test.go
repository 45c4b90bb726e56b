package pipeline_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

type kindLog []schemas.Kind

func (k *kindLog) Write(_ context.Context, events []schemas.Event) error {
	for i := range events {
		*k = append(*k, events[i].Kind)
	}
	return nil
}

func TestAnEventTooLargeForKafkaIsACountedDeadLetter(t *testing.T) {
	var (
		kinds kindLog
		tally pipeline.Tally
	)
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], &kinds, pipeline.Forever)
	defer loop.Close()
	feed := pipeline.NewIntake(loop, nil, &tally, pipeline.Forever).Feed("texts")
	for _, character := range []string{"\x01", "x"} { // six bytes in JSON, and one
		if err := feed.Emit(t.Context(), schemas.Event{Kind: schemas.KindText, Text: strings.Repeat(character, schemas.MaxEventBytes/4)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := feed.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(kinds, kindLog{schemas.KindDeadLetter, schemas.KindText}) {
		t.Errorf("stored %v", kinds)
	}
	if totals := tally.Totals(); totals.DeadLetters != 1 || !strings.Contains(totals.Refusals[0], "over the limit") {
		t.Errorf("the summary has %+v", totals)
	}
}

// Package pipelinetest runs a source against a destination in memory.
package pipelinetest

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// Destination keeps cursors from one Read to the next. The zero value is ready.
type Destination struct {
	Tally pipeline.Tally

	mu      sync.Mutex
	events  []schemas.Event
	cursors map[string]pipeline.Cursor
}

// Read makes one pass over the source and returns its events and its error. It
// fails the test if an event breaks the contract of [pipeline.Feed.Emit].
func (d *Destination) Read(t testing.TB, source pipeline.Source) ([]schemas.Event, error) {
	t.Helper()
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], d, pipeline.Forever)
	defer loop.Close()
	intake := pipeline.NewIntake(loop, d, &d.Tally, pipeline.Forever)
	if err := intake.LoadCursors(t.Context()); err != nil {
		t.Fatal(err)
	}
	failures, err := intake.Pass(t.Context(), []pipeline.Source{source})
	if err != nil {
		t.Fatal(err)
	}
	events := d.events
	d.events = nil
	for i := range events {
		checkRoundTrip(t, &events[i])
	}
	if len(failures) > 0 {
		return events, failures[0].Err
	}
	return events, nil
}

// checkRoundTrip makes sure that Kafka would deliver what a single process does.
func checkRoundTrip(t testing.TB, event *schemas.Event) {
	t.Helper()
	encoded, err := schemas.EncodeEvent(event)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := schemas.DecodeEvent(encoded)
	if err != nil {
		t.Fatalf("the source emitted a bad event: %v\n%.500s", err, encoded)
	}
	if reflect.DeepEqual(*event, decoded) { // far quicker, but tells equal times apart
		return
	}
	if diff := cmp.Diff(*event, decoded); diff != "" {
		t.Fatalf("an event changes on its way through JSON (-emitted +decoded):\n%s", diff)
	}
}

// Write implements [pipeline.Sink].
func (d *Destination) Write(_ context.Context, batch []schemas.Event) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.events = append(d.events, batch...)
	return nil
}

// Cursors implements [pipeline.CursorStore].
func (d *Destination) Cursors(context.Context) ([]pipeline.Cursor, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Values(d.cursors)), nil
}

// SaveCursors implements [pipeline.CursorStore].
func (d *Destination) SaveCursors(_ context.Context, cursors []pipeline.Cursor) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cursors == nil {
		d.cursors = map[string]pipeline.Cursor{}
	}
	for _, cursor := range cursors {
		d.cursors[cursor.Key] = cursor
	}
	return nil
}

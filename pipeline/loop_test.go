package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// journal is a sink and a cursor store that writes down what it accepted, in order.
type journal struct {
	// before runs ahead of each write, and may block or fail it.
	before func(ctx context.Context) error

	mu      sync.Mutex
	entries []string
}

func (j *journal) note(entry string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.entries, " ")
}

func (j *journal) Write(ctx context.Context, batch []schemas.Event) error {
	if j.before != nil {
		if err := j.before(ctx); err != nil {
			return err
		}
	}
	for _, event := range batch {
		j.note(event.Repo)
	}
	return nil
}

func (j *journal) Cursors(context.Context) ([]pipeline.Cursor, error) { return nil, nil }

func (j *journal) SaveCursors(_ context.Context, cursors []pipeline.Cursor) error {
	for _, cursor := range cursors {
		j.note("cursor:" + cursor.State)
	}
	return nil
}

func (j *journal) expect(t *testing.T, want string) {
	t.Helper()
	if got := j.String(); got != want {
		t.Errorf("stored %q, want %q", got, want)
	}
}

func (j *journal) start(t *testing.T, patience time.Duration) (*pipeline.Loop[schemas.Event], *pipeline.Intake) {
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], j, patience)
	t.Cleanup(loop.Close)
	return loop, pipeline.NewIntake(loop, j, new(pipeline.Tally), patience)
}

type source func(context.Context, *pipeline.Feed) error

func (source) Name() string                                          { return "scripted" }
func (s source) Read(ctx context.Context, feed *pipeline.Feed) error { return s(ctx, feed) }

// emitting emits one event and a checkpoint, then ends as finish does.
func emitting(name string, finish func(context.Context) error) source {
	return func(ctx context.Context, feed *pipeline.Feed) error {
		return errors.Join(feed.Emit(ctx, schemas.Event{Repo: name}), feed.Checkpoint(ctx, pipeline.Cursor{Key: name}, 1), finish(ctx))
	}
}

func succeed(context.Context) error { return nil }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestSlowStagesKeepTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sink journal
		loop := pipeline.Start(t.Context(), "test", func(delays []int) []schemas.Event {
			time.Sleep(time.Duration(delays[0]) * time.Second)
			return []schemas.Event{{Repo: fmt.Sprint(delays[0])}}
		}, &sink, pipeline.Forever)
		defer loop.Close()
		if err := errors.Join(loop.Send(t.Context(), []int{3}), loop.Send(t.Context(), []int{1}), loop.Send(t.Context(), []int{2}), loop.Flush(t.Context())); err != nil {
			t.Fatal(err)
		}
		sink.expect(t, "3 1 2")
	})
}

func TestALoneEventIsWrittenWithoutAFlush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sink journal
		loop, _ := sink.start(t, pipeline.Forever)
		_ = loop.Send(t.Context(), []schemas.Event{{Repo: "a"}})
		time.Sleep(time.Second / 2)
		sink.expect(t, "a")
	})
}

func TestAStalledSinkHoldsSendersBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink := journal{before: hang}
		loop, _ := sink.start(t, pipeline.Forever)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		held := 0
		for text := strings.Repeat("x", pipeline.SendBytes); held < 1<<30 && loop.Send(ctx, []schemas.Event{{Text: text}}) == nil; {
			held += len(text)
		}
		if held > 48<<20 {
			t.Errorf("the loop took in %d MiB", held>>20)
		}
	})
}

func TestTheCursorWaitsOutAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		healed := time.Now().Add(time.Hour)
		sink := journal{before: func(context.Context) error {
			if time.Now().Before(healed) {
				return pipeline.Transient(errors.New("down"))
			}
			return nil
		}}
		_, intake := sink.start(t, pipeline.Forever)
		if _, err := intake.Pass(t.Context(), []pipeline.Source{emitting("a", succeed)}); err != nil {
			t.Fatal(err)
		}
		sink.expect(t, "a cursor:1")
	})
}

func TestAFailedWriteSavesNoCursor(t *testing.T) {
	broken := errors.New("broken")
	for name, err := range map[string]error{"for good": broken, "beyond patience": pipeline.Transient(broken)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sink := journal{before: func(context.Context) error { return err }}
				_, intake := sink.start(t, time.Minute)
				if _, err := intake.Pass(t.Context(), []pipeline.Source{emitting("a", hang)}); !errors.Is(err, broken) {
					t.Errorf("got %v, want the sink's error", err)
				}
				sink.expect(t, "")
			})
		})
	}
}

func TestOneSourceFailingStopsNoOther(t *testing.T) {
	var sink journal
	_, intake := sink.start(t, pipeline.Forever)
	broken := errors.New("broken")
	failures, err := intake.Pass(t.Context(), []pipeline.Source{emitting("a", func(context.Context) error { return broken }), emitting("b", succeed)})
	if err != nil || len(failures) != 1 || !errors.Is(failures[0].Err, broken) {
		t.Fatalf("got %v, %v", failures, err)
	}
	if got := slices.Sorted(slices.Values(sink.entries)); !slices.Equal(got, []string{"a", "b", "cursor:1", "cursor:1"}) {
		t.Errorf("stored %q", got)
	}
}

func TestFollowPollsPastAStuckSourceAndFlushesOnStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sink journal
		_, intake := sink.start(t, pipeline.Forever)
		ctx, stop := context.WithCancel(t.Context())
		polls := 0
		polled := source(func(ctx context.Context, feed *pipeline.Feed) error {
			if polls++; polls < 3 {
				return errors.New("not yet")
			}
			return emitting("a", func(context.Context) error { stop(); return nil })(ctx, feed)
		})
		stuck := source(func(ctx context.Context, _ *pipeline.Feed) error { return hang(ctx) })
		if err := intake.Follow(ctx, append(slices.Repeat([]pipeline.Source{stuck}, 20), polled), time.Second); err != nil {
			t.Fatal(err)
		}
		sink.expect(t, "a cursor:1")
	})
}

func TestStoppingGivesUpOnAStalledSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink := journal{before: hang}
		_, intake := sink.start(t, pipeline.Forever)
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		began := time.Now()
		if err := intake.Follow(ctx, []pipeline.Source{emitting("a", succeed)}, time.Hour); err == nil || time.Since(began) > time.Minute+10*time.Second {
			t.Errorf("ended with %v after %v", err, time.Since(began))
		}
	})
}

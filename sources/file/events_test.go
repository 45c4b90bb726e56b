package file_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

func sampleLines(t testing.TB, seed uint64, changes int) (string, []schemas.Event) {
	events := slices.Collect(sample.Events(sample.EventOptions{Options: sample.Options{Seed: seed, Changes: changes, Files: true}, Repositories: 2, Pulls: true}))
	var lines strings.Builder
	for _, event := range events {
		line, err := schemas.EncodeEvent(&event)
		if err != nil {
			t.Fatal(err)
		}
		lines.Write(append(line, '\n'))
	}
	return lines.String(), events
}

func textLine(text string) string {
	return fmt.Sprintf(`{"v":1,"kind":"text","source":"test","repo":"a/b","text":%q}`+"\n", text)
}

func TestEventsComeBackAsTheyWereWritten(t *testing.T) {
	for seed := range uint64(5) {
		lines, want := sampleLines(t, seed, 100)
		got, _ := load(t, lines)
		same(t, want, got)
	}
}

func TestABadLineBlocksNothing(t *testing.T) {
	events, _ := load(t, "a title\n"+textLine("one")+"\n"+
		`{"v":2,"kind":"text"}`+"\n"+
		`{"v":1,"x":`+strings.Repeat("[", 1<<20)+"\n"+
		textLine(strings.Repeat("x", 9<<20))+
		textLine("two")+`{"v":1,"ki`)
	same(t, []string{"refused 1", "one", "refused 4", "refused 5", "refused 6", "two", "refused 8"}, textsOf(events))
	same(t, "a title", string(events[0].DeadLetter.Payload))
	same(t, int64(len(textLine(""))-1+9<<20), events[4].DeadLetter.Size)
}

func TestRepoNamesOnlyTheEventsThatNameNone(t *testing.T) {
	events, _ := load(t, `{"kind": "text", "source": "test", "text": "one", "v": 1}`+"\n"+textLine("two"))
	same(t, []string{repo, "a/b"}, []string{events[0].Repo, events[1].Repo})
}

func TestFollowingAFileThatGrows(t *testing.T) {
	var to pipelinetest.Destination
	source := onDisk(save(t, "", ""), "")
	var content string
	poll := func(added string, want ...string) {
		t.Helper()
		content += added
		save(t, source.Name(), content)
		same(t, want, textsOf(read(t, &to, source)))
	}
	cursorRepo := func() string {
		cursors, _ := to.Cursors(t.Context())
		return cursors[0].Repo
	}
	poll("")
	poll(textLine("one")+"bad\n", "one", "refused 2")
	poll("")
	poll(textLine("two")+textLine("three")[:20], "two")
	poll(textLine("three")[20:], "three")
	same(t, "a/b", cursorRepo())
	poll(strings.Replace(textLine("four"), "a/b", "c/d", 1), "four")
	same(t, "", cursorRepo())
	poll("never finished")
	poll("", "refused 6")
	poll("")
	content = "" // rotated, and already longer than before
	long := strings.Repeat("x", 999)
	poll(textLine("five")+textLine(long), "five", long)
}

type channelSink chan string

func (c channelSink) Write(_ context.Context, batch []schemas.Event) error {
	for _, event := range batch {
		c <- event.Text
	}
	return nil
}

func TestALineIsSentOnBeforeTheNextArrives(t *testing.T) {
	stored := make(channelSink)
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], stored, pipeline.Forever)
	defer loop.Close()
	feed := pipeline.NewIntake(loop, nil, &pipeline.Tally{}, pipeline.Forever).Feed("stdin")
	r, w := io.Pipe()
	done := make(chan error)
	go func() { done <- pipe(r, "").Read(t.Context(), feed) }()
	for _, text := range []string{"one", "two"} {
		fmt.Fprint(w, textLine(text)+"  ")
		same(t, text, <-stored)
	}
	w.Close()
	same(t, nil, <-done)
}

func FuzzEvents(f *testing.F) {
	lines, _ := sampleLines(f, 1, 3)
	fuzz(f, textLine("first"), append(strings.SplitAfter(lines, "\n"),
		`{"v":1,"kind":"text","source":"s","text":"\ud800\u0000","as_of":"2020-01-01T00:00:00+05:30"}`,
		`{"v":1,"kind":"dead_letter","dead_letter":{"origin":"o","reason":"r","payload":"AA=="}}`)...)
}

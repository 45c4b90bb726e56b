package file_test

import (
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

// sampleDump returns a dump with blank lines and mixed line ends, and the texts that it holds.
func sampleDump(seed uint64, changes int) (dump string, texts []string) {
	for event := range sample.Events(sample.EventOptions{Options: sample.Options{Seed: seed, Changes: changes}}) {
		if event.Commit == nil {
			continue
		}
		if _, body, _ := strings.Cut(event.Commit.Message, "\n\n"); startsMessage(body) {
			dump += body
			lines := strings.FieldsFunc(body, func(r rune) bool { return r == '\r' || r == '\n' })
			texts = append(texts, strings.Join(lines, "\n")+"\n")
		}
	}
	return dump, texts
}

func textsOf(events []schemas.Event) (texts []string) {
	for _, event := range events {
		if letter := event.DeadLetter; letter != nil {
			event.Text = "refused " + letter.Origin[strings.LastIndexByte(letter.Origin, ':')+1:]
		}
		texts = append(texts, event.Text)
	}
	return texts
}

func TestADumpGivesBackItsMessages(t *testing.T) {
	for seed := range uint64(10) {
		dump, want := sampleDump(seed, 100)
		events, _ := load(t, dump)
		same(t, want, textsOf(events))
	}
}

func TestWhatADumpLeavesOut(t *testing.T) {
	events, totals := load(t, "The end of\n\nanother message\n"+
		"Automatic merge\nCaf\xe9\n  Automatic merge, quoted\n"+
		"Automatic merge\n"+strings.Repeat("a long line\n", 100_000)+
		"\uFEFFAutomatic merge\n"+textLine("quoted"))
	same(t, []string{"Automatic merge\nCaf\uFFFD\n  Automatic merge, quoted\n", "refused 7", "Automatic merge\n" + textLine("quoted")}, textsOf(events))
	same(t, map[string]int{"lines before a dump's first message": 2}, totals.Skipped)
	same(t, []string{"stdin:7: the message is over the limit of 1 MiB"}, totals.Refusals)
}

func FuzzDump(f *testing.F) {
	dump, _ := sampleDump(1, 4)
	fuzz(f, "Automatic merge\n", dump, "\r\r\n\xff\n\u00a0\nAutomatic merge")
}

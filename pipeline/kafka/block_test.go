package kafka

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

func textBlock(t testing.TB, texts ...string) block {
	t.Helper()
	var events []schemas.Event
	for _, text := range texts {
		events = append(events, textEvent(text))
	}
	made, err := newBlock(wrap(events), time.UnixMilli(1769851800123))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestABlockKeepsItsHeader(t *testing.T) {
	made := textBlock(t, "one", "two")
	if got := openBlock(made.incoming); got.err != nil || got.Count() != 2 || !got.published.Equal(made.published) || got.Size() != made.Size() {
		t.Errorf("made %+v, opened %+v", made, got)
	}
}

func TestADamagedBlockIsOneDeadLetterWithNoText(t *testing.T) {
	good, bad := textBlock(t, "good"), textBlock(t, "private", "private too")
	bad.value = bad.value[:len(bad.value)-1]
	var stored kept
	must(t, (&blockStore{store: &stored}).Write(t.Context(), openBlocks([]incoming{bad.incoming, good.incoming})))
	rows, letters := rowsOf(&stored.Observations), rowsOf(&stored.Refusals)
	if len(rows) != 1 || rows[0].Text != "good" || len(letters) != 1 || len(letters[0].Payload) != headerBytes || letters[0].Reason != errDamaged.Error() {
		t.Errorf("stored %+v and %+v", rows, letters)
	}
}

func TestABlockThatPacksWellStillWeighs(t *testing.T) {
	if made := textBlock(t, strings.Repeat("x", 4<<20)); made.Size() < 1<<20 {
		t.Errorf("4 MiB of text counts as %d bytes", made.Size())
	}
}

func FuzzOpenBlock(f *testing.F) {
	f.Add(textBlock(f, "one", "two").value)
	f.Fuzz(func(t *testing.T, data []byte) {
		var rows schemas.Rows
		opened := openBlock(incoming{value: bytes.Clone(data)})
		if err := opened.addTo(&rows); opened.Count() < 1 || err != nil && len(rows.Append(nil)) > 0 {
			t.Fatalf("%d records, and rows despite the error %v", opened.Count(), err)
		}
	})
}

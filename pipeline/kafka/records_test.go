package kafka

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

func textBatch(format int, texts ...string) incoming {
	batch := schemas.RecordBatch{Format: format, PublishedAt: time.Now()}
	for _, text := range texts {
		batch.Records = append(batch.Records, schemas.Record{Event: textEvent(text)})
	}
	return incoming{value: protobuf.AppendBatch(nil, &batch)}
}

func store(t *testing.T, messages ...incoming) (stored kept, err error) {
	err = batchStore{store: &stored}.Write(t.Context(), new(refuser).decodeBatches(messages))
	return stored, err
}

func TestADamagedBatchIsOneDeadLetterWithItsBytes(t *testing.T) {
	bad := textBatch(schemas.RecordFormat, "first", "second")
	bad.value = bad.value[:len(bad.value)-1]
	stored, err := store(t, bad, textBatch(schemas.RecordFormat, "good"))
	if err != nil || len(stored) != 2 || !bytes.Equal(stored[0].Event.DeadLetter.Payload, bad.value) || stored[1].Event.Text != "good" {
		t.Errorf("stored %+v: %v", stored, err)
	}
}

func TestANewerFormatStopsTheSink(t *testing.T) {
	stored, err := store(t, textBatch(schemas.RecordFormat, "good"), textBatch(schemas.RecordFormat+1, "newer"))
	if err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), "upgrade") || len(stored) > 0 {
		t.Errorf("stored %+v: %v", stored, err)
	}
}

func FuzzDecodeBatch(f *testing.F) {
	f.Add(textBatch(schemas.RecordFormat, "one", "two").value)
	f.Add([]byte("MHR\x01................"))
	f.Fuzz(func(t *testing.T, data []byte) {
		stored, _ := store(t, incoming{value: data})
		for _, record := range stored {
			if err := record.Event.Normalize(); err != nil {
				t.Fatalf("stored an event that is not valid: %v", err)
			}
		}
	})
}

func TestADamagedBatchNamesItsRepositories(t *testing.T) {
	records := make([]schemas.Record, 3)
	for i, repo := range []string{"b/b", "a/a", "b/b"} {
		records[i].Event = textEvent("text")
		records[i].Event.Repo = repo
	}
	sent, err := encodeBatch(records, time.Now(), sizeLimit{bytes: 1 << 20})
	must(t, err)
	got := new(refuser).decodeBatches([]incoming{{key: []byte(sent.key), value: sent.value[:len(sent.value)-1]}})[0]
	if repo := got.Records[0].Event.Repo; repo != "a/a\nb/b" || strings.Join(got.damaged, " ") != "a/a b/b" {
		t.Errorf("the dead letter is of %q, and %q are to be loaded again", repo, got.damaged)
	}
}

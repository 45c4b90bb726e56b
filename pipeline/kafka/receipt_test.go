package kafka

import (
	"errors"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// another returns a connection such as another process would have.
func another(t *testing.T, cluster *Cluster) *Cluster {
	other, err := New(cluster.config, cluster.patience)
	must(t, err)
	t.Cleanup(other.Close)
	return other
}

func publishTexts(t *testing.T, cluster *Cluster, texts ...string) {
	t.Helper()
	for _, text := range texts {
		must(t, cluster.Publisher().Write(t.Context(), []schemas.Event{textEvent(text)}))
	}
}

// remakeEvents replaces the events topic, and has another program publish to the new one.
func remakeEvents(t *testing.T, cluster *Cluster, texts ...string) {
	t.Helper()
	admin := another(t, cluster)
	reply, err := admin.client.DeleteTopics(t.Context(), &kafkago.DeleteTopicsRequest{Topics: []string{cluster.events}})
	must(t, err)
	must(t, reply.Errors[cluster.events])
	must(t, admin.retry(t.Context(), "test", func() error {
		admin.Close()
		if missing, _, _ := admin.missingTopics(t.Context()); len(missing) == 0 {
			return errors.New("the topic is still there")
		}
		return nil
	}))
	must(t, admin.CreateTopics(t.Context()))
	publishTexts(t, admin, texts...)
}

func savePosition(t *testing.T, store *CursorStore, key string) error {
	return store.SaveCursors(t.Context(), []pipeline.Cursor{{Key: key, State: "{}", UpdatedAt: time.Now()}})
}

// requireResumable checks which cursors have their state, for `status` and then for a source that starts.
func requireResumable(t *testing.T, cluster *Cluster, want string) {
	t.Helper()
	peeked, err := another(t, cluster).CursorStore().Peek(t.Context())
	must(t, err)
	read, err := another(t, cluster).CursorStore().Cursors(t.Context())
	must(t, err)
	for _, cursors := range [][]pipeline.Cursor{peeked, read} {
		got := ""
		for _, cursor := range cursors {
			if cursor.State != "" {
				got += cursor.Key
			}
		}
		if got != want {
			t.Fatalf("the cursors with a state are %q, want %q", got, want)
		}
	}
}

func testOutlivedCursors(t *testing.T, cluster *Cluster) {
	requireLoss := func(err error) {
		t.Helper()
		if err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), "no longer holds") {
			t.Fatalf("a running source got %v", err)
		}
	}
	running := cluster.CursorStore()
	publishTexts(t, cluster, "one", "two")
	must(t, savePosition(t, running, "a"))
	requireResumable(t, cluster, "a")

	remakeEvents(t, cluster, "the new topic", "grows past", "the old one's end")
	_, err := running.Cursors(t.Context())
	requireLoss(err)
	requireResumable(t, cluster, "")
	requireLoss(savePosition(t, running, "a"))

	// One source that has caught up does not vouch for another's cursor.
	restarted := another(t, cluster)
	store := restarted.CursorStore()
	publishTexts(t, restarted, "three")
	must(t, savePosition(t, store, "b"))
	requireResumable(t, cluster, "b")

	remakeEvents(t, cluster)
	requireResumable(t, cluster, "")

	// The loss may also come between a source's first event and its first cursor.
	first := another(t, cluster)
	store = first.CursorStore()
	_, err = store.Cursors(t.Context())
	must(t, err)
	publishTexts(t, first, "four")
	remakeEvents(t, cluster)
	publishTexts(t, first, "five", "six")
	requireLoss(savePosition(t, store, "c"))
	requireResumable(t, cluster, "")
}

func testCursorsWithNoReceipt(t *testing.T, used *Cluster) {
	unused, err := open(t, used.config)
	must(t, err)
	for _, cluster := range []*Cluster{used, unused} {
		publishTexts(t, cluster, "one", "two")
		must(t, cluster.CursorStore().write(t.Context(), []outgoing{{"a", []byte(`{"key":"a","state":"{}","updated_at":"2026-01-01T00:00:00Z"}`)}}))
	}
	requireResumable(t, used, "a")
	remakeEvents(t, used, "shorter")
	requireResumable(t, used, "")

	remakeEvents(t, unused)
	requireResumable(t, unused, "")
	publishTexts(t, unused, "by a source that dies", "before it saves a cursor")
	requireResumable(t, unused, "")
}

package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
	"github.com/mergehouse/mergehouse/test/sample"
)

var draining = WorkerOptions{Drain: true, SessionTimeout: 10 * time.Second, Ready: func() {}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config Config) (*Cluster, error) {
	t.Helper()
	config.TopicPrefix = kafkarig.Prefix()
	cluster, err := New(config, 3*time.Minute)
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster, cluster.CreateTopics(t.Context())
}

func wrap(events []schemas.Event) []schemas.Record {
	records := make([]schemas.Record, len(events))
	for i := range events {
		records[i].Event = events[i]
	}
	return records
}

// kept is a database in memory.
type kept []schemas.Record

func (k *kept) Write(_ context.Context, records []schemas.Record) error {
	*k = append(*k, records...)
	return nil
}

// deliver drains both topics and returns what reached the database.
func deliver(t *testing.T, cluster *Cluster, parse pipeline.Stage[schemas.Event, schemas.Record]) kept {
	t.Helper()
	_, err := cluster.Parse(t.Context(), parse, draining)
	must(t, err)
	var stored kept
	_, err = cluster.Sink(t.Context(), &stored, "one", draining)
	must(t, err)
	return stored
}

func textEvent(text string) schemas.Event {
	return schemas.Event{Format: schemas.EventFormat, Kind: schemas.KindText, Source: schemas.SourceDump, Repo: "example/one", Text: text}
}

func TestOnARealBroker(t *testing.T) {
	brokers := strings.Split(kafkarig.Brokers(t), ",")
	for name, test := range map[string]func(*testing.T, *Cluster){
		"events arrive once and in order": testDelivery,
		"bad messages block nothing":      testDeadLetters,
		"the size limit":                  testSizes,
		"every codec is read":             testCodecs,
		"the codec is a setting":          testCompression,
		"cursors outlive their events":    testOutlivedCursors,
		"so do those with no receipt":     testCursorsWithNoReceipt,
		"cursors":                         testCursors,
		"only committed transactions":     testTransactions,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, err := open(t, Config{Brokers: brokers})
			must(t, err)
			test(t, cluster)
		})
	}
}

func TestThreeBrokersLoseOne(t *testing.T) {
	first := kafkarig.Start(t, kafkarig.Options{})
	config := Config{Brokers: []string{first.Addr}}
	_, err := open(t, config) // leaves the groups' offsets on the broker that stays
	must(t, err)
	kafkarig.Start(t, kafkarig.Options{Join: first})
	third := kafkarig.Start(t, kafkarig.Options{Join: first})
	cluster, err := open(t, config)
	must(t, err)
	partitions, err := cluster.partitions(t.Context(), cluster.events)
	must(t, err)
	if replicas := len(partitions[0].Replicas); replicas != 3 {
		t.Fatalf("a partition has %d replicas", replicas)
	}
	missing := map[string]bool{}
	for round := range 2 {
		var events []schemas.Event
		for i := range 200 {
			event := textEvent(fmt.Sprint(round, "/", i))
			event.Repo, missing[event.Text] = fmt.Sprint("example/", i), true
			events = append(events, event)
		}
		must(t, cluster.Publisher().Write(t.Context(), events))
		third.Kill()
	}
	for _, record := range deliver(t, cluster, wrap) {
		delete(missing, record.Event.Text)
	}
	if len(missing) > 0 {
		t.Errorf("lost %v", missing)
	}
}

func testDelivery(t *testing.T, cluster *Cluster) {
	events := slices.Collect(sample.Events(sample.EventOptions{Options: sample.Options{Changes: 2000}, Repositories: 20, Pulls: true}))
	must(t, cluster.Publisher().Write(t.Context(), events))
	lags := func(database string) (parse, sink int64) {
		parse, sink, err := cluster.Lags(t.Context(), database)
		must(t, err)
		return parse, sink
	}
	if parse, sink := lags("one"); parse != int64(len(events)) || sink != 0 {
		t.Errorf("with %d events published, the lags are %d and %d", len(events), parse, sink)
	}
	want, got := kept(wrap(events)), deliver(t, cluster, wrap)
	byRepo := func(a, b schemas.Record) int { return strings.Compare(a.Event.Repo, b.Event.Repo) }
	slices.SortStableFunc(want, byRepo)
	slices.SortStableFunc(got, byRepo)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-published +stored):\n%.2000s", diff)
	}
	if parse, sink := lags("one"); parse != 0 || sink != 0 {
		t.Errorf("after a drain, the lags are %d and %d", parse, sink)
	}
	if _, sink := lags("another"); sink == 0 {
		t.Error("another database has no lag")
	}
	if again := len(deliver(t, cluster, wrap)); again > 0 {
		t.Errorf("a second drain delivered %d rows", again)
	}
}

// summary lists texts by their length, and dead letters by origin and reason.
func summary(cluster *Cluster, stored kept) (lines []string) {
	for _, record := range stored {
		if letter := record.Event.DeadLetter; letter == nil {
			lines = append(lines, fmt.Sprint(len(record.Event.Text), " bytes"))
		} else {
			origin := strings.TrimPrefix(letter.Origin, cluster.config.TopicPrefix)
			lines = append(lines, fmt.Sprintf("%s %s %.12q %.22s", record.Event.Repo, origin, letter.Payload, letter.Reason))
		}
	}
	return lines
}

func testDeadLetters(t *testing.T, cluster *Cluster) {
	good := textEvent("good")
	encoded, err := schemas.EncodeEvent(&good)
	must(t, err)
	must(t, topicWriter{cluster, cluster.records}.writePartition(t.Context(), 5, []outgoing{{"a/b", []byte("junk")}, {"a/b", []byte("MHR\x01................")}}))
	must(t, topicWriter{cluster, cluster.events}.writePartition(t.Context(), 3, []outgoing{
		{"A/B", []byte("\xff{")}, {"", nil}, {"a/b", []byte(`{"v":2}`)}, {"a/b", make([]byte, schemas.MaxEventBytes+1)}, {"", encoded},
	}))
	got := summary(cluster, deliver(t, cluster, wrap))
	slices.Sort(got)
	if diff := cmp.Diff([]string{
		` .events/3@1 "" not JSON: unexpected e`,
		`4 bytes`,
		`a/b .events/3@0 "\xff{" not JSON: invalid char`,
		`a/b .events/3@2 "{\"v\":2}" event format 2 is not `,
		`a/b .events/3@3 "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" event of 8388609 bytes`,
		`a/b .records/5@0 "junk" not a batch of records`,
		`a/b .records/5@1 "MHR\x01........" the batch of records i`,
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func testSizes(t *testing.T, cluster *Cluster) {
	const largest = schemas.MaxEventBytes - 100
	must(t, cluster.Publisher().Write(t.Context(), []schemas.Event{
		textEvent(noise(largest)), textEvent(strings.Repeat("x", schemas.MaxEventBytes)), textEvent("swell"), textEvent("last"),
	}))
	got := summary(cluster, deliver(t, cluster, func(events []schemas.Event) []schemas.Record {
		records := wrap(events)
		for i, event := range events {
			records[i].Changes = []schemas.Change{{Body: strings.Clone(event.Text), ReleaseNote: strings.Clone(event.Text)}}
			if event.Text == "swell" {
				records[i].Changes[0].Body = strings.Repeat("x", maxBatchBytes)
			}
		}
		return records
	}))
	if diff := cmp.Diff([]string{
		fmt.Sprint(largest, " bytes"),
		`example/one example/one "{\"v\":1,\"kind" event of 8388676 bytes`,
		`example/one example/one "{\"v\":1,\"kind" parsed, it takes 33554`,
		"4 bytes",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func testCodecs(t *testing.T, cluster *Cluster) {
	var want, got []string
	for _, codec := range []kafkago.Compression{0, kafkago.Gzip, kafkago.Snappy, kafkago.Lz4, kafkago.Zstd} {
		event := textEvent(codec.String())
		value, err := schemas.EncodeEvent(&event)
		must(t, err)
		must(t, cluster.retry(t.Context(), "test", func() error {
			reply, err := cluster.client.Produce(t.Context(), &kafkago.ProduceRequest{Topic: cluster.events, RequiredAcks: kafkago.RequireAll,
				Compression: codec, Records: kafkago.NewRecordReader(kafkago.Record{Value: kafkago.NewBytes(value)})})
			if err != nil {
				return err
			}
			return reply.Error
		}))
		want = append(want, event.Text)
	}
	for _, record := range deliver(t, cluster, wrap) {
		got = append(got, record.Event.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func testCursors(t *testing.T, cluster *Cluster) {
	cursor := func(key, repo string, second int64) pipeline.Cursor {
		return pipeline.Cursor{Key: key, Repo: repo, State: fmt.Sprint(second), UpdatedAt: time.Unix(second, 0).UTC()}
	}
	running := cluster.CursorStore()
	check := func(want ...pipeline.Cursor) {
		t.Helper()
		for _, store := range []*CursorStore{running, cluster.CursorStore()} {
			got, err := store.Cursors(t.Context())
			must(t, err)
			slices.SortFunc(got, func(a, b pipeline.Cursor) int { return strings.Compare(a.Key, b.Key) })
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("(-want +got):\n%s", diff)
			}
		}
	}
	check()
	must(t, running.SaveCursors(t.Context(), []pipeline.Cursor{cursor("api:a", "a", 1), cursor("git:a", "a", 3), cursor("git:b", "b", 1)}))
	must(t, running.SaveCursors(t.Context(), []pipeline.Cursor{cursor("git:a", "a", 2), cursor("git:b", "b", 2)}))
	check(cursor("api:a", "a", 1), cursor("git:a", "a", 3), cursor("git:b", "b", 2))
	must(t, cluster.CursorStore().Forget(t.Context(), "a"))
	check(cursor("git:b", "b", 2))
	must(t, running.SaveCursors(t.Context(), []pipeline.Cursor{cursor("git:a", "a", 1)}))
	check(cursor("git:a", "a", 1), cursor("git:b", "b", 2))
}

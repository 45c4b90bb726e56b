package kafka

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

// noise returns text that snappy cannot compress.
func noise(size int) string {
	text, random := make([]byte, size), rand.New(rand.NewPCG(uint64(size), 6))
	for i := range text {
		text[i] = 'a' + byte(random.IntN(26))
	}
	return string(text)
}

func TestSmallerLimits(t *testing.T) {
	const brokerDefault = 200_000
	capped := func(bytes int, properties ...string) []string {
		return []string{kafkarig.Start(t, kafkarig.Options{MaxMessageBytes: bytes, Properties: properties}).Addr}
	}
	hosted, strict := capped(8<<20), capped(1<<20, "message.max.bytes=200000",
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "allow.everyone.if.no.acl.found=true")
	for name, c := range map[string]struct {
		config Config
		// existing holds the settings of topics that are there before mergehouse.
		existing []kafkago.ConfigEntry
		limit    int
		// compressed says that a larger message fits if it compresses.
		compressed bool
	}{
		"a cap of 8 MiB":       {Config{Brokers: hosted}, nil, 8 << 20, true},
		"the broker's default": {Config{Brokers: strict}, nil, brokerDefault, true},
		"the flag":             {Config{Brokers: hosted, MaxMessageBytes: minMessageBytes}, nil, minMessageBytes, false},
		"topics that exist": {Config{Brokers: hosted}, []kafkago.ConfigEntry{
			{ConfigName: "max.message.bytes", ConfigValue: "100000"}, {ConfigName: "compression.type", ConfigValue: "uncompressed"},
		}, 100_000, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.config.TopicPrefix = kafkarig.Prefix()
			cluster, err := New(c.config, 3*time.Minute)
			must(t, err)
			defer cluster.Close()
			if c.existing != nil {
				createTopics(t, cluster, c.existing, cluster.events, cluster.records)
			}
			must(t, cluster.CreateTopics(t.Context()))
			testLimit(t, cluster, c.limit, c.compressed)
		})
	}
	t.Run("no right to ask", func(t *testing.T) {
		t.Parallel()
		cluster, err := open(t, Config{Brokers: strict})
		must(t, err)
		testUntoldLimit(t, cluster, brokerDefault)
	})
}

func createTopics(t *testing.T, cluster *Cluster, settings []kafkago.ConfigEntry, topics ...string) {
	t.Helper()
	for _, topic := range topics {
		reply, err := cluster.client.CreateTopics(t.Context(), &kafkago.CreateTopicsRequest{
			Topics: []kafkago.TopicConfig{{Topic: topic, NumPartitions: newPartitions, ReplicationFactor: 1, ConfigEntries: settings}}})
		must(t, err)
		must(t, reply.Errors[topic])
	}
}

func testLimit(t *testing.T, cluster *Cluster, limit int, compressed bool) {
	// The parser repeats each text, so the second fits as an event but not as a record.
	tooLarge, swells, repetitive := noise(limit-80), noise(limit*3/4), strings.Repeat("x", limit*3/4)
	events := []schemas.Event{textEvent(tooLarge), textEvent(swells), textEvent(repetitive),
		schemas.Refuse("test", "example/one", "elsewhere", []byte(noise(limit)), errors.New(noise(limit)))}
	for i := range 40 { // too many for one batch of a small topic
		events = append(events, textEvent(noise(20_000+i)))
	}
	publisher := cluster.Publisher()
	must(t, publisher.Write(t.Context(), events))
	if refused := publisher.DeadLetters(); refused != 1 {
		t.Errorf("the publisher counts %d dead letters", refused)
	}
	stored := deliver(t, cluster, func(events []schemas.Event) []schemas.Record {
		records := wrap(events)
		for i, event := range events {
			records[i].Changes = []schemas.Change{{Body: strings.ToUpper(event.Text)}}
		}
		return records
	})
	if len(stored) != len(events) {
		t.Fatalf("stored %d of %d events", len(stored), len(events))
	}
	refusedBy := map[int]string{0: cluster.events, 1: cluster.records, 3: events[3].DeadLetter.Reason[:100]}
	if !compressed {
		refusedBy[2] = cluster.records
	}
	for i, record := range stored {
		reason, refused := refusedBy[i]
		if letter := record.Event.DeadLetter; !refused && record.Event.Text != events[i].Text {
			t.Errorf("event %d did not arrive whole: %.200v", i, letter)
		} else if refused && (letter == nil || !strings.Contains(letter.Reason, reason) || len(letter.Payload) == 0 || letter.Size < int64(limit/2)) {
			t.Errorf("event %d is not a dead letter with %q, a payload and its size", i, reason)
		}
	}
}

func testUntoldLimit(t *testing.T, cluster *Cluster, limit int) {
	var rights []kafkago.ACLEntry
	for _, operation := range []kafkago.ACLOperationType{kafkago.ACLOperationTypeRead, kafkago.ACLOperationTypeWrite} {
		rights = append(rights, kafkago.ACLEntry{ResourceType: kafkago.ResourceTypeTopic, ResourceName: cluster.config.TopicPrefix,
			ResourcePatternType: kafkago.PatternTypePrefixed, Principal: "User:*", Host: "*", Operation: operation, PermissionType: kafkago.ACLPermissionTypeAllow})
	}
	reply, err := cluster.client.CreateACLs(t.Context(), &kafkago.CreateACLsRequest{ACLs: rights})
	must(t, err)
	must(t, errors.Join(reply.Errors...))
	must(t, cluster.retry(t.Context(), "test", func() error {
		if _, err := cluster.describeLimit(t.Context(), cluster.events); !errors.Is(err, kafkago.TopicAuthorizationFailed) {
			return errors.New("the ACLs are not in force yet")
		}
		return nil
	}))
	must(t, cluster.Publisher().Write(t.Context(), []schemas.Event{textEvent("small")}))
	if err := cluster.Publisher().Write(t.Context(), []schemas.Event{textEvent(noise(limit))}); err == nil || !strings.Contains(err.Error(), "--kafka-max-message-bytes") {
		t.Errorf("a batch over the limit gave %v", err)
	}
	requireTexts(t, deliver(t, cluster, wrap), "small")
}

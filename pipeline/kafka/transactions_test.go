package kafka

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/mergehouse/mergehouse/schemas"
)

// transactor is a transactional producer of events on partition 0.
type transactor struct {
	t        *testing.T
	cluster  *Cluster
	id       string
	session  *kafkago.ProducerSession
	sequence uint32
}

func newTransactor(t *testing.T, cluster *Cluster, name string) *transactor {
	p := &transactor{t: t, cluster: cluster, id: cluster.events + name}
	p.call(func() error {
		reply, err := cluster.client.InitProducerID(t.Context(), &kafkago.InitProducerIDRequest{
			TransactionalID: p.id, TransactionTimeoutMs: 600_000, ProducerID: -1, ProducerEpoch: -1})
		if err != nil {
			return err
		}
		p.session = reply.Producer
		return reply.Error
	})
	return p
}

func (p *transactor) call(try func() error) {
	p.t.Helper()
	must(p.t, p.cluster.retry(p.t.Context(), "test", try))
}

func encodedText(t *testing.T, text string) []byte {
	event := textEvent(text)
	value, err := schemas.EncodeEvent(&event)
	must(t, err)
	return value
}

// send adds an event to the open transaction, or begins one with it.
func (p *transactor) send(text string) {
	ctx, topic := p.t.Context(), p.cluster.events
	p.call(func() error {
		reply, err := p.cluster.client.AddPartitionsToTxn(ctx, &kafkago.AddPartitionsToTxnRequest{TransactionalID: p.id,
			ProducerID: p.session.ProducerID, ProducerEpoch: p.session.ProducerEpoch, Topics: map[string][]kafkago.AddPartitionToTxn{topic: {{}}}})
		if err != nil {
			return err
		}
		return reply.Topics[topic][0].Error
	})
	var framed bytes.Buffer
	set := protocol.RecordSet{Version: 2, Attributes: protocol.Transactional,
		Records: kafkago.NewRecordReader(kafkago.Record{Value: kafkago.NewBytes(encodedText(p.t, text))})}
	_, err := set.WriteTo(&framed)
	must(p.t, err)
	// The library writes no producer into a batch's header.
	batch := framed.Bytes()[4:]
	binary.BigEndian.PutUint64(batch[43:], uint64(p.session.ProducerID))
	binary.BigEndian.PutUint16(batch[51:], uint16(p.session.ProducerEpoch))
	binary.BigEndian.PutUint32(batch[53:], p.sequence)
	binary.BigEndian.PutUint32(batch[17:], crc32.Checksum(batch[21:], crc32.MakeTable(crc32.Castagnoli)))
	p.sequence++
	p.call(func() error {
		reply, err := p.cluster.client.RawProduce(ctx, &kafkago.RawProduceRequest{Topic: topic, RequiredAcks: kafkago.RequireAll,
			TransactionalID: p.id, RawRecords: protocol.RawRecordSet{Reader: bytes.NewReader(framed.Bytes())}})
		if err != nil {
			return err
		}
		return reply.Error
	})
}

func (p *transactor) end(commit bool) {
	p.call(func() error {
		reply, err := p.cluster.client.EndTxn(p.t.Context(), &kafkago.EndTxnRequest{TransactionalID: p.id,
			ProducerID: p.session.ProducerID, ProducerEpoch: p.session.ProducerEpoch, Committed: commit})
		if err != nil {
			return err
		}
		return reply.Error
	})
}

func requireTexts(t *testing.T, stored kept, want ...string) {
	t.Helper()
	var got []string
	for _, record := range stored {
		got = append(got, record.Event.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("stored %.40q, want %.40q", got, want)
	}
}

func testTransactions(t *testing.T, cluster *Cluster) {
	one, two := newTransactor(t, cluster, "one"), newTransactor(t, cluster, "two")
	plain := func(text string) {
		must(t, topicWriter{cluster, cluster.events}.writePartition(t.Context(), 0, []outgoing{{"", encodedText(t, text)}}))
	}
	one.send("committed first")
	one.end(true)
	one.send("aborted")
	two.send("committed beside it")
	plain("plain")
	for range 3 { // so that a fetch begins inside the transaction
		one.send(strings.Repeat("x", fetchBytes/2))
	}
	one.end(false)
	two.end(true)
	one.send("committed after it")
	one.end(true)
	two.send("open")
	plain("held back")

	// A drain must not report success while an event that was published before it is held back.
	impatient, err := New(cluster.config, time.Second)
	must(t, err)
	defer impatient.Close()
	for began := time.Now(); err == nil || !strings.Contains(err.Error(), "open transaction"); {
		// Any slow answer may use up so little patience.
		if _, err = impatient.Parse(t.Context(), wrap, draining); err == nil || time.Since(began) > cluster.patience {
			t.Fatalf("a drain behind an open transaction ended with %v", err)
		}
	}
	if lag, _, err := cluster.Lags(t.Context(), "one"); err != nil || lag < 2 {
		t.Errorf("with two messages held back, the lag is %d: %v", lag, err)
	}
	two.end(false)
	requireTexts(t, deliver(t, cluster, wrap), "committed first", "committed beside it", "plain", "committed after it", "held back")

	// The topic now ends in a control record, which is neither lag nor a gap.
	requireTexts(t, deliver(t, cluster, wrap))
	if lag, _, err := cluster.Lags(t.Context(), "one"); err != nil || lag != 0 {
		t.Errorf("after a drain, the lag is %d: %v", lag, err)
	}
}

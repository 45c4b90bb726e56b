package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline/kafka/rawfetch"
)

// receipt is what the events topic has acknowledged. Cursors are good only while
// the topic still holds it. A topic's id would do for a topic that was made again,
// but kafka-go cannot ask for it, and it would not show a log that was cut short.
type receipt struct {
	// Generation rises each time that the topic is found to have lost events.
	Generation int     `json:"generation"`
	Ends       offsets `json:"ends,omitempty"`
	// Sample tells the topic from a new one that has grown past Ends.
	Sample sampleMessage `json:"sample,omitzero"`
}

type sampleMessage struct {
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	Hash      uint64 `json:"xxh3,string"`
}

// merged returns a receipt for both. It has the other's sample only if r has none.
func (r receipt) merged(other receipt) receipt {
	ends := offsets{}
	maps.Copy(ends, r.Ends)
	for partition, end := range other.Ends {
		ends[partition] = max(ends[partition], end)
	}
	if r.Ends = ends; r.Sample == (sampleMessage{}) {
		r.Sample = other.Sample
	}
	return r
}

// acknowledged gathers a receipt for what this process publishes. Its sample is
// the earliest, so that a topic replaced at any later moment fails the check.
type acknowledged struct {
	mu      sync.Mutex
	receipt receipt
}

func (a *acknowledged) add(partition int, offset int64, messages []outgoing) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.receipt = a.receipt.merged(receipt{Ends: offsets{partition: offset + int64(len(messages))},
		Sample: sampleMessage{partition, offset, xxh3.Hash(messages[0].value)}})
}

// take returns the receipt and begins another.
func (a *acknowledged) take() (taken receipt) {
	a.mu.Lock()
	defer a.mu.Unlock()
	taken, a.receipt = a.receipt, receipt{}
	return taken
}

// honors reports whether the events topic holds all that the receipts name, or
// did until retention removed it. Parse reports what retention took unread.
func (c *Cluster) honors(ctx context.Context, receipts ...receipt) (bool, error) {
	var all receipt
	samples := map[sampleMessage]bool{}
	for _, r := range receipts {
		all, samples[r.Sample] = all.merged(r), true
	}
	delete(samples, sampleMessage{})
	if len(all.Ends) == 0 {
		return true, nil
	}
	partitions, err := c.partitions(ctx, c.events)
	if err == nil && slices.Max(all.Ends.partitions()) >= len(partitions) {
		c.transport.CloseIdleConnections() // the cached metadata may predate added partitions
	}
	ends, err := c.ends(ctx, c.events)
	if err != nil {
		return false, err
	}
	for partition, end := range all.Ends {
		if ends[partition] < end {
			return false, nil
		}
	}
	for sample := range samples {
		if held, err := c.hasMessage(ctx, sample); !held {
			return false, err
		}
	}
	return true, nil
}

// hasMessage looks for a message whose offset is below the end of its partition.
func (c *Cluster) hasMessage(ctx context.Context, sample sampleMessage) (bool, error) {
	// It reads one batch, and uncommitted, since an open transaction may come before it.
	results, err := c.fetchFromLeader(ctx, rawfetch.Request{Topic: c.events, Partitions: []int{sample.Partition},
		Offsets: offsets{sample.Partition: sample.Offset}, MaxBytes: 1, Isolation: kafkago.ReadUncommitted})
	switch {
	case err != nil:
		return false, err
	case len(results) == 0:
		return false, fmt.Errorf("fetch %s/%d: %w", c.events, sample.Partition, kafkago.OffsetNotAvailable)
	case errors.Is(results[0].err, kafkago.OffsetOutOfRange):
		return true, nil // retention
	}
	return slices.ContainsFunc(results[0].messages, func(message incoming) bool {
		return message.offset == sample.Offset && xxh3.Hash(message.value) == sample.Hash
	}), results[0].err
}

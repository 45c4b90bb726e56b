package kafka

import (
	"context"
	"fmt"
	"log/slog"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

// GapError says that messages which a group has not read are no longer in the topic.
type GapError struct {
	stage, topic     string
	partition        int
	want, start, end int64
}

func (e *GapError) Error() string {
	what := fmt.Sprintf("offsets %d to %d of %s/%d were deleted before %s read them", e.want, e.start-1, e.topic, e.partition, e.stage)
	if e.want > e.end {
		what = fmt.Sprintf("%s/%d ends at offset %d, but %s has read it up to %d, so the broker has lost messages", e.topic, e.partition, e.end, e.stage, e.want)
	}
	return fmt.Sprintf("%s. To recover, run `mergehouse %s --drain --skip-lost` once, "+
		"then publish every source again with `mergehouse backfill --full --kafka ...`", what, e.stage)
}

// crossGap returns where to go on after the broker has refused an offset.
func (c *claim) crossGap(ctx context.Context, partition int, want int64) (int64, error) {
	starts, err := c.bounds(ctx, c.topic, []int{partition}, kafkago.FirstOffset)
	if err != nil {
		return want, err
	}
	ends, err := c.bounds(ctx, c.topic, []int{partition}, kafkago.LastOffset)
	if err != nil {
		return want, err
	}
	start, end := starts[partition], ends[partition]
	switch {
	case start <= want && want <= end:
		return want, kafkago.OffsetNotAvailable // a new leader was still catching up
	case !c.SkipLost:
		return want, &GapError{c.stage, c.topic, partition, want, start, end}
	}
	metrics.Skipped.WithLabelValues("lost from Kafka").Add(float64(max(0, start-want)))
	slog.Warn("skipping lost messages; the tables are incomplete until `backfill --full` has run",
		"topic", c.topic, "partition", partition, "from", want, "to", start)
	return start, nil
}

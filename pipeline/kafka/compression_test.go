package kafka

import (
	"context"
	"net"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/produce"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// oneCodec stands before the broker and refuses every other codec, which Apache Kafka cannot be set to do.
type oneCodec struct {
	broker  kafkago.RoundTripper
	codec   kafkago.Compression
	refusal kafkago.Error
}

func (o oneCodec) RoundTrip(ctx context.Context, addr net.Addr, request kafkago.Request) (kafkago.Response, error) {
	if sent, ok := request.(*produce.Request); ok && sent.Topics[0].Partitions[0].RecordSet.Attributes.Compression() != o.codec {
		return &produce.Response{Topics: []produce.ResponseTopic{{Partitions: []produce.ResponsePartition{{ErrorCode: int16(o.refusal)}}}}}, nil
	}
	return o.broker.RoundTrip(ctx, addr, request)
}

func testCompression(t *testing.T, cluster *Cluster) {
	publish := func(setting string, takes kafkago.Compression, refusal kafkago.Error) error {
		config := cluster.config
		config.Compression = setting
		source, err := New(config, cluster.patience)
		must(t, err)
		defer source.Close()
		source.client.Transport = oneCodec{source.transport, takes, refusal}
		return source.Publisher().Write(t.Context(), []schemas.Event{textEvent(setting)})
	}
	for _, refusal := range []kafkago.Error{43, 76} {
		if err := publish("", kafkago.Gzip, refusal); err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), "--kafka-compression") {
			t.Errorf("error %d gave %v, want a lasting error that names the flag", refusal, err)
		}
	}
	settings := []string{"none", "gzip", "snappy", "lz4", "zstd"} // in the order of their codes
	for code, setting := range settings {
		must(t, publish(setting, kafkago.Compression(code), 76))
	}
	requireTexts(t, deliver(t, cluster, wrap), settings...)
}

package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress"
	"github.com/segmentio/kafka-go/compress/snappy"
)

// DefaultCompression is the quickest codec of those that every client reads.
const DefaultCompression = "snappy"

// The library keeps its codecs in globals. Snappy's faster mode halves its time.
func init() { compress.SnappyCodec.Compression = snappy.FasterCompression }

func (c *Config) codec() (codec kafkago.Compression, err error) {
	if codec.UnmarshalText([]byte(strings.ToLower(cmp.Or(c.Compression, DefaultCompression)))) != nil {
		err = fmt.Errorf("--kafka-compression is %q; use none, gzip, snappy, lz4 or zstd", c.Compression)
	}
	return codec, err
}

// refusesCodec includes the answer of Event Hubs, which blames the message format.
func refusesCodec(err error) bool {
	return errors.Is(err, kafkago.UnsupportedCompressionType) || errors.Is(err, kafkago.UnsupportedForMessageFormat)
}

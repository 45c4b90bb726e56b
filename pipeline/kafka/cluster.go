// Package kafka carries events and records between workers, at least once.
//
// Sources publish JSON events to PREFIX.events and keep their cursors in
// PREFIX.cursors. The parse group turns events into PREFIX.records, which one
// sink group per database stores. Each worker feeds a [pipeline.Loop], and
// commits an offset only after a Flush that covers it.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
)

const (
	clientID       = "mergehouse"
	dialTimeout    = 5 * time.Second
	requestTimeout = 15 * time.Second
	// metadataTTL is how long a moved leader or an added partition can go unseen.
	// The library also takes it as the deadline of a metadata request.
	metadataTTL = 3 * time.Second
)

// Cluster is a connection to the topics of one prefix.
type Cluster struct {
	config   Config
	patience time.Duration
	codec    kafkago.Compression
	// The library's groups connect through a Dialer, and all else through a Transport.
	dialer    *kafkago.Dialer
	transport *kafkago.Transport
	client    *kafkago.Client

	events, records, cursors string
	// limits maps topics to their sizeLimit.
	limits    sync.Map
	published acknowledged
}

// New checks the config. It does not connect. Calls that meet a transient error
// retry for as long as patience.
func New(config Config, patience time.Duration) (*Cluster, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	secure, err := config.tls()
	if err != nil {
		return nil, err
	}
	login, err := config.mechanism()
	if err != nil {
		return nil, err
	}
	codec, err := config.codec()
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, patience: patience, codec: codec,
		events: config.TopicPrefix + ".events", records: config.TopicPrefix + ".records", cursors: config.TopicPrefix + ".cursors"}
	c.dialer = &kafkago.Dialer{ClientID: clientID, Timeout: dialTimeout, TLS: secure, SASLMechanism: login}
	c.transport = &kafkago.Transport{ClientID: clientID, DialTimeout: dialTimeout, TLS: secure, SASL: login,
		MetadataTTL: metadataTTL, MetadataTopics: []string{c.events, c.records, c.cursors}}
	c.client = &kafkago.Client{Addr: kafkago.TCP(config.Brokers...), Transport: c.transport, Timeout: requestTimeout}
	return c, nil
}

// Close drops the connections.
func (c *Cluster) Close() { c.transport.CloseIdleConnections() }

func (c *Cluster) parseGroup() string { return c.config.TopicPrefix + ".parse" }

// sinkGroup is named for the database, so that a new one replays the topic.
func (c *Cluster) sinkGroup(databaseID string) string {
	return c.config.TopicPrefix + ".sink." + databaseID
}

// retry calls try until it succeeds or meets an error that waiting cannot cure.
func (c *Cluster) retry(ctx context.Context, step string, try func() error) error {
	return pipeline.Retry(ctx, step, c.patience, func() error {
		err := try()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		}
		return c.classify(err)
	})
}

// refusals are the broker's answers that need an operator.
var refusals = []kafkago.Error{
	kafkago.SASLAuthenticationFailed, kafkago.UnsupportedSASLMechanism, kafkago.IllegalSASLState,
	kafkago.TopicAuthorizationFailed, kafkago.GroupAuthorizationFailed, kafkago.ClusterAuthorizationFailed,
	kafkago.MessageSizeTooLarge, kafkago.RecordListTooLarge, kafkago.InvalidRecord, kafkago.InvalidTimestamp,
	kafkago.InvalidTopic, kafkago.InvalidConfiguration, kafkago.PolicyViolation,
	kafkago.InvalidSessionTimeout, kafkago.InconsistentGroupProtocol, kafkago.UnsupportedVersion,
	kafkago.UnsupportedCompressionType, kafkago.UnsupportedForMessageFormat,
}

// classify names the cluster in err, and marks it transient unless it is a refusal.
func (c *Cluster) classify(err error) error {
	if errors.As(err, new(*GapError)) {
		return err
	}
	err = fmt.Errorf("kafka at %s: %w", strings.Join(c.config.Brokers, ","), err)
	if code, answered := errors.AsType[kafkago.Error](err); answered && slices.Contains(refusals, code) {
		return err
	}
	alert, isNetwork := errors.AsType[*net.OpError](err)
	if errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError)) ||
		isNetwork && alert.Op == "remote error" {
		return fmt.Errorf("%w; check --kafka-ca, --kafka-cert and --kafka-key", err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// This is all that a broker says to a client that speaks the wrong protocol.
		err = fmt.Errorf("%w (if this lasts, check --kafka-tls and --kafka-sasl)", err)
	}
	return pipeline.Transient(err)
}

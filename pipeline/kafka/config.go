package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

// Config says which cluster to use and how to log in.
type Config struct {
	Brokers     []string
	TopicPrefix string
	// Compression is "none", "gzip", "snappy", "lz4" or "zstd". Empty means [DefaultCompression].
	Compression string
	// MaxMessageBytes, unless it is 0, is taken as the topics' limit without asking the cluster.
	MaxMessageBytes int

	// TLS is implied by any of the three PEM files. KeyFile defaults to CertFile.
	TLS                       bool
	CAFile, CertFile, KeyFile string

	// SASL is "", "plain", "scram-sha-256" or "scram-sha-512".
	SASL, User, Password string
}

var (
	brokerPattern = regexp.MustCompile(`^([\w.-]+|\[[\w:.%]+\]):\d{1,5}$`)
	prefixPattern = regexp.MustCompile(`^[\w.-]{1,200}$`)
)

func (c *Config) validate() error {
	for i, broker := range c.Brokers {
		if !brokerPattern.MatchString(broker) {
			// Not quoted: a URL typed here may hold a password.
			return fmt.Errorf("broker %d of --kafka is not HOST:PORT, such as localhost:9092", i+1)
		}
	}
	if !prefixPattern.MatchString(c.TopicPrefix) {
		return errors.New("--topic-prefix takes 1 to 200 letters, digits, dots, dashes and underscores")
	}
	if c.MaxMessageBytes != 0 && (c.MaxMessageBytes < minMessageBytes || c.MaxMessageBytes > topicMessageBytes) {
		return fmt.Errorf("--kafka-max-message-bytes must be from %d to %d", minMessageBytes, topicMessageBytes)
	}
	return nil
}

func (c *Config) tls() (*tls.Config, error) {
	if !c.TLS && c.CAFile+c.CertFile+c.KeyFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		authorities, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("--kafka-ca: %s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile+c.KeyFile != "" {
		identity, err := tls.LoadX509KeyPair(c.CertFile, cmp.Or(c.KeyFile, c.CertFile))
		if err != nil {
			return nil, fmt.Errorf("--kafka-cert and --kafka-key: %w", err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	return config, nil
}

func (c *Config) mechanism() (sasl.Mechanism, error) {
	if c.SASL == "" && c.User == "" {
		return nil, nil
	}
	if c.SASL == "" || c.User == "" || c.Password == "" {
		return nil, errors.New("a Kafka login needs --kafka-sasl, --kafka-user, and MERGEHOUSE_KAFKA_PASSWORD or --kafka-password-file")
	}
	var hash scram.Algorithm
	switch strings.ToLower(c.SASL) {
	case "plain":
		return plain.Mechanism{Username: c.User, Password: c.Password}, nil
	case "scram-sha-256":
		hash = scram.SHA256
	case "scram-sha-512":
		hash = scram.SHA512
	default:
		return nil, fmt.Errorf("--kafka-sasl is %q; use plain, scram-sha-256 or scram-sha-512", c.SASL)
	}
	mechanism, err := scram.Mechanism(hash, c.User, c.Password)
	if err != nil {
		// The library's error quotes the password.
		return nil, errors.New("the Kafka user or password holds a character that SCRAM forbids")
	}
	return mechanism, nil
}

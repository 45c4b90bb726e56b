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
)

// Config says which cluster to use and how to log in.
type Config struct {
	Brokers     []string
	TopicPrefix string
	// Compression is "none", "gzip", "snappy", "lz4" or "zstd". Empty means [DefaultCompression].
	Compression string
	// MaxMessageBytes, unless it is 0, is taken as the topics' limit without asking the cluster.
	MaxMessageBytes int

	// TLS is implied by any of the three PEM files, and by MSK's login. KeyFile defaults to CertFile.
	TLS                       bool
	CAFile, CertFile, KeyFile string

	// SASL is "", "plain", "scram-sha-256", "scram-sha-512", "oauthbearer" or "aws-msk-iam".
	SASL, User, Password string

	// OAUTHBEARER reads its token from TokenFile, or gets it from TokenURL as the
	// client User with the secret Password. Extensions are KEY=VALUE.
	TokenFile, TokenURL string
	Scopes, Extensions  []string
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
	if !c.TLS && c.CAFile+c.CertFile+c.KeyFile == "" && !strings.EqualFold(c.SASL, mskIAM) {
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

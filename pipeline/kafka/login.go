package kafka

import (
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

const mskIAM = "aws-msk-iam"

// mechanism returns nil if there is no login.
func (c *Config) mechanism() (sasl.Mechanism, error) {
	name := strings.ToLower(c.SASL)
	if name != "oauthbearer" && (c.TokenURL+c.TokenFile != "" || len(c.Scopes)+len(c.Extensions) > 0) {
		return nil, errors.New("--kafka-token-url, --kafka-token-file, --kafka-scope and --kafka-sasl-extension need --kafka-sasl oauthbearer")
	}
	switch {
	case name == "" && c.User == "":
		return nil, nil
	case name == "oauthbearer":
		return c.oauthBearer()
	case name == mskIAM:
		return mskBearer()
	case name == "" || c.User == "" || c.Password == "":
		return nil, errors.New("a Kafka login needs --kafka-sasl, --kafka-user, and MERGEHOUSE_KAFKA_PASSWORD or --kafka-password-file")
	case name == "plain":
		return plain.Mechanism{Username: c.User, Password: c.Password}, nil
	case name == "scram-sha-256":
		return c.scram(scram.SHA256)
	case name == "scram-sha-512":
		return c.scram(scram.SHA512)
	}
	return nil, fmt.Errorf("--kafka-sasl is %q; use plain, scram-sha-256, scram-sha-512, oauthbearer or %s", c.SASL, mskIAM)
}

func (c *Config) scram(hash scram.Algorithm) (sasl.Mechanism, error) {
	mechanism, err := scram.Mechanism(hash, c.User, c.Password)
	if err != nil {
		// The library's error quotes the password.
		return nil, errors.New("the Kafka user or password holds a character that SCRAM forbids")
	}
	return mechanism, nil
}

package kafka

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"golang.org/x/oauth2"
)

var (
	tokenPattern     = regexp.MustCompile(`^[!-~]+$`)
	extensionPattern = regexp.MustCompile(`^[A-Za-z]+=[ -~]+$`)
)

// bearer is the SASL mechanism OAUTHBEARER of RFC 7628, which kafka-go lacks.
// Each new connection asks tokens for a current one.
type bearer struct {
	tokens oauth2.TokenSource
	// extensions are KEY=VALUE.
	extensions []string
}

func (bearer) Name() string { return "OAUTHBEARER" }

func (b bearer) Start(context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.tokens.Token()
	if err != nil {
		return nil, nil, err
	}
	if !tokenPattern.MatchString(token.AccessToken) {
		return nil, nil, errors.New("the OAuth token is not one word of printable ASCII")
	}
	fields := append([]string{"n,,", "auth=Bearer " + token.AccessToken}, b.extensions...)
	return b, []byte(strings.Join(fields, "\x01") + "\x01\x01"), nil
}

// Next takes the broker's answer, which is empty unless it refuses the token.
func (bearer) Next(_ context.Context, answer []byte) (done bool, response []byte, err error) {
	if len(answer) > 0 {
		return false, nil, fmt.Errorf("the broker refused the token with %.200s: %w", answer, kafkago.SASLAuthenticationFailed)
	}
	return true, nil, nil
}

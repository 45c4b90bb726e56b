package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenReuse is how long a token serves new connections when its end is not known.
const tokenReuse = time.Minute

// tokenFunc is an [oauth2.TokenSource].
type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

func (c *Config) oauthBearer() (sasl.Mechanism, error) {
	switch {
	case slices.ContainsFunc(c.Extensions, func(extension string) bool { return !extensionPattern.MatchString(extension) }):
		return nil, errors.New("--kafka-sasl-extension takes KEY=VALUE, with only letters in KEY")
	case c.TokenFile != "" && c.TokenURL == "":
		_, err := c.readToken()
		return bearer{tokenFunc(c.readToken), c.Extensions}, err
	case c.TokenFile != "" || c.TokenURL == "" || c.User == "" || c.Password == "":
		return nil, errors.New("oauthbearer needs either --kafka-token-file, or --kafka-token-url with the client's id in --kafka-user " +
			"and its secret in MERGEHOUSE_KAFKA_PASSWORD or --kafka-password-file")
	case !keepsSecrets(c.TokenURL):
		return nil, errors.New("--kafka-token-url must be https://, or http:// on this machine, with no user or password in it")
	}
	return bearer{oauth2.ReuseTokenSource(nil, tokenFunc(c.requestToken)), c.Extensions}, nil
}

func keepsSecrets(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// readToken reads the file each time, since another program renews it.
func (c *Config) readToken() (*oauth2.Token, error) {
	text, err := os.ReadFile(c.TokenFile)
	if err != nil {
		// The path stays out, in case the token itself was given in its place.
		return nil, fmt.Errorf("--kafka-token-file: %w", errors.Unwrap(err))
	}
	return &oauth2.Token{AccessToken: strings.TrimSpace(string(text))}, nil
}

// requestToken uses the client credentials grant.
func (c *Config) requestToken() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	token, err := (&clientcredentials.Config{ClientID: c.User, ClientSecret: c.Password, TokenURL: c.TokenURL, Scopes: c.Scopes}).Token(ctx)
	if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered {
		// The library's error quotes the reply, which may quote the secret.
		status := refusal.Response.StatusCode
		err = fmt.Errorf("--kafka-token-url answered %d %.40q", status, refusal.ErrorCode)
		if status < 500 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
			err = fmt.Errorf("%w: %w", err, kafkago.SASLAuthenticationFailed)
		}
		return nil, err
	} else if err != nil {
		// Not wrapped, or it would be explained as a fault of the broker's TLS.
		return nil, errors.New("--kafka-token-url: " + err.Error())
	}
	if token.Expiry.IsZero() {
		token.Expiry = time.Now().Add(tokenReuse)
	}
	return token, nil
}

// mskBearer signs tokens for Amazon MSK with the AWS SDK's default credentials.
func mskBearer() (sasl.Mechanism, error) {
	region := os.Getenv("AWS_REGION")
	if region == "" {
		return nil, fmt.Errorf("--kafka-sasl %s needs the cluster's region in AWS_REGION", mskIAM)
	}
	return bearer{tokens: oauth2.ReuseTokenSource(nil, tokenFunc(func() (*oauth2.Token, error) {
		ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
		defer cancel()
		token, _, err := signer.GenerateAuthToken(ctx, region)
		if err != nil {
			return nil, errors.New("sign in to MSK: " + err.Error())
		}
		// A role's credentials may end before the token that they signed.
		return &oauth2.Token{AccessToken: token, Expiry: time.Now().Add(tokenReuse)}, nil
	}))}, nil
}

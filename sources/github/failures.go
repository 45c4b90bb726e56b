package github

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v60/github"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

var (
	// errTooSlow is a failure that a smaller page may avoid.
	errTooSlow = errors.New("GitHub gave up on the request")
	// errCredentials would fail every other request too.
	errCredentials = errors.New("GitHub refused the credentials")
)

// limit is a refusal to wait out.
type limit struct {
	kind string // "primary" or "secondary"
	// wait is zero if GitHub did not say how long.
	wait time.Duration
}

func (l limit) Error() string { return "GitHub's " + l.kind + " rate limit" }

// limitOf reads a refusal's headers in the order that GitHub documents.
func limitOf(answer reply) limit {
	if seconds, err := strconv.ParseUint(answer.header.Get("Retry-After"), 10, 31); err == nil {
		return limit{"secondary", max(time.Duration(seconds)*time.Second, time.Second)}
	}
	reset, err := strconv.ParseInt(answer.header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && answer.header.Get("X-RateLimit-Remaining") == "0" {
		return limit{"primary", max(time.Unix(reset, 0).Sub(answer.now()), time.Second)}
	}
	return limit{kind: "secondary"}
}

// pause is the wait after the given number of earlier refusals in a row. No limit lasts over an hour.
func (l limit) pause(refusals int) time.Duration {
	if l.wait == 0 {
		return time.Minute << min(refusals, 4)
	}
	return min(l.wait, time.Hour)
}

// call runs try until it succeeds or fails for good.
func (c *Client) call(ctx context.Context, try func() error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for refusals := 0; ; refusals++ {
		err := pipeline.Retry(ctx, "github", patience, try)
		reached, limited := errors.AsType[limit](err)
		if !limited {
			return err
		}
		pause := reached.pause(refusals)
		fields := []any{"limit", reached.kind, "for", pause, "until", time.Now().Add(pause).Format(time.TimeOnly)}
		if c.anonymous {
			fields = append(fields, "hint", "set GITHUB_TOKEN for a far larger quota")
		}
		slog.Warn("waiting for GitHub's rate limit", fields...)
		metrics.RateLimitWait.WithLabelValues(reached.kind).Add(pause.Seconds())
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// unanswered sorts the failure of a request that got no response.
func (c *Client) unanswered(err error) error {
	if app, failed := errors.AsType[*ghinstallation.HTTPError](err); failed && app.Response != nil {
		defer app.Response.Body.Close()
		if status := app.Response.StatusCode; status < 500 && status != http.StatusTooManyRequests {
			return fmt.Errorf("%w with status %d: check the App's id, installation and key", errCredentials, status)
		}
	}
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case !c.answered && network != nil && network.Op == "dial": // more likely a wrong URL than an outage
		return fmt.Errorf("cannot reach %s: %w", c.rest.Host, network)
	case errors.Is(err, errOtherHost):
		return errOtherHost
	case errors.Is(err, context.Canceled), errors.As(err, new(*tls.CertificateVerificationError)):
		return err
	case os.IsTimeout(err):
		return pipeline.Transient(fmt.Errorf("%w: %w", errTooSlow, err))
	default:
		return pipeline.Transient(err)
	}
}

// refused sorts a response whose status is not a success.
func (c *Client) refused(answer reply, err error) error {
	message := http.StatusText(answer.status)
	response, plain := errors.AsType[*gogithub.ErrorResponse](err)
	if plain && response.Message != "" {
		message = fmt.Sprintf("%.300s", response.Message)
	}
	switch status := answer.status; {
	case status == http.StatusTooManyRequests,
		// go-github gives the limits that it knows their own error types.
		status == http.StatusForbidden && (!plain || answer.header.Get("Retry-After") != "" || mentionsLimit(message)):
		return limitOf(answer)
	case status == http.StatusBadGateway, status == http.StatusGatewayTimeout:
		return pipeline.Transient(fmt.Errorf("%w: status %d", errTooSlow, status))
	case status >= 500:
		return pipeline.Transient(fmt.Errorf("GitHub answered %d: %s", status, message))
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w (%s): set GITHUB_TOKEN to a valid token", errCredentials, message)
	case status == http.StatusNotFound:
		return c.notFound()
	default:
		return fmt.Errorf("GitHub answered %d: %s", status, message)
	}
}

func (c *Client) notFound() error {
	if c.anonymous {
		return fmt.Errorf("not found at %s: check the name, and set GITHUB_TOKEN if it is private", c.rest.Host)
	}
	return fmt.Errorf("not found at %s: check the name, and that the credentials may read it", c.rest.Host)
}

func mentionsLimit(message string) bool {
	return strings.Contains(strings.ToLower(message), "rate limit")
}

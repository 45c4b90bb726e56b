// Package webhook receives GitHub's deliveries.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

const (
	// MaxBodyBytes is the most that GitHub sends.
	MaxBodyBytes = 25 << 20
	// Deadline leaves time for an answer to arrive within GitHub's ten seconds.
	Deadline = 8 * time.Second

	// A body is held whole before its sender is known, so few large ones are read at once.
	largeBodyBytes = 1 << 20
	largeBodies    = 4
)

var (
	errSignature = errors.New("X-Hub-Signature-256 is missing or wrong; check the webhook's secret")
	errTooLarge  = fmt.Errorf("the body is over the limit of %d MiB", MaxBodyBytes>>20)
)

// NewServer returns a server that takes deliveries at /webhook. It answers 2xx
// only once they are durable. With an empty secret it refuses them all.
func NewServer(secret []byte, intake *pipeline.Intake) *http.Server {
	routes := http.NewServeMux()
	routes.Handle("POST /webhook", &receiver{secret: secret, intake: intake, large: make(chan struct{}, largeBodies)})
	return &http.Server{Handler: routes, ReadTimeout: Deadline, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10}
}

type receiver struct {
	secret []byte
	intake *pipeline.Intake
	large  chan struct{}
	// warned is the minute of the last logged refusal, since anyone can cause one.
	warned atomic.Int64
}

func (h *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// GitHub does not redeliver, so a delivery is stored even if its sender hangs up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), Deadline)
	defer cancel()
	status, err := h.receive(ctx, w, r)
	if err == nil {
		w.WriteHeader(status)
		return
	}
	if minute := time.Now().Unix() / 60; h.warned.Swap(minute) != minute {
		slog.Warn("refused a webhook", "status", status, "error", err)
	}
	if status >= 500 {
		metrics.SourceErrors.WithLabelValues(schemas.SourceWebhook).Inc()
		err = errors.New("not stored; deliver it again") // the cause is for the log alone
	}
	http.Error(w, err.Error(), status)
}

func (h *receiver) receive(ctx context.Context, w http.ResponseWriter, r *http.Request) (int, error) {
	signature := r.Header.Get(gogithub.SHA256SignatureHeader)
	if len(h.secret) == 0 || !strings.HasPrefix(signature, "sha256=") { // go-github would take SHA-1
		return http.StatusUnauthorized, errSignature
	}
	if r.ContentLength > MaxBodyBytes {
		return http.StatusRequestEntityTooLarge, errTooLarge
	}
	if r.ContentLength < 0 || r.ContentLength > largeBodyBytes {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-ctx.Done():
			return http.StatusServiceUnavailable, errors.New("too many large deliveries at once")
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge, errTooLarge
	} else if err != nil {
		return http.StatusBadRequest, errors.New("the body is incomplete")
	}
	if gogithub.ValidateSignature(signature, body, h.secret) != nil {
		return http.StatusUnauthorized, errSignature
	}
	return h.store(ctx, r, body)
}

func (h *receiver) store(ctx context.Context, r *http.Request, body []byte) (int, error) {
	if bytes.HasPrefix(body, []byte("payload=")) { // a hook's default content type is a form
		if form, err := url.ParseQuery(string(body)); err == nil {
			body = []byte(form.Get("payload"))
		}
	}
	var (
		events  []schemas.Event
		refusal error = payload.OtherEvent
	)
	switch gogithub.WebHookType(r) {
	case "pull_request", "repository", "":
		events, refusal = payload.Webhook(body)
	}
	feed := h.intake.Feed(schemas.SourceWebhook)
	input := payload.Input{Source: schemas.SourceWebhook, Origin: fmt.Sprintf("webhook:%.64s", strings.ToValidUTF8(gogithub.DeliveryID(r), "")), Data: body}
	err := input.Emit(ctx, feed, refusal, events...)
	if errors.As(refusal, new(payload.Skip)) {
		return http.StatusOK, nil
	}
	if err == nil {
		err = feed.Flush(ctx)
	}
	switch {
	case err != nil:
		return http.StatusServiceUnavailable, fmt.Errorf("store %s: %w", input.Origin, err)
	case refusal != nil:
		return http.StatusBadRequest, fmt.Errorf("kept as a dead letter: %w", refusal)
	default:
		return http.StatusOK, nil
	}
}

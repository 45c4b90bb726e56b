package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// Transient marks an error that the same call may not meet again, such as a
// lost connection. It returns nil for nil.
func Transient(err error) error {
	if err == nil {
		return nil
	}
	return transientError{err}
}

// IsTransient reports whether err, or an error that it wraps, is marked [Transient].
func IsTransient(err error) bool {
	return errors.As(err, new(transientError))
}

// Forever is the patience of a worker: it outlasts any outage.
const Forever time.Duration = 0

// Retry calls try until it succeeds, fails with an error that is not transient,
// or patience runs out. The step names the call in logs and metrics.
func Retry(ctx context.Context, step string, patience time.Duration, try func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.MaxInterval = 5 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !IsTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience), backoff.WithNotify(func(err error, pause time.Duration) {
		metrics.Retries.WithLabelValues(step).Inc()
		slog.Warn("retrying", "step", step, "in", pause.Round(time.Millisecond), "error", err)
	}))
	return err
}

package github

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/mergehouse/mergehouse/sources/github/payload"
)

// maxTimeouts is how often a request for one pull request may time out, while
// GitHub answers others, before the scan goes on without it.
const maxTimeouts = 4

var errAlwaysTimesOut = errors.New("GitHub times out on this pull request, though it answers other requests")

// callUnlessSlow is [Client.call] that leaves a timeout to its caller.
func (c *Client) callUnlessSlow(ctx context.Context, try func() error) error {
	return c.call(ctx, func() error {
		err := try()
		if errors.Is(err, errTooSlow) {
			slog.Warn("GitHub timed out", "error", err)
			return errTooSlow // no longer transient
		}
		return err
	})
}

// insist repeats a request for one pull request. An outage looks just like a
// pull request that is too much for GitHub, so each timeout is followed by a
// probe: a cheap request that waits out an outage, or fails the scan.
func (c *Client) insist(ctx context.Context, try, probe func() error) error {
	for range maxTimeouts {
		if err := c.callUnlessSlow(ctx, try); !errors.Is(err, errTooSlow) {
			return err
		}
		if err := c.call(ctx, probe); err != nil {
			return err
		}
	}
	return errAlwaysTimesOut
}

// queryPull runs an operation on one pull request, and may fail with errAlwaysTimesOut.
func (s *scan) queryPull(ctx context.Context, operation string, vars variables) (out result[repositoryData], err error) {
	err = s.client.insist(ctx, func() (err error) {
		out, err = s.ask(ctx, operation, vars)
		return err
	}, func() error {
		_, err := s.ask(ctx, "Probe", variables{})
		return err
	})
	return out, err
}

// getPull reads one pull request through REST, and may fail with errAlwaysTimesOut.
func (s *scan) getPull(ctx context.Context, number uint32, into *payload.Pull) (answer reply, err error) {
	err = s.client.insist(ctx, func() (err error) {
		answer, err = s.client.tryGet(ctx, fmt.Sprintf("repos/%s/pulls/%d", s.repo.FullName, number), "", into)
		if answer.status == http.StatusInternalServerError { // it would hold up the repository as a 502 does
			return fmt.Errorf("%w: %w", errTooSlow, err)
		}
		return err
	}, func() error {
		_, err := s.client.tryGet(ctx, "repos/"+s.repo.FullName, "", new(payload.Repository))
		return err
	})
	return answer, err
}

// queryPage halves the page until GitHub can answer. Where even one pull request
// is too much, it returns that one's number with a nil node.
func (s *scan) queryPage(ctx context.Context, vars variables) (out result[repositoryData], err error) {
	for {
		size := s.size.current
		vars["first"] = size
		err = s.client.callUnlessSlow(ctx, func() (err error) {
			out, err = s.ask(ctx, "Pulls", vars)
			return err
		})
		if s.size.adapt(err); !errors.Is(err, errTooSlow) {
			return out, err
		}
		if size == 1 {
			break
		}
	}
	s.size.timedOut = 0 // the size was not the cause
	delete(vars, "first")
	err = s.client.call(ctx, func() (err error) {
		out, err = s.ask(ctx, "NextNumber", vars)
		return err
	})
	if err == nil {
		page := &out.Data.Repository.Pulls
		page.Nodes = make([]*payload.Node, len(page.Numbers))
	}
	return out, err
}

func (s *scan) noteTimeout(number uint32) {
	s.feed.Notice(fmt.Sprintf("%s#%d lacks details, since GitHub times out on it; `backfill --full` asks again", s.repo.Name(), number))
}

package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

const secret = "shared with GitHub"

type sink struct {
	failure error
	kinds   []schemas.Kind
}

func (s *sink) Write(_ context.Context, batch []schemas.Event) error {
	if s.failure != nil {
		return s.failure
	}
	for _, event := range batch {
		s.kinds = append(s.kinds, event.Kind)
	}
	return nil
}

// deliver returns the status, with nothing flushed after the answer.
func deliver(t *testing.T, to *sink, event, signature string, body []byte) int {
	loop := pipeline.Start(t.Context(), "test", pipeline.Pass[schemas.Event], to, pipeline.Forever)
	defer loop.Close()
	request := httptest.NewRequest(http.MethodPost, "/webhook", bytes.NewReader(body))
	request.ContentLength = -1
	request.Header.Set("X-GitHub-Event", event)
	request.Header.Set("X-Hub-Signature-256", signature)
	response := httptest.NewRecorder()
	NewServer([]byte(secret), pipeline.NewIntake(loop, nil, new(pipeline.Tally), pipeline.Forever)).Handler.ServeHTTP(response, request)
	return response.Code
}

var (
	repo   = &fake.Repo{ID: 1, Name: "a/x"}
	merged = repo.PullWebhook("closed", fake.Merged(1))
)

func TestSignedDeliveries(t *testing.T) {
	for name, test := range map[string]struct {
		event  string
		body   []byte
		status int
		stored []schemas.Kind
	}{
		"merge":      {"pull_request", merged, 200, []schemas.Kind{schemas.KindPull}},
		"form":       {"pull_request", []byte("payload=" + url.QueryEscape(string(merged))), 200, []schemas.Kind{schemas.KindPull}},
		"not merged": {"pull_request", repo.PullWebhook("closed", fake.Pull{Number: 1, Closed: true}), 200, nil},
		"rename":     {"repository", repo.MovedWebhook("a/old"), 200, []schemas.Kind{schemas.KindName, schemas.KindName}},
		"other":      {"invented_later", []byte(`{"repository":7}`), 200, nil},
		"damaged":    {"pull_request", merged[:100], 400, []schemas.Kind{schemas.KindDeadLetter}},
		"too large":  {"pull_request", make([]byte, MaxBodyBytes+1), 413, nil},
	} {
		var to sink
		if status := deliver(t, &to, test.event, fake.Signature(secret, test.body), test.body); status != test.status || !slices.Equal(to.kinds, test.stored) {
			t.Errorf("%s: status %d, stored %v", name, status, to.kinds)
		}
	}
}

func TestOnlyTheRightSHA256IsAccepted(t *testing.T) {
	weak := hmac.New(sha1.New, []byte(secret))
	weak.Write(merged)
	for _, signature := range []string{"", "sha256=", fake.Signature("", merged), fake.Signature(secret, merged[1:]), fmt.Sprintf("sha1=%x", weak.Sum(nil))} {
		var to sink
		if status := deliver(t, &to, "pull_request", signature, merged); status != http.StatusUnauthorized || to.kinds != nil {
			t.Errorf("%q: status %d, stored %v", signature, status, to.kinds)
		}
	}
}

func TestWhatIsNotDurableGetsA5xx(t *testing.T) {
	for _, failure := range []error{errors.New("wrong schema"), pipeline.Transient(errors.New("down"))} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			status := deliver(t, &sink{failure: failure}, "pull_request", fake.Signature(secret, merged), merged)
			if took := time.Since(began); status != http.StatusServiceUnavailable || took >= 10*time.Second {
				t.Errorf("%v: status %d after %v", failure, status, took)
			}
		})
	}
}

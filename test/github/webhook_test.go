package github_test

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	fake "github.com/mergehouse/mergehouse/test/fakegithub"
	"github.com/mergehouse/mergehouse/test/rig"
)

func TestWebhooks(t *testing.T) {
	w := newWorld(t)
	repo := w.github.AddRepo("example/widgets", 10)
	f := w.follow()

	body := repo.PullWebhook("closed", fake.Merged(1))
	for _, signature := range []string{"", fake.Signature("another secret", body)} {
		if status := f.post("pull_request", signature, body); status != http.StatusUnauthorized {
			t.Errorf("signature %q got status %d", signature, status)
		}
	}

	var delays []time.Duration
	for _, pull := range repo.Pulls()[1:] {
		began := time.Now()
		f.deliver("pull_request", repo.PullWebhook("closed", pull))
		w.want("SELECT title FROM merges ORDER BY pr DESC LIMIT 1", pull.Title)
		delays = append(delays, time.Since(began))
	}
	t.Logf("longest from sending to a query's result: %v", slices.Max(delays))
	w.want("SELECT min(pr), (SELECT count() FROM dead_letters) FROM merges", "2 0")

	const edited = "SELECT length(labels), release_note, (SELECT count() FROM merge_refs) FROM merges WHERE pr = 2"
	first := repo.PullWebhook("edited", repo.Edit(2, func(pull *fake.Pull) { pull.Body = "Fixes #9\n\n```release-note\nFaster.\n```" }))
	f.deliver("pull_request", first)
	w.want(edited, "2 Faster. 1")
	w.github.Advance(time.Second)
	f.deliver("pull_request", repo.PullWebhook("unlabeled", repo.Edit(2, func(pull *fake.Pull) { pull.Body, pull.Labels = "", nil })))
	f.deliver("pull_request", first) // a late redelivery
	w.want(edited, "0  0")
}

func TestShutdownFinishesADeliveryInFlight(t *testing.T) {
	w := newWorld(t)
	f := w.follow()
	body := (&fake.Repo{ID: 1, Name: "example/widgets"}).PullWebhook("closed", fake.Merged(1))
	// The server asks for the body only once the handler has the request.
	reader, writer := io.Pipe()
	request, _ := http.NewRequest(http.MethodPost, f.url, reader)
	request.Header.Set("Expect", "100-continue")
	request.Header.Set("X-Hub-Signature-256", fake.Signature(secret, body))
	request = request.WithContext(httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			_ = f.process.Process.Signal(syscall.SIGTERM)
			for f.post("ping", "", nil) != 0 {
				time.Sleep(10 * time.Millisecond)
			}
			_, _ = writer.Write(body)
			writer.Close()
		}()
	}}))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := f.process.Wait(); err != nil || response.StatusCode != http.StatusOK {
		t.Errorf("status %d; follow ended with %v", response.StatusCode, err)
	}
	w.want("SELECT pr FROM merges", "1")
}

func TestPollingFillsInMissedDeliveries(t *testing.T) {
	w := newWorld(t)
	w.github.AddRepo("example/widgets", 1)
	w.follow("github:example", "--interval", "100ms")
	w.await("the backfill", func() bool { return w.query("SELECT count() FROM merges") == "1" })
	w.github.AddRepo("example/gadgets", 2)
	w.await("the new repository", func() bool { return w.query("SELECT count() FROM merges") == "3" })

	command := w.command("follow", "--webhook-listen", "127.0.0.1:0")
	command.Env = append(command.Env, "MERGEHOUSE_WEBHOOK_SECRET=")
	if result := rig.Finish(t, command); result.Status != 2 || !strings.Contains(result.Stderr, "needs a secret") {
		t.Errorf("with no secret: %+v", result)
	}
}

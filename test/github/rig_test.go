// Package github_test runs the real binary against a fake GitHub and a real ClickHouse.
package github_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	fake "github.com/mergehouse/mergehouse/test/fakegithub"
	"github.com/mergehouse/mergehouse/test/rig"
)

const secret = "shared with GitHub"

// world is one test's servers.
type world struct {
	t          *testing.T
	github     *fake.Server
	archive    *fake.Archive
	clickhouse *rig.ClickHouseServer
	token      string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{t, fake.Start(t), fake.StartArchive(t), rig.ClickHouse(t), fake.Token}
}

func (w *world) command(name string, args ...string) *exec.Cmd {
	command := rig.Command(w.t, append([]string{name, "--clickhouse", w.clickhouse.DSN, "--github-url", w.github.URL, "--gharchive-url", w.archive.URL}, args...)...)
	command.Env = append(command.Env, "GITHUB_TOKEN="+w.token, "MERGEHOUSE_WEBHOOK_SECRET="+secret)
	return command
}

// backfill requires success, and returns what was printed to standard error.
func (w *world) backfill(args ...string) string {
	w.t.Helper()
	result := rig.Finish(w.t, w.command("backfill", args...))
	if result.Status != 0 || strings.Contains(result.Stderr, fake.Token) {
		w.t.Fatalf("backfill %v: exit status %d\n%s", args, result.Status, result.Stderr)
	}
	return result.Stderr
}

// query returns rows as lines, with a space between columns.
func (w *world) query(sql string) string {
	w.t.Helper()
	response, err := http.Post(w.clickhouse.Reader.HTTP, "text/plain", strings.NewReader(sql+" FORMAT TSVRaw"))
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	rows, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		w.t.Fatalf("%s: %v %s", sql, err, rows)
	}
	return strings.ReplaceAll(strings.TrimSpace(string(rows)), "\t", " ")
}

func (w *world) want(sql, rows string) {
	w.t.Helper()
	if got := w.query(sql); got != rows {
		w.t.Errorf("%s\ngot:\n%s\nwant:\n%s", sql, got, rows)
	}
}

func (w *world) file(name string, content []byte) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		w.t.Fatal(err)
	}
	return path
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// follower is a running `follow` that takes webhooks.
type follower struct {
	*world
	process *exec.Cmd
	url     string
}

func (w *world) follow(args ...string) *follower {
	w.t.Helper()
	log, err := os.Create(filepath.Join(w.t.TempDir(), "log"))
	if err != nil {
		w.t.Fatal(err)
	}
	defer log.Close()
	f := &follower{world: w, process: w.command("follow", append(args, "--webhook-listen", "127.0.0.1:0")...)}
	f.process.Stderr = log
	if err := f.process.Start(); err != nil {
		w.t.Fatal(err)
	}
	address := regexp.MustCompile(`http://\S+/webhook`)
	w.await("the webhook's address", func() bool {
		text, _ := os.ReadFile(log.Name())
		f.url = string(address.Find(text))
		return f.url != ""
	})
	return f
}

// post returns the status, or 0 if there was no answer.
func (f *follower) post(event, signature string, body []byte) int {
	request, _ := http.NewRequest(http.MethodPost, f.url, bytes.NewReader(body))
	request.Header.Set("X-GitHub-Event", event)
	if signature != "" {
		request.Header.Set("X-Hub-Signature-256", signature)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (f *follower) deliver(event string, body []byte) {
	f.t.Helper()
	if status := f.post(event, fake.Signature(secret, body), body); status != http.StatusOK {
		f.t.Fatalf("a signed delivery got status %d", status)
	}
	// A 200 means that the record is stored, and with it a lease that lasts until it is folded.
	f.await("the fold", func() bool { return f.query("SELECT count() FROM stored_leases FINAL WHERE is_released = 0") == "0" })
}

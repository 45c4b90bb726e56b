package deploy

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// root is the project's folder, seen from this one.
const root = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	must(t, err)
	return string(text)
}

// eventually waits until check passes. The limit only ends a test that has failed.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// answer returns a response's body, as an error unless its status is 200.
func answer(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return strings.TrimSuffix(string(body), "\n"), err
}

// trySQL runs a statement at a ClickHouse HTTP URL and returns tab-separated rows.
func trySQL(server, statement string) (string, error) {
	return answer(http.Post(server, "text/plain", strings.NewReader(statement))) //nolint:bodyclose // answer closes it
}

func sql(t *testing.T, server, statement string) string {
	t.Helper()
	rows, err := trySQL(server, statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return rows
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(text)
	must(t, err)
	return parsed
}

// eventFile saves events as JSON Lines.
func eventFile(t *testing.T, events []schemas.Event) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "events.jsonl"))
	must(t, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	for _, event := range events {
		event.Format = schemas.EventFormat
		line, err := schemas.EncodeEvent(&event)
		must(t, err)
		fmt.Fprintf(out, "%s\n", line)
	}
	must(t, out.Flush())
	return file.Name()
}

package deploy

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/test/rig"
)

var fromEnv = regexp.MustCompile(`<password from_env="(\w+)"/>`)

// withPasswords fills in a users file, since the embedded engine is given no environment.
func withPasswords(document string, environment map[string]string) string {
	return fromEnv.ReplaceAllStringFunc(document, func(element string) string {
		return "<password>" + environment[fromEnv.FindStringSubmatch(element)[1]] + "</password>"
	})
}

func TestGrafanaUserOnlyReadsTheTables(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	server.AddUsers("readonly.xml", withPasswords(readFile(t, "deploy/clickhouse/readonly.xml"), map[string]string{"CLICKHOUSE_READONLY_PASSWORD": "for-this-test"}))
	rig.MustRun(t, "backfill", eventFile(t, history("example/project", 30)), "--clickhouse", server.DSN)
	sql(t, server.HTTP, "CREATE TABLE default.private ENGINE = Memory AS SELECT 1 AS secret")
	login := func(address, password string) string {
		parsed := parseURL(t, address)
		parsed.User = url.UserPassword("readonly", password)
		return parsed.String()
	}

	// As Grafana's plugin does: this client sends a deadline as max_execution_time.
	options, err := ch.ParseDSN(login(server.DSN, "for-this-test"))
	must(t, err)
	conn, err := ch.Open(options)
	must(t, err)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var landed uint64
	must(t, conn.QueryRow(ctx, "SELECT count() FROM landings").Scan(&landed))
	if landed != 30 {
		t.Errorf("read %d landings, want 30", landed)
	}
	// The report runs the dashboards' panels.
	rig.MustRun(t, "report", "--out", filepath.Join(t.TempDir(), "report.html"), "--clickhouse", login(server.DSN, "for-this-test"))
	if _, err := trySQL(login(server.HTTP, ""), "SELECT 1"); err == nil {
		t.Error("logged in with no password")
	}

	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a URL was fetched") }))
	defer site.Close()
	file := filepath.Join(t.TempDir(), "private.txt")
	must(t, os.WriteFile(file, []byte("private\n"), 0o600))
	for statement, refusal := range map[string]string{
		"SELECT * FROM file('" + file + "', LineAsString)":                          "ACCESS_DENIED",
		"SELECT * FROM url('" + site.URL + "', LineAsString)":                       "ACCESS_DENIED",
		"SELECT * FROM s3('" + site.URL + "/bucket/key', NOSIGN, LineAsString)":     "ACCESS_DENIED",
		"SELECT * FROM remote('" + site.Listener.Addr().String() + "', system.one)": "ACCESS_DENIED",
		"SELECT * FROM default.private":                                             "ACCESS_DENIED",
		"SELECT * FROM system.users":                                                "ACCESS_DENIED",
		"INSERT INTO stored_names VALUES ('example/project', 1, 1)":                 "ACCESS_DENIED",
		"DROP VIEW merges":               "ACCESS_DENIED",
		"SELECT 1 SETTINGS readonly = 0": "READONLY",
		"SELECT 1 FORMAT Template SETTINGS format_template_row = '" + file + "'": "READONLY",
	} {
		if rows, err := trySQL(login(server.HTTP, "for-this-test"), statement); err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s\ngave %q, %v; want %s", statement, rows, err, refusal)
		}
	}
}

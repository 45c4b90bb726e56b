package boards_test

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/test/rig"
)

func TestReport(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	store := open(t, server.DSN)
	out := filepath.Join(t.TempDir(), "report.html")
	write := func(dsn string, args ...string) string {
		t.Helper()
		rig.MustRun(t, append([]string{"report", "--clickhouse", dsn, "--out", out}, args...)...)
		page, err := os.ReadFile(out)
		must(t, err)
		return string(page)
	}
	expect := func(page string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(page, part) {
				t.Errorf("the page lacks %s", part)
			}
		}
	}
	figure := func(title, value string) string { return "<h3>" + title + `</h3><p class="figure">` + value + "</p>" }

	expect(write(server.Reader.DSN), "Nothing is loaded yet")

	load(t, store, appHistory())
	first := write(server.Reader.DSN)
	expect(first, "<h1>example/app</h1>", "Merges from 2024-01-01 to 2024-01-04", figure("Changes", "7"), figure("Open to merge", "3 hours"),
		figure("Time in queue", "30 minutes"), figure("Reverted", "14%"), `<a href="`+pulls+`2">example/app#2</a>`, "<b>Hours</b>", ">3 Jan 24</text>", "fill:var(--series-1)")
	for title := range panelAnswers {
		expect(first, "<h3>"+title+"</h3>")
	}

	// One repository changes, one is new and one is gone.
	load(t, store, slices.Concat(events(bareRepo, change{author: one, merged: 400, title: "Earlier"}), events("example/gone", change{author: one, merged: 1, title: "Secret"})))
	must(t, store.Forget(t.Context(), "example/gone"))
	load(t, store, otherHistories())
	page := write(server.Reader.DSN)
	expect(page, figure("Changes", "10"), ">"+html.EscapeString(markup)+"</td>", html.EscapeString(oddRepo))
	if found := regexp.MustCompile(`example/gone|<script|<b>a,b|src=|url\(|@import|<link|rgb\(1,2,`).FindString(page); found != "" {
		t.Errorf("the page has %s", found)
	}

	expect(write(server.DSN, "--on-branch", markup, oddRepo), figure("Changes", "1"), "On "+html.EscapeString(markup))
	expect(write(server.DSN, "--since", "2024-01-02", "--until", "2024-01-04", "--without-bots", "https://github.com/Example/App"), figure("Changes", "4"))
	expect(write(server.DSN, bareRepo), "<dt>Open to merge · Time from opening to merge</dt><dd>Needs GitHub&#39;s API")
	last := write(server.DSN, "--until", "2023-12-31")
	expect(last, "No changes match")

	for _, refused := range []struct {
		args    []string
		status  int
		message string
	}{
		{[]string{"example/absent"}, 1, `no change is stored for repo "example/absent"`},
		{[]string{"--on-branch", "master"}, 1, `no change is stored for branch "master"`},
		{[]string{"--since", "01/02/2024"}, 2, "write a day as"},
		{[]string{"--since", "2024-02-01", "--until", "2024-01-01"}, 2, "is before --since"},
		{[]string{"--out", ""}, 2, "name the page"},
	} {
		result := rig.Run(t, append([]string{"report", "--clickhouse", server.DSN, "--out", out}, refused.args...)...)
		if kept, _ := os.ReadFile(out); result.Status != refused.status || !strings.Contains(result.Stderr, refused.message) || string(kept) != last {
			t.Errorf("%q: status %d, %s", refused.args, result.Status, result.Stderr)
		}
	}
}

package boards_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig"
)

func TestPanels(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	store := open(t, server.DSN)
	if titles := newViewer(t, server.Reader.DSN).answered(t); titles != nil {
		t.Errorf("an empty database answers %q", titles)
	}
	load(t, store, append(appHistory(), otherHistories()...))
	everything := newViewer(t, server.Reader.DSN)
	app := everything.choosing(t, "repo", appRepo)

	t.Run("known answers", func(t *testing.T) {
		if panels := len(allPanels()) - 1; len(panelAnswers) != panels {
			t.Errorf("%d answers for %d panels, whose titles must differ", len(panelAnswers), panels)
		}
		for title, want := range panelAnswers {
			app.expect(t, title, want...)
		}
	})
	t.Run("the header gives the span", func(t *testing.T) {
		_, rows := app.ask(t, "Selection")
		if fmt.Sprint(rows) != "[[2024-01-01 2024-01-04 day]]" {
			t.Errorf("got %v", rows)
		}
	})
	t.Run("a source that is not loaded gives no zero", func(t *testing.T) {
		want := []string{"Changes", "Reverted", "Changes merged", "Latest changes", "Hour of the week", "Authors", "Write half of all changes",
			"One-time authors", "By bots", "Newcomers and returning authors", "Concentration", "Top authors", "Companies"}
		if diff := cmp.Diff(want, everything.choosing(t, "repo", bareRepo).answered(t)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
	t.Run("filters", func(t *testing.T) {
		everything.expect(t, "Changes", "9")
		everything.choosing(t, "repo", appRepo, bareRepo).expect(t, "Changes", "8")
		everything.with("repo", appRepo).expect(t, "Changes", "7")
		app.choosing(t, "branch", "release-1.0").expect(t, "Changes", "1")
		app.choosing(t, "branch", "main").expect(t, "Backports", "NULL")
		app.with("bots", "excluded").expect(t, "Changes", "6")
		app.with("bots", "only").expect(t, "Top authors", "deps[bot]|1")
		late := app
		late.from, late.to = at(30.5), at(82)
		late.expect(t, "Changes", "3")
		late.expect(t, "Newcomers and returning authors", "Jan 2|1|0", "Jan 3|0|0", "Jan 4|1|1")
	})
	t.Run("markup and quotes stay text", func(t *testing.T) {
		odd := everything.choosing(t, "repo", oddRepo).choosing(t, "branch", markup)
		odd.expect(t, "Top authors", strings.ToLower(markup)+"|1")
		odd.expect(t, "Changes by SIG", markup+"|1")
		for _, typed := range []string{`') OR 1=1 --`, `\') OR 1=1 --`, `\`, `$__fromTime`, `%`, ""} {
			everything.with("repo", typed).expect(t, "Changes", "NULL")
			everything.with("branch", []string{typed}).expect(t, "Changes", "NULL")
			everything.with("bots", typed).expect(t, "Changes", "9")
		}
	})
}

func TestThePeriodGrowsWithTheSpan(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	store := open(t, server.DSN)
	var changes []change
	for _, day := range []float64{0, 100, 1000, 2000, 6000} {
		changes = append(changes, change{author: one, merged: 24 * day, title: "Work"})
	}
	// A dump's message has no time.
	load(t, store, append(events(bareRepo, changes...), schemas.Event{Kind: schemas.KindText, Source: schemas.SourceDump, Repo: bareRepo,
		Text: "Automatic merge from submit-queue\n\nAn undated change"}))
	v := newViewer(t, server.Reader.DSN)
	// The last days are 10 April 2024, 27 September 2026, 23 June 2029 and 5 June 2040.
	for day, want := range map[float64]string{100: "15 bars to Apr 8|0|1", 1000: "33 bars to Sep 1|0|1", 2000: "22 bars to Apr 1|0|1", 6000: "17 bars to Jan 1|0|1"} {
		v.to = at(24 * day)
		if bars := v.answer(t, "Changes merged"); fmt.Sprint(len(bars), " bars to ", bars[len(bars)-1]) != want {
			t.Errorf("over %v days, got %q, want %s", day, bars, want)
		}
	}
	v.to = at(0)
	v.expect(t, "Changes", "2")
	v.from = at(0)
	v.expect(t, "Changes", "1")
}

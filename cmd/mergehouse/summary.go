package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"

	"github.com/mergehouse/mergehouse/pipeline"
)

// showProgress draws a line on a terminal until the returned function is called.
func showProgress(tally *pipeline.Tally, sources int) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0))
		defer func() { _ = bar.Clear() }()
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				events, finished := tally.Progress()
				bar.Describe(fmt.Sprintf("%s read, %d of %s done", count(int(events), "event"), finished, count(sources, "source")))
				_ = bar.Add(1)
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

func (a *app) printSummary(w io.Writer, tally *pipeline.Tally, took time.Duration) {
	totals := a.totals(tally)
	events, _ := tally.Progress()
	changes := 0
	for _, n := range totals.Dialects {
		changes += n
	}
	if a.logsJSON() {
		for _, notice := range totals.Notices {
			slog.Warn(notice)
		}
		slog.Info("loaded", "events", events, "changes", changes, "retracted", totals.Retracted, "skipped", totals.Skipped,
			"dead_letters", totals.DeadLetters, "refusals", totals.Refusals, "seconds", took.Seconds())
		return
	}
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "  %-13s %s\n", label, value)
		}
	}
	switch took = took.Round(time.Millisecond); {
	case events == 0:
		fmt.Fprintf(&text, "Nothing new (%s).\n", took)
	case a.kafka.enabled():
		fmt.Fprintf(&text, "Published %s in %s.\n", count(int(events), "event"), took)
	case totals.Pulls > 0 && totals.Pulls < changes:
		fmt.Fprintf(&text, "Read %s and %s in %s. Those that are the same make one row.\n", count(changes-totals.Pulls, "change"), count(totals.Pulls, "pull request"), took)
	default:
		fmt.Fprintf(&text, "Read %s in %s.\n", count(changes, "change"), took)
	}
	line("dialects", breakdown(totals.Dialects))
	line("notes", breakdown(totals.Notes))
	if totals.Retracted > 0 {
		line("retracted", count(totals.Retracted, "commit")+" that left the history")
	}
	line("skipped", breakdown(totals.Skipped))
	if events > 0 {
		line("dead letters", humanize.Comma(int64(totals.DeadLetters)))
	}
	for _, refusal := range totals.Refusals {
		line("", refusal)
	}
	for _, notice := range totals.Notices {
		fmt.Fprintf(&text, "Note: %s\n", notice)
	}
	text.WriteString(descriptionsAdvice(totals.Undescribed))
	if changes > 0 {
		text.WriteString("\nTry" + a.sameFlagsAdvice() + ":\n  mergehouse query \"SELECT author, count() FROM merges WHERE NOT is_bot GROUP BY 1 ORDER BY 2 DESC LIMIT 10\"\n")
	}
	fmt.Fprint(w, printable(text.String()))
}

func (a *app) sameFlagsAdvice() string {
	switch {
	case a.clickhouseDSN != "":
		return ", with the same --clickhouse"
	case a.dataDir != defaultDataDir():
		return ", with the same --data"
	}
	return ""
}

// descriptionsAdvice names the command that adds what git does not hold.
func descriptionsAdvice(undescribed map[string]int) string {
	var sources []string
	titles := 0
	for _, repo := range mostFirst(undescribed) {
		if owner, _, hasOwner := strings.Cut(repo, "/"); hasOwner && !strings.Contains(owner, ".") && !strings.ContainsAny(repo, " '\"$`\\;&|<>()") {
			sources, titles = append(sources, "github:"+repo), titles+undescribed[repo]
		}
	}
	if titles == 0 {
		return ""
	}
	if len(sources) > 3 {
		sources = append(sources[:3], "...")
	}
	return fmt.Sprintf("\nGit has a title but no description for %s. To add descriptions, labels and reviews:\n  GITHUB_TOKEN=... mergehouse backfill %s\n",
		count(titles, "pull request"), strings.Join(sources, " "))
}

func mostFirst[K ~string](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func breakdown[K ~string](counts map[K]int) string {
	var parts []string
	for _, key := range mostFirst(counts) {
		parts = append(parts, humanize.Comma(int64(counts[key]))+" "+string(key))
	}
	return strings.Join(parts, ", ")
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

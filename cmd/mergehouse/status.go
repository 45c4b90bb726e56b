package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

type status struct {
	Repos       []clickhouse.RepoSummary `json:"repos"`
	Cursors     []cursorStatus           `json:"cursors"`
	Lag         map[string]int           `json:"consumer_lag,omitempty"`
	DeadLetters uint64                   `json:"dead_letters"`
	// Unfolded counts the repositories that have records which their rows do not show yet.
	Unfolded uint64 `json:"unfolded_repos"`
}

type cursorStatus struct {
	Source   string    `json:"source"`
	Position string    `json:"position"`
	MovedAt  time.Time `json:"moved_at"`
}

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what is loaded, how fresh it is, and what is waiting",
		Example: `  mergehouse status
  mergehouse status --kafka localhost:9092 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			status, err := a.status(command.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(status)
			}
			status.print()
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) status(ctx context.Context) (*status, error) {
	store, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	found := &status{Cursors: []cursorStatus{}, Lag: map[string]int{}}
	if found.Repos, err = store.Repos(ctx); err != nil {
		return nil, err
	}
	if _, found.DeadLetters, err = store.DeadLetters(ctx, 0); err != nil {
		return nil, err
	}
	if found.Unfolded, err = store.Unfolded(ctx); err != nil {
		return nil, err
	}
	cursors, err := a.cursors(ctx, store)
	if err != nil {
		return nil, err
	}
	for _, cursor := range cursors {
		found.Cursors = append(found.Cursors, cursorStatus{cursor.Key, cursor.Position, cursor.UpdatedAt})
	}
	if a.kafka.enabled() {
		lags, err := a.consumerLags(ctx, store)
		if err != nil {
			return nil, err
		}
		for _, lag := range lags {
			found.Lag[lag.Stage] = int(lag.Messages)
		}
	}
	return found, nil
}

// cursors returns those that the sources would resume from: Kafka's with --kafka, else the store's.
func (a *app) cursors(ctx context.Context, store pipeline.CursorStore) ([]pipeline.Cursor, error) {
	if a.kafka.enabled() {
		return a.kafkaCursors(ctx)
	}
	return store.Cursors(ctx)
}

func (s *status) print() {
	var repos, cursors [][]string
	for _, repo := range s.Repos {
		repos = append(repos, []string{repo.Repo, humanize.Comma(int64(repo.Changes)), strings.Join(repo.Sources, ","), dated(repo.LastMergeAt)})
	}
	for _, cursor := range s.Cursors {
		cursors = append(cursors, []string{cursor.Source, cursor.Position, dated(&cursor.MovedAt)})
	}
	if len(repos) == 0 {
		fmt.Print("Nothing is loaded yet. Start with `mergehouse backfill SOURCE`.\n\n")
	}
	printColumns([]string{"REPOSITORY", "CHANGES", "SOURCES", "LAST MERGE"}, repos)
	printColumns([]string{"SOURCE", "CURSOR", "MOVED"}, cursors)
	for _, stage := range mostFirst(s.Lag) {
		fmt.Printf("Waiting for %s: %s\n", stage, count(s.Lag[stage], "message"))
	}
	if s.Unfolded > 0 {
		fmt.Printf("Waiting to be folded: %s. If no load is under way, any `mergehouse backfill` finishes that.\n", count(int(s.Unfolded), "repository"))
	}
	fmt.Printf("Dead letters: %s\n", humanize.Comma(int64(s.DeadLetters)))
}

func dated(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format("2006-01-02 15:04") + " (" + humanize.Time(*t) + ")"
}

// printColumns prints an aligned list and a blank line, or nothing if it is empty.
func printColumns(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		for i, cell := range row {
			row[i] = printable(strings.Join(strings.Fields(cell), " "))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
	fmt.Println()
}

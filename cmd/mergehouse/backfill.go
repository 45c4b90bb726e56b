package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
)

var errOvertaken = errors.New("it was forgotten, or loaded from another clone, while this ran; run the same command again to load it")

func (a *app) backfillCommand() *cobra.Command {
	var full bool
	command := &cobra.Command{
		Use:   "backfill SOURCE...",
		Short: "Load full history and exit",
		Long: "Loads full history and exits. A second run loads only what is new.\nWith --kafka it publishes events for `parse` and `sink` instead.\n\n" + sourceHelp +
			"\n\nExit status: 0 all loaded, 1 failed, 2 wrong usage, 3 loaded with dead letters.",
		Example: `  mergehouse backfill .
  mergehouse backfill https://github.com/kubernetes/kubernetes github:kubernetes/kubernetes
  mergehouse backfill --branch 'release-*' --files ~/src/*/
  mergehouse backfill --kafka localhost:9092 --config sources.yml`,
		RunE: func(command *cobra.Command, args []string) error { return a.backfill(command.Context(), args, full) },
	}
	a.addSourceFlags(command.Flags())
	command.Flags().BoolVar(&full, "full", false, "ignore cursors and remembered options, and load everything again")
	return command
}

func (a *app) backfill(ctx context.Context, args []string, full bool) error {
	limitMemory(loadMemory)
	began := time.Now()
	sources, err := a.sources(args)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return usageErrorf("name a SOURCE, such as a repository's path or URL, or list sources in --config")
	}
	tally := pipeline.Tally{Distinct: true}
	intake, err := a.openIntake(ctx, &tally, jobPatience)
	if err != nil {
		return err
	}
	if full {
		intake.IgnoreCursors()
	}
	a.ready.Store(true)
	failures, err := a.pass(ctx, intake, sources, &tally)
	if err != nil {
		return err
	}
	overtaken, err := intake.Overtaken(ctx)
	if err != nil {
		return err
	}
	for _, repo := range overtaken {
		failures = append(failures, pipeline.Failure{Source: repo, Err: errOvertaken})
	}
	if events, _ := tally.Progress(); events > 0 || len(failures) < len(sources) {
		a.printSummary(os.Stderr, &tally, time.Since(began))
	}
	switch totals := a.totals(&tally); {
	case len(failures) == 1 && len(sources) == 1:
		return fmt.Errorf("%s: %w", failures[0].Source, failures[0].Err)
	case len(failures) > 0:
		for _, failure := range failures {
			if a.logsJSON() {
				slog.Error("source failed", "source", failure.Source, "error", failure.Err)
			} else {
				fmt.Fprintln(os.Stderr, printable(fmt.Sprintf("failed: %s: %v", failure.Source, failure.Err)))
			}
		}
		return fmt.Errorf("%d of %d sources failed", len(failures), len(sources))
	case totals.DeadLetters > 0:
		return exitError{fmt.Errorf("loaded with %s; see `mergehouse dead-letters`", count(totals.DeadLetters, "dead letter")), exitDeadLetters}
	}
	return nil
}

// pass reads the sources once and completes the tables, with progress on a terminal.
func (a *app) pass(ctx context.Context, intake *pipeline.Intake, sources []pipeline.Source, tally *pipeline.Tally) ([]pipeline.Failure, error) {
	defer showProgress(tally, len(sources))()
	failures, err := intake.Pass(ctx, sources)
	if err == nil {
		err = a.finishTables(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; run the same command again to finish")
	}
	return failures, err
}

// passOne reads a single source, whose failure is the command's.
func (a *app) passOne(ctx context.Context, intake *pipeline.Intake, source pipeline.Source, tally *pipeline.Tally) error {
	failures, err := a.pass(ctx, intake, []pipeline.Source{source}, tally)
	if len(failures) > 0 {
		return fmt.Errorf("%s: %w", failures[0].Source, failures[0].Err)
	}
	return err
}

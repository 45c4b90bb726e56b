package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

func (a *app) reparseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reparse [REPO]",
		Short: "Parse the stored text again",
		Long: `Runs the current parser, with the current --config, over the stored text and replaces
the old results. It needs no source and no Kafka.

Commits inside merged branches that named no change are not stored. To let a new
dialect find changes among those, use backfill --full.`,
		Example: `  mergehouse reparse
  mergehouse reparse kubernetes/kubernetes --config mergehouse.yml`,
		Args: argumentCount(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			limitMemory(loadMemory)
			ctx, began := command.Context(), time.Now()
			repo, err := optionalRepo(args)
			if err != nil {
				return err
			}
			store, err := a.openWriter(ctx)
			if err != nil {
				return err
			}
			var tally pipeline.Tally
			intake, err := a.localIntake(ctx, store, store, &tally, jobPatience)
			if err == nil {
				err = intake.LoadCursors(ctx) // for the epoch, so that a forget voids what is read from here on
			}
			if err != nil {
				return err
			}
			err = a.passOne(ctx, intake, funcSource{"the stored text", func(ctx context.Context, feed *pipeline.Feed) error {
				return store.StoredEvents(ctx, repo, func(event schemas.Event) error { return feed.Emit(ctx, event) })
			}}, &tally)
			if err != nil {
				return err
			}
			texts, _ := tally.Progress()
			if texts == 0 && repo != "" {
				return notLoaded(repo)
			}
			fmt.Fprintf(os.Stderr, "Parsed %s again in %s: %s\n", count(int(texts), "text"), time.Since(began).Round(time.Millisecond), breakdown(tally.Totals().Dialects))
			return nil
		},
	}
}

// funcSource is a source that reads what is already stored.
type funcSource struct {
	name string
	read func(context.Context, *pipeline.Feed) error
}

func (f funcSource) Name() string                                        { return f.name }
func (f funcSource) Read(ctx context.Context, feed *pipeline.Feed) error { return f.read(ctx, feed) }

func optionalRepo(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	repo, err := schemas.RepoName(args[0])
	if err != nil {
		return "", exitError{err, exitUsage}
	}
	return repo, nil
}

func notLoaded(repo string) error {
	return fmt.Errorf("nothing is stored for %s; `mergehouse status` lists the repositories", repo)
}

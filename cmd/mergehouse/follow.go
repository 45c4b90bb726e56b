package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
)

func (a *app) followCommand() *cobra.Command {
	var interval time.Duration
	command := &cobra.Command{
		Use:   "follow SOURCE...",
		Short: "Backfill, then keep the sources up to date",
		Long:  "Backfills, then polls each source until it is stopped. A source that fails is logged and tried again.\n\n" + sourceHelp,
		Example: `  mergehouse follow https://github.com/kubernetes/kubernetes --interval 30s
  mergehouse follow --config sources.yml --kafka localhost:9092 --metrics-listen 127.0.0.1:9100
  MERGEHOUSE_WEBHOOK_SECRET=... mergehouse follow github:my-org --webhook-listen :8080`,
		RunE: func(command *cobra.Command, args []string) error {
			err := a.follow(command.Context(), args, interval)
			if a.stoppedBy(command.Context(), err) {
				slog.Warn("stopped before all was stored; the next run reads the rest again")
				return nil
			}
			return err
		},
	}
	a.addSourceFlags(command.Flags())
	a.github.addWebhookFlags(command.Flags())
	command.Flags().DurationVar(&interval, "interval", time.Minute, "pause between polls of a source")
	return command
}

func (a *app) follow(ctx context.Context, args []string, interval time.Duration) error {
	limitMemory(sinkMemory)
	if interval <= 0 {
		return usageErrorf("--interval must be positive, such as 30s")
	}
	sources, err := a.sources(args)
	if err != nil {
		return err
	}
	// A typing error should not wait in a log for someone to notice.
	for _, source := range sources {
		if broken, isBroken := source.(brokenSource); isBroken {
			return usageErrorf("%s: %w", broken.name, broken.err)
		}
	}
	tally := pipeline.Tally{OnNotice: func(text string) { slog.Warn("notice", "text", text) }}
	intake, err := a.openIntake(ctx, &tally, pipeline.Forever)
	if err != nil {
		return err
	}
	listening, err := a.listenForWebhooks(ctx, intake)
	if err != nil {
		return err
	}
	if len(sources) == 0 && !listening {
		return usageErrorf("name a SOURCE, list sources in --config, or pass --webhook-listen")
	}
	a.ready.Store(true)
	slog.Info("following", "sources", len(sources), "interval", interval)
	return intake.Follow(ctx, sources, interval)
}

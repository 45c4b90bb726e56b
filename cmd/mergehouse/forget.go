package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline/kafka"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sources/git"
)

func (a *app) forgetCommand() *cobra.Command {
	var ignoreTopics bool
	command := &cobra.Command{
		Use:   "forget REPO",
		Short: "Remove a repository's rows, raw text, cursors and clone",
		Long: `Removes a repository's rows, raw text, cursors and cached clone, under its former names too.
Stop whatever follows it first, or it is loaded again.

A database that Kafka feeds needs --kafka. The repository's events stay in the topics until
their retention ends, but no sink stores them again.`,
		Example: "  mergehouse forget my-org/private-repo",
		Args:    argumentCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			repo, err := optionalRepo(args)
			if err != nil {
				return err
			}
			return a.forget(command.Context(), repo, ignoreTopics)
		},
	}
	command.Flags().BoolVar(&ignoreTopics, "ignore-topics", false, "go on although a topic that --kafka does not reach has fed this database")
	return command
}

func (a *app) forget(ctx context.Context, repo string, ignoreTopics bool) error {
	store, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	var cluster *kafka.Cluster
	if a.kafka.enabled() {
		if cluster, err = a.openKafka(ctx, kafkaPatience, requireTopics); err != nil {
			return err
		}
	}
	// The cursors of a topic that is out of reach would go on claiming the rows.
	if topics, err := store.Topics(ctx); err != nil {
		return err
	} else if len(topics) > 0 && !ignoreTopics && (cluster == nil || !slices.Contains(topics, cluster.RecordsTopic())) {
		return usageErrorf("this database is fed from %s: pass its --kafka and --topic-prefix, or --ignore-topics if that is no longer in use", strings.Join(topics, ", "))
	}
	names, err := store.Names(ctx, repo)
	if err != nil {
		return err
	}
	upstream := func() error {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, repo)))) {
			if cluster != nil {
				if err := cluster.CursorStore().Forget(ctx, name); err != nil {
					return err
				}
			}
			if err := os.RemoveAll(git.CloneDir(a.cloneCache(), name)); err != nil {
				return err
			}
		}
		return nil
	}
	// With Kafka, its rows may be on their way.
	if len(names) > 0 || cluster != nil {
		err = store.Forget(ctx, repo, upstream)
	} else {
		err = upstream()
	}
	if err == nil {
		err = a.purge(ctx, store)
	}
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return notLoaded(repo)
	}
	fmt.Fprintf(os.Stderr, "Forgot %s.\n", printable(strings.Join(names, ", ")))
	return nil
}

// purge may leave files to a server, which keeps running. The embedded engine does not.
func (a *app) purge(ctx context.Context, store *clickhouse.Store) error {
	err := store.Purge(ctx)
	switch {
	case !errors.Is(err, clickhouse.ErrPartsRemain):
		return err
	case a.clickhouseDSN == "":
		return fmt.Errorf("%w; run the same command again", err)
	}
	slog.Warn(err.Error())
	return nil
}

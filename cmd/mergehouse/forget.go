package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/sources/git"
)

func (a *app) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget REPO",
		Short: "Remove a repository's rows, raw text, cursors and clone",
		Long: `Removes a repository's rows, raw text, cursors and cached clone, under its former names too.
Stop whatever follows it first, or it is loaded again.

With --kafka its cursors there go too. Its events stay in the topics until their retention ends.`,
		Example: "  mergehouse forget my-org/private-repo",
		Args:    argumentCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			repo, err := optionalRepo(args)
			if err != nil {
				return err
			}
			store, err := a.openStore(ctx)
			if err != nil {
				return err
			}
			// Cursors go before rows, so that none is ever ahead of the tables.
			names, err := store.Names(ctx, repo)
			if err != nil {
				return err
			}
			for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, repo)))) {
				if a.kafka.enabled() {
					if err := a.forgetInKafka(ctx, name); err != nil {
						return err
					}
				}
				if err := os.RemoveAll(git.CloneDir(a.cloneCache(), name)); err != nil {
					return err
				}
			}
			if len(names) == 0 {
				return notLoaded(repo)
			}
			if err := store.Forget(ctx, repo); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Forgot %s.\n", printable(strings.Join(names, ", ")))
			return nil
		},
	}
}

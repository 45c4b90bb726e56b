package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/backup"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIR",
		Short: "Save all that is loaded as Parquet files",
		Long: `Saves the stored records and cursors in DIR, which must be new or empty.
Loads may run meanwhile. The files hold the raw text of every repository.`,
		Example: "  mergehouse backup backups/monday",
		Args:    argumentCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			limitMemory(loadMemory)
			store, err := a.openStore(command.Context())
			if err != nil {
				return err
			}
			folder, err := backup.Create(args[0])
			if err != nil {
				return err
			}
			if err := store.Backup(command.Context(), folder); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Saved %s in %s.\n", count(int(folder.Rows()), "row"), printable(args[0]))
			return nil
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore DIR",
		Short: "Load a backup",
		Long: `Checks the backup in DIR, and adds it to the database, which it creates if need be.
If it is interrupted, run it again.`,
		Example: `  mergehouse restore backups/monday
  mergehouse restore backups/monday --clickhouse clickhouse://user@host:9000`,
		Args: argumentCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			limitMemory(loadMemory)
			folder, err := backup.Open(args[0])
			if err != nil {
				return err
			}
			store, err := a.awaitStore(command.Context(), noRetry)
			if err != nil {
				return err
			}
			if err := store.Restore(command.Context(), folder, jobPatience); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Restored %s from %s.\n", count(int(folder.Rows()), "row"), printable(args[0]))
			return nil
		},
	}
}

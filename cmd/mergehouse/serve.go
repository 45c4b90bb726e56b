package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

func (a *app) serveCommand() *cobra.Command {
	var nativePort, httpPort uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Keep the embedded ClickHouse up for other clients",
		Long: `Keeps the embedded ClickHouse of --data up on 127.0.0.1 until it is interrupted,
and prints four URLs with their passwords:

  MERGEHOUSE_CLICKHOUSE              native protocol; may do anything
  MERGEHOUSE_CLICKHOUSE_HTTP         the same login, over HTTP
  MERGEHOUSE_CLICKHOUSE_READER       native protocol; may only read the tables
  MERGEHOUSE_CLICKHOUSE_READER_HTTP  the same login, over HTTP

The passwords last as long as the data directory. Other commands work meanwhile.`,
		Example: `  mergehouse serve
  mergehouse serve --native-port 9000 --http-port 8123`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			err := a.serve(command.Context(), engine.Ports{Native: int(nativePort), HTTP: int(httpPort)})
			if a.stoppedBy(command.Context(), err) {
				return nil
			}
			return err
		},
	}
	command.Flags().Uint16Var(&nativePort, "native-port", 0, "`PORT` of the native protocol (default: any free one)")
	command.Flags().Uint16Var(&httpPort, "http-port", 0, "`PORT` of HTTP (default: any free one)")
	return command
}

func (a *app) serve(ctx context.Context, ports engine.Ports) error {
	embedded, err := a.openEngine(ctx, ports)
	if err != nil {
		return err
	}
	owner, reader := embedded.Owner(), embedded.Reader()
	store, err := clickhouse.Open(ctx, owner.DSN)
	if err != nil {
		return err
	}
	defer store.Close()
	_, err = fmt.Printf("MERGEHOUSE_CLICKHOUSE=%s\nMERGEHOUSE_CLICKHOUSE_HTTP=%s\nMERGEHOUSE_CLICKHOUSE_READER=%s\nMERGEHOUSE_CLICKHOUSE_READER_HTTP=%s\n",
		owner.DSN, owner.HTTP, reader.DSN, reader.HTTP)
	if err != nil {
		return err
	}
	a.ready.Store(true)
	slog.Info("serving until interrupted", "console", fmt.Sprintf("http://127.0.0.1:%d/play", embedded.Ports().HTTP))

	// It stores nothing itself, but finishes what a killed writer left.
	store.KeepFolding(ctx, clickhouse.Live)
	return embedded.Supervise(ctx)
}

package main

import (
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by `make dist`.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mergehouse",
		Short: "Turn merge history into ClickHouse tables",
		Long: `mergehouse turns the merge history of software projects into ClickHouse tables.

Every flag can also be set as a variable (--topic-prefix is MERGEHOUSE_TOPIC_PREFIX)
or as a key of the --config file.`,
		Example: `  mergehouse backfill https://github.com/kubernetes/kubernetes
  mergehouse query "SELECT author, count() FROM merges GROUP BY 1 ORDER BY 2 DESC LIMIT 10"`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := a.applySettings(command); err != nil {
				return err
			}
			if err := a.startLogging(); err != nil {
				return err
			}
			a.started = true
			return a.serveMetrics()
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDir, "data", defaultDataDir(), "`DIR` of the embedded ClickHouse and the clone cache")
	flags.StringVar(&a.clickhouseDSN, "clickhouse", "", "`DSN` of a ClickHouse server, such as clickhouse://user@host:9000 (default: embedded)")
	flags.StringVar(&a.configPath, "config", "", "YAML `FILE` of sources and settings")
	flags.StringVar(&a.metricsListen, "metrics-listen", "", "serve /metrics, /healthz and /readyz at `ADDR`")
	flags.StringVar(&a.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&a.logLevel, "log-level", "info", "debug, info, warn or error")
	a.kafka.addFlags(flags)

	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Load:", []*cobra.Command{a.backfillCommand(), a.followCommand(), a.parseCommand(), a.sinkCommand()}},
		{"Ask:", []*cobra.Command{a.queryCommand(), a.notesCommand(), a.reportCommand(), a.serveCommand(), a.explainCommand()}},
		{"Look after:", []*cobra.Command{a.statusCommand(), a.verifyCommand(), a.reparseCommand(), a.deadLettersCommand(), a.forgetCommand(), a.backupCommand(), a.restoreCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// argumentCount answers too few or too many arguments with the command's form.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageErrorf("got %s; write %s %s", count(len(args), "argument"), command.Parent().CommandPath(), command.Use)
		}
		return nil
	}
}

func (a *app) startLogging() error {
	var level slog.Level
	if err := level.UnmarshalText([]byte(a.logLevel)); err != nil {
		return usageErrorf("--log-level is %q; use debug, info, warn or error", a.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch a.logFormat {
	case "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	default:
		return usageErrorf("--log-format is %q; use text or json", a.logFormat)
	}
	return nil
}

// logsJSON says that a collector reads standard error.
func (a *app) logsJSON() bool { return a.started && a.logFormat == "json" }

func buildVersion() string {
	if info, found := debug.ReadBuildInfo(); found && version == "" {
		return info.Main.Version
	}
	return version
}

package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/export"
)

const (
	// maxSQLBytes is ClickHouse's default max_query_size.
	maxSQLBytes = 256 << 10
	// tableRows bounds memory: a longer result is drawn as several tables.
	tableRows   = 1000
	formatNames = "table, tsv, csv, json, jsonl or parquet"
)

func (a *app) queryCommand() *cobra.Command {
	var file, formatName string
	var assignments []string
	command := &cobra.Command{
		Use:   "query [SQL]",
		Short: "Run read-only SQL",
		Long: `Runs one read-only statement of ClickHouse SQL, from the argument, --file or
standard input. It prints a table on a terminal, and otherwise TSV with no header.`,
		Example: `  mergehouse query "SHOW TABLES"
  mergehouse query "SELECT author, count() FROM merges GROUP BY 1 ORDER BY 2 DESC LIMIT 10"
  mergehouse query "SELECT title FROM merges WHERE author = {who:String}" --param who=octocat
  mergehouse query --file weekly.sql --format csv > weekly.csv
  mergehouse query "SELECT * FROM merges" --format parquet > merges.parquet`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("put the SQL in quotes, as one argument")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			format, err := chooseFormat(strings.ToLower(formatName))
			if err != nil {
				return err
			}
			parameters := map[string]string{}
			for _, assignment := range assignments {
				name, value, found := strings.Cut(assignment, "=")
				if parameters[name] = value; !found || name == "" {
					return usageErrorf("--param %s is not NAME=VALUE", assignment)
				}
			}
			statement, err := readSQL(args, file)
			if err != nil {
				return err
			}
			return a.query(command.Context(), statement, parameters, format)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&file, "file", "f", "", "read the SQL from `FILE`")
	flags.StringVar(&formatName, "format", "", formatNames)
	flags.StringArrayVarP(&assignments, "param", "p", nil, "fill the placeholder {NAME:Type} with `NAME=VALUE`; may be repeated")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(
		strings.Split(strings.Replace(formatNames, " or", ",", 1), ", "), cobra.ShellCompDirectiveNoFileComp))
	return command
}

func chooseFormat(name string) (export.Format, error) {
	onTerminal := isTerminal(os.Stdout)
	format, known := export.Formats[name]
	switch {
	case name == "table", name == "" && onTerminal:
		return drawResult, nil
	case name == "":
		return export.Formats["tsv"], nil
	case !known:
		return nil, usageErrorf("--format is %q; use %s", name, formatNames)
	case name == "parquet" && onTerminal:
		return nil, usageErrorf("Parquet is binary; redirect it to a file, as in > result.parquet")
	case onTerminal:
		return madePrintable(format), nil
	}
	return format, nil
}

func readSQL(args []string, file string) (string, error) {
	var input io.Reader = os.Stdin
	origin := "standard input"
	switch {
	case len(args) > 0 && file != "":
		return "", usageErrorf("give the SQL as an argument or with --file, not both")
	case len(args) > 0 && strings.HasSuffix(args[0], ".sql") && !strings.Contains(args[0], " "):
		return "", usageErrorf("to read the SQL from a file, pass --file %s", args[0])
	case len(args) > 0 && args[0] != "-":
		input, origin = strings.NewReader(args[0]), "the argument"
	case file != "" && file != "-":
		opened, err := os.Open(file)
		if err != nil {
			return "", err
		}
		defer opened.Close()
		input, origin = opened, file
	case len(args) == 0 && file == "" && isTerminal(os.Stdin):
		return "", usageErrorf("give the SQL as an argument, with --file or on standard input")
	}
	statement, err := io.ReadAll(io.LimitReader(utf8Text(input), maxSQLBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(statement) > maxSQLBytes:
		return "", fmt.Errorf("%s is over the limit of %d KiB of SQL", origin, maxSQLBytes>>10)
	case strings.TrimSpace(string(statement)) == "":
		return "", usageErrorf("%s holds no SQL", origin)
	}
	// A string that spans lines means the same however the file was saved.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(statement)), nil
}

func (a *app) query(ctx context.Context, statement string, parameters map[string]string, format export.Format) error {
	dsn, err := a.readerDSN(ctx)
	if err != nil {
		return err
	}
	options, err := clickhouse.QueryOptions(dsn)
	if err != nil {
		return err
	}
	conn, err := ch.Open(options)
	if err != nil {
		return err
	}
	defer conn.Close()
	query, err := export.Prepare(ctx, conn, statement, parameters)
	if err == nil {
		err = format(ctx, query, os.Stdout)
	}
	switch {
	case err == nil, errors.As(err, new(export.Refusal)), errors.As(err, new(*os.PathError)):
		return err
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case a.clickhouseDSN == "":
		return fmt.Errorf("the embedded ClickHouse stopped answering (%w); run the query again, and see the logs under %s", err, a.dataDir)
	}
	return fmt.Errorf("ClickHouse at %s: %w; check --clickhouse and the server", strings.Join(options.Addr, ","), err)
}

// readerDSN returns --clickhouse, on which it creates nothing, or else the
// read-only login of the embedded engine, once that has its tables.
func (a *app) readerDSN(ctx context.Context) (string, error) {
	if a.clickhouseDSN != "" {
		return a.clickhouseDSN, nil
	}
	embedded, err := a.openEngine(ctx, engine.Ports{})
	if err != nil {
		return "", err
	}
	store, err := clickhouse.Open(ctx, embedded.Owner().DSN)
	if err != nil {
		return "", err
	}
	store.Close()
	return embedded.Reader().DSN, nil
}

// drawResult is the table format, which always goes to standard output.
func drawResult(ctx context.Context, query *export.Query, _ io.Writer) error {
	var header []string
	var rows [][]string
	err := query.EachRow(ctx, func(columns []export.Column) {
		for _, column := range columns {
			header = append(header, column.Name)
		}
	}, func(cells []sql.NullString) error {
		if len(rows) == tableRows {
			if err := printTable(header, rows); err != nil {
				return err
			}
			rows = nil
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			if row[i] = "NULL"; cell.Valid {
				row[i] = cell.String
			}
		}
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return err
	}
	return printTable(header, rows)
}

// madePrintable passes a text format through printable, a line at a time.
func madePrintable(format export.Format) export.Format {
	return func(ctx context.Context, query *export.Query, terminal io.Writer) error {
		output, input := io.Pipe()
		defer output.Close()
		go func() { input.CloseWithError(format(ctx, query, input)) }()
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadString('\n')
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
				return nil
			}
			if err == nil {
				_, err = io.WriteString(terminal, printable(line))
			}
			if err != nil {
				return err
			}
		}
	}
}

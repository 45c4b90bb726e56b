package main

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/boards"
	"github.com/mergehouse/mergehouse/boards/report"
)

func (a *app) reportCommand() *cobra.Command {
	var out, since, until string
	var selection boards.Selection
	command := &cobra.Command{
		Use:   "report --out FILE [REPO...]",
		Short: "Draw the dashboards as one self-contained HTML page",
		Long: `Draws the dashboards as one HTML page that needs no server and no network.
It covers all that is stored when it starts, or only the repositories that you name.`,
		Example: `  mergehouse report --out report.html
  mergehouse report --out 2025.html --since 2025-01-01 --until 2025-12-31 --without-bots rails/rails`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if out == "" {
				return usageErrorf("name the page to write, as in --out report.html")
			}
			for i := range args {
				repo, err := optionalRepo(args[i:])
				if err != nil {
					return err
				}
				selection.Repos = append(selection.Repos, repo)
			}
			if selection.From, selection.To, err = dayRange(since, until); err != nil {
				return err
			}
			ctx := command.Context()
			store, err := a.openStore(ctx)
			if err != nil {
				return err
			}
			// A failure must not leave half a page in place of an earlier one.
			var page bytes.Buffer
			if err := report.Write(ctx, &page, store, selection); err != nil {
				return err
			}
			if err := os.WriteFile(out, page.Bytes(), 0o666); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Wrote %s.\n", printable(out))
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&out, "out", "", "the HTML `FILE` to write")
	flags.StringVar(&since, "since", "", "only changes merged on or after this `DAY`, as 2025-01-31 in UTC")
	flags.StringVar(&until, "until", "", "only changes merged on or before this `DAY`")
	flags.StringArrayVar(&selection.Branches, "on-branch", nil, "only changes on the branch with this `NAME`; may be repeated")
	flags.BoolVar(&selection.WithoutBots, "without-bots", false, "leave out changes that robots wrote")
	return command
}

// dayRange returns the first second of one day and the last of another. An empty day gives no limit.
func dayRange(since, until string) (from, to time.Time, err error) {
	if since != "" {
		if from, err = time.Parse(time.DateOnly, since); err != nil {
			return from, to, usageErrorf("--since is %q; write a day as 2025-01-31", since)
		}
	}
	if until == "" {
		return from, to, nil
	}
	if to, err = time.Parse(time.DateOnly, until); err != nil {
		return from, to, usageErrorf("--until is %q; write a day as 2025-01-31", until)
	}
	if to.Before(from) {
		return from, to, usageErrorf("--until %s is before --since %s", until, since)
	}
	return from, to.AddDate(0, 0, 1).Add(-time.Second), nil
}

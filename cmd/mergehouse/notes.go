package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/notes"
)

func (a *app) notesCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "notes REPO FROM..TO",
		Short: "Write the release notes between two tags",
		Long: `Writes release notes for the changes that the tag TO contains and the tag FROM does not.
Leave FROM out for a first release. The repository's git history must be fully loaded.`,
		Example: `  mergehouse notes kubernetes/kubernetes v1.10.0-alpha.0..v1.10.0-alpha.1
  mergehouse notes --format json my-org/my-repo ..v0.1.0`,
		Args: argumentCount(2, 2),
		RunE: func(command *cobra.Command, args []string) error {
			repo, err := optionalRepo(args)
			if err != nil {
				return err
			}
			from, to, _ := strings.Cut(strings.TrimSpace(args[1]), "..")
			if to == "" || to[0] == '.' {
				return usageErrorf("the range is %q; give two tags with two dots between them, such as v1.0.0..v1.1.0", args[1])
			}
			if format = strings.ToLower(format); format != "markdown" && format != "json" {
				return usageErrorf("--format is %q; use markdown or json", format)
			}
			composed, err := a.composeNotes(command.Context(), repo, from, to)
			if err != nil {
				return err
			}
			var text strings.Builder
			if format == "markdown" {
				text.WriteString(composed.Markdown())
			} else {
				encoder := json.NewEncoder(&text)
				encoder.SetIndent("", "  ")
				if err := encoder.Encode(composed); err != nil {
					return err
				}
			}
			_, err = fmt.Print(printable(text.String()))
			return err
		},
	}
	command.Flags().StringVar(&format, "format", "markdown", "markdown or json")
	return command
}

func (a *app) composeNotes(ctx context.Context, repo, from, to string) (*notes.Notes, error) {
	store, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	state, err := store.LoadState(ctx, repo)
	if err != nil {
		return nil, err
	}
	loaded := notes.Repository{Name: state.Name, Swept: state.Swept, Loaded: state.Loaded}
	return loaded.Notes(ctx, store, state.Cursor, from, to)
}

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

type parserConfig = parser.Config

func (a *app) newParser() (*parser.Parser, error) {
	p, err := parser.New(a.config.Parser)
	if err != nil {
		return nil, usageErrorf("%s: parser: %w", a.configPath, err)
	}
	return p, nil
}

func (a *app) parserCommands() []*cobra.Command {
	var repo string
	command := &cobra.Command{
		Use:     "explain",
		Short:   "Show what the parser reads in a commit message",
		Example: `  git log -1 --format=%B | mergehouse explain`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			p, err := a.newParser()
			if err != nil {
				return err
			}
			text, err := io.ReadAll(utf8Text(os.Stdin))
			if err != nil {
				return fmt.Errorf("reading standard input: %w", err)
			}
			event := schemas.Event{Kind: schemas.KindCommit, Repo: repo, Commit: &schemas.Commit{Message: string(text), Mainline: true, Parents: 1}}
			if parser.StartsMessage(strings.TrimSpace(string(text))) {
				event = schemas.Event{Kind: schemas.KindText, Repo: repo, Text: string(text)}
			}
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(p.Parse(&event))
		},
	}
	command.Flags().StringVar(&repo, "repo", "", "`NAME` of the message's repository")
	return []*cobra.Command{command}
}

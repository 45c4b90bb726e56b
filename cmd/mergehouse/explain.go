package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/file"
)

func (a *app) newParser() (*parser.Parser, error) {
	p, err := parser.New(a.config.Parser)
	if err != nil {
		return nil, usageErrorf("%s: parser: %w", a.configPath, err)
	}
	return p, nil
}

func (a *app) explainCommand() *cobra.Command {
	var repo string
	command := &cobra.Command{
		Use:   "explain",
		Short: "Show what the parser reads in a commit message",
		Long: `Parse a commit message from standard input and print its changes as a JSON array.
The output of git show or git log, and text dumps, work too. It needs no database.`,
		Example: `  git log -1 --format=%B | mergehouse explain
  git show --no-patch HEAD | mergehouse explain --repo kubernetes/kubernetes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.explain(command.Context(), repo) },
	}
	command.Flags().StringVar(&repo, "repo", "", "`NAME` of the message's repository, to tell its own references from others")
	return command
}

func (a *app) explain(ctx context.Context, repo string) error {
	p, err := a.newParser()
	if err != nil {
		return err
	}
	if repo != "" {
		if repo, err = schemas.RepoName(repo); err != nil {
			return usageErrorf("--repo: %w", err)
		}
	}
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Paste a commit message, then press Ctrl-D.")
	}
	events, err := readMessages(ctx, repo)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	changes := []schemas.Change{}
	for i := range events {
		changes = append(changes, p.Parse(&events[i])...)
	}

	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(changes); err != nil {
		return err
	}
	text := out.String()
	if isTerminal(os.Stdout) {
		text = printable(text)
	}
	_, err = io.WriteString(os.Stdout, text)
	return err
}

var logStart = regexp.MustCompile(`^(\x1b\[\d*m)?commit [0-9a-f]{7,64}\b.*\r?\n(Author|Merge):`)

// readMessages takes the input for one bare message, unless it is a log or a dump.
func readMessages(ctx context.Context, repo string) ([]schemas.Event, error) {
	input := make(chan error, 1)
	var text []byte
	go func() { // so that Ctrl-C need not wait for the input to end
		var err error
		text, err = io.ReadAll(io.LimitReader(utf8Text(os.Stdin), schemas.MaxEventBytes+1))
		input <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-input:
		if err != nil {
			return nil, err
		}
	}
	if len(text) > schemas.MaxEventBytes {
		return nil, fmt.Errorf("over the limit of %d MiB; load it with backfill", schemas.MaxEventBytes>>20)
	}
	message := string(bytes.TrimSpace(text))
	if message == "" {
		return nil, errors.New("it is empty; try: git log -1 --format=%B | mergehouse explain")
	}
	isMerge := strings.HasPrefix(message, "Merge ")
	if logStart.MatchString(message) || !isMerge && slices.ContainsFunc(strings.Split(message, "\n"), parser.StartsMessage) {
		return readAll(ctx, file.New(file.Config{
			Path: "-", Stdin: strings.NewReader(message + "\n"), Repo: cmp.Or(repo, schemas.DumpsRepo), StartsMessage: parser.StartsMessage,
		}))
	}
	commit := &schemas.Commit{Message: message, Mainline: true, Parents: 1}
	if isMerge {
		commit.Parents = 2
	}
	return []schemas.Event{{Kind: schemas.KindCommit, Repo: repo, Commit: commit}}, nil
}

// eventList is a sink that keeps events in memory.
type eventList []schemas.Event

func (l *eventList) Write(_ context.Context, batch []schemas.Event) error {
	*l = append(*l, batch...)
	return nil
}

// readAll returns the events of a source that keeps no cursor, or why it refused one.
func readAll(ctx context.Context, source pipeline.Source) ([]schemas.Event, error) {
	var events eventList
	loop := pipeline.Start(ctx, "explain", pipeline.Pass[schemas.Event], &events, 0)
	defer loop.Close()
	feed := pipeline.NewIntake(loop, nil, new(pipeline.Tally), 0).Feed(source.Name())
	if err := source.Read(ctx, feed); err != nil {
		return nil, err
	}
	if err := feed.Flush(ctx); err != nil {
		return nil, err
	}
	for _, event := range events {
		if refused := event.DeadLetter; refused != nil {
			return nil, fmt.Errorf("%s: %s", refused.Origin, refused.Reason)
		}
	}
	return events, nil
}

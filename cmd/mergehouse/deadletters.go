package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

const shownDeadLetters = 100

func (a *app) deadLettersCommand() *cobra.Command {
	withStore := func(run func(context.Context, *clickhouse.Store, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, ids []string) error {
			store, err := a.openStore(command.Context())
			if err != nil {
				return err
			}
			return run(command.Context(), store, ids)
		}
	}
	command := &cobra.Command{
		Use:   "dead-letters",
		Short: "List, show, replay and drop refused input",
		Example: `  mergehouse dead-letters
  mergehouse dead-letters replay                  # after an upgrade
  mergehouse dead-letters show ID > event.jsonl   # mend it, load it with backfill, then:
  mergehouse dead-letters drop ID`,
		Args: cobra.NoArgs,
		RunE: withStore(listDeadLetters),
	}
	command.AddCommand(
		&cobra.Command{Use: "show ID...", Short: "Print the refused input", Args: argumentCount(1, math.MaxInt), RunE: withStore(showDeadLetters)},
		&cobra.Command{Use: "replay [ID...]", Short: "Load those that are now valid events, and drop them from the list", RunE: withStore(a.replayDeadLetters)},
		&cobra.Command{Use: "drop ID...", Short: "Remove them from the list", Args: argumentCount(1, math.MaxInt), RunE: withStore(dropDeadLetters)},
	)
	return command
}

func listDeadLetters(ctx context.Context, store *clickhouse.Store, _ []string) error {
	letters, total, err := store.DeadLetters(ctx, shownDeadLetters)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, letter := range letters {
		rows = append(rows, []string{letter.ID, dated(letter.RefusedAt), humanize.IBytes(letter.Size), letter.Origin, letter.Reason})
	}
	printColumns([]string{"ID", "REFUSED", "SIZE", "ORIGIN", "REASON"}, rows)
	if total > shownDeadLetters {
		fmt.Fprintf(os.Stderr, "These are the newest of %s; the dead_letters table has all.\n", humanize.Comma(int64(total)))
	} else if total == 0 {
		fmt.Fprintln(os.Stderr, "No dead letters.")
	}
	return nil
}

// eachDeadLetter visits the dead letters with these ids, or all, and fails if an id is unknown.
func eachDeadLetter(ctx context.Context, store *clickhouse.Store, ids []string, visit func(id string, letter schemas.DeadLetter) error) error {
	unseen := slices.Clone(ids)
	err := store.DeadLetterPayloads(ctx, ids, func(id string, letter schemas.DeadLetter) error {
		unseen = slices.DeleteFunc(unseen, func(wanted string) bool { return wanted == id })
		return visit(id, letter)
	})
	if err == nil && len(unseen) > 0 {
		return fmt.Errorf("no dead letter has the id %q; `mergehouse dead-letters` lists them", unseen[0])
	}
	return err
}

func showDeadLetters(ctx context.Context, store *clickhouse.Store, ids []string) error {
	return eachDeadLetter(ctx, store, ids, func(_ string, letter schemas.DeadLetter) error {
		payload := string(letter.Payload)
		if isTerminal(os.Stdout) {
			payload = printable(payload)
		}
		_, err := fmt.Println(payload)
		return err
	})
}

func dropDeadLetters(ctx context.Context, store *clickhouse.Store, ids []string) error {
	if err := eachDeadLetter(ctx, store, ids, func(string, schemas.DeadLetter) error { return nil }); err != nil {
		return err
	}
	return store.DropDeadLetters(ctx, ids)
}

func (a *app) replayDeadLetters(ctx context.Context, store *clickhouse.Store, ids []string) error {
	a.settle = store.Settle
	var tally pipeline.Tally
	intake, err := a.localIntake(ctx, store, store, &tally, jobPatience)
	if err == nil {
		err = intake.LoadCursors(ctx) // for the epoch, so that a forget voids what is read from here on
	}
	if err != nil {
		return err
	}
	var loaded []string
	refused := 0
	err = a.passOne(ctx, intake, funcSource{"dead letters", func(ctx context.Context, feed *pipeline.Feed) error {
		return eachDeadLetter(ctx, store, ids, func(id string, letter schemas.DeadLetter) error {
			event, err := schemas.DecodeEvent(letter.Payload)
			if err == nil {
				err = event.CheckClock(time.Now())
			}
			if letter.Size > int64(len(letter.Payload)) {
				err = errors.New("only its start was kept")
			}
			if err != nil {
				if refused++; refused <= shownDeadLetters {
					fmt.Fprintln(os.Stderr, printable(fmt.Sprintf("%s %s: %v", id, letter.Origin, err)))
				}
				return nil
			}
			loaded = append(loaded, id)
			return feed.Emit(ctx, event)
		})
	}}, &tally)
	if err == nil {
		err = store.DropDeadLetters(ctx, loaded)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Loaded %s.\n", count(len(loaded), "dead letter"))
	if refused > 0 {
		return exitError{fmt.Errorf("%s still cannot be loaded", count(refused, "dead letter")), exitDeadLetters}
	}
	return nil
}

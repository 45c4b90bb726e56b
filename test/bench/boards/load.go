package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

const (
	plainTable     = "plain"
	changesPerRepo = 5000
	batchSize      = 20_000
)

func histories(name string, changes, repositories int) sample.EventOptions {
	return sample.EventOptions{Options: sample.Options{Name: name, Changes: changes, Weeks: 520}, Repositories: repositories, Pulls: true}
}

func (b bench) load(ctx context.Context, options sample.EventOptions) error {
	reader, err := parser.New(parser.Config{})
	if err != nil {
		return err
	}
	parse := pipeline.ParseStage(reader, new(pipeline.Tally))
	var events []schemas.Event
	for event := range sample.Events(options) {
		if events = append(events, event); len(events) == batchSize {
			if err := b.Write(ctx, parse(events)); err != nil {
				return err
			}
			events = nil
		}
	}
	return b.Write(ctx, parse(events))
}

// fill leaves a snapshot of at least so many changes, and a plain table of the same rows.
func (b bench) fill(ctx context.Context, changes, folded int) error {
	repos, copies := max(folded/changesPerRepo, 2), (changes-1)/folded
	exec := func(statements ...string) (err error) {
		for i := 0; err == nil && i < len(statements); i++ {
			err = b.Conn().Exec(ctx, statements[i])
		}
		return err
	}
	refresh := func() error { return b.RefreshSnapshot(ctx) }
	steps := []struct {
		name string
		work func() error
	}{
		{fmt.Sprintf("Load %d changes", folded), func() error { return b.load(ctx, histories("example/project", folded, repos)) }},
		{"First refresh", refresh},
		// A refresh keeps rows only for repositories that are stored, so each copy gets one real change.
		{fmt.Sprintf("Copy the finished rows %d times", copies), func() error {
			if copies == 0 {
				return nil
			}
			return errors.Join(b.load(ctx, histories("example/copy", repos*copies, repos*copies)), refresh(), exec(fmt.Sprintf(
				`INSERT INTO snapshot SELECT * EXCEPT copy REPLACE (concat('example/copy-', toString(copy * %d + toUInt32(extract(s.repo, '\\d+$')))) AS repo,
					concat(s.person, '-', toString(copy), '-', extract(s.repo, '\\d+$')) AS person)
				FROM (SELECT *, arrayJoin(range(%d)) AS copy FROM snapshot WHERE kind != 'receipt' AND repo LIKE 'example/project%%') AS s
				SETTINGS max_block_size = 8192`, repos, copies)))
		}},
		{"Refresh after one new repository", func() error { return errors.Join(b.load(ctx, histories("example/new", 100, 1)), refresh()) }},
		{"Make the plain table", func() error {
			return exec("SYSTEM STOP VIEW "+schemas.SnapshotRefresher,
				"CREATE TABLE "+plainTable+" ENGINE = MergeTree ORDER BY (repo, merged_at) AS SELECT * FROM snapshot", "OPTIMIZE TABLE "+plainTable+" FINAL")
		}},
	}
	for _, step := range steps {
		if err := b.step(ctx, step.name, step.work); err != nil {
			return err
		}
	}
	var held, bytes uint64
	err := b.Conn().QueryRow(ctx, `SELECT countIf(kind = 'change'), assumeNotNull((SELECT total_bytes FROM system.tables WHERE database = currentDatabase() AND name = 'snapshot'))
		FROM snapshot`).Scan(&held, &bytes)
	if want := uint64(folded*(copies+1) + repos*copies + 100); err == nil && held != want {
		return fmt.Errorf("the snapshot has %d changes and should have %d", held, want)
	}
	fmt.Printf("The snapshot has %d changes, at %.1f bytes each.\n", held, float64(bytes)/float64(held))
	return err
}

// keepLoading loads new repositories and refreshes the snapshot, both without pause, until it is stopped.
func (b bench) keepLoading(ctx context.Context) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var group errgroup.Group
	for _, work := range []func(round int) error{
		func(round int) error {
			return b.load(ctx, histories(fmt.Sprintf("example/late-%d", round), changesPerRepo, 1))
		},
		func(int) error { return b.RefreshSnapshot(ctx) },
	} {
		group.Go(func() error {
			for round := 0; ctx.Err() == nil; round++ {
				if err := work(round); err != nil && ctx.Err() == nil {
					return err
				}
			}
			return nil
		})
	}
	return func() error { cancel(); return group.Wait() }
}

package main

import (
	"context"
	"fmt"

	"github.com/mergehouse/mergehouse/schemas"
)

// verifyFold compares the rows of the named repositories, or of all, with a fold from scratch.
func (a *app) verifyFold(ctx context.Context, args []string) error {
	store, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	var repos []string
	for i := range args {
		repo, err := optionalRepo(args[i:])
		if err != nil {
			return err
		}
		if names, err := store.Names(ctx, repo); err != nil {
			return err
		} else if len(names) == 0 {
			return notLoaded(repo)
		}
		repos = append(repos, repo)
	}
	if len(args) == 0 {
		if repos, err = store.AllNames(ctx); err != nil {
			return err
		}
	}
	differences, err := store.Differences(ctx, repos)
	if err != nil {
		return err
	}
	differing := 0
	for i, repo := range repos {
		if !reportUnfolded(repo, differences[i]) {
			differing++
		}
	}
	if differing > 0 {
		return fmt.Errorf("%d of %s differ from a fold from scratch; unless a load is under way, `mergehouse reparse` repairs them", differing, count(len(repos), "repository"))
	}
	fmt.Printf("The rows of %s equal a fold from scratch.\n", count(len(repos), "repository"))
	return nil
}

// reportUnfolded lists the rows that a fold from scratch would write, and reports whether there are none.
func reportUnfolded(repo string, rows []schemas.Finished) (same bool) {
	if len(rows) > 0 {
		fmt.Printf("%s: a fold from scratch differs in %s\n", printable(repo), count(len(rows), "row"))
	}
	for _, row := range rows[:min(len(rows), shownDifferences)] {
		verdict, number := "missing or stale", ""
		if row.IsRemoved {
			verdict = "extra"
		}
		if row.PR != 0 {
			number = fmt.Sprintf(" (#%d)", row.PR)
		}
		fmt.Printf("  %s: id %d%s\n", verdict, row.ID, number)
	}
	return len(rows) == 0
}

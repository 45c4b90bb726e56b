package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sources/git"
)

const (
	shownDifferences = 50
	// A query takes longer to plan than a small repository takes to read.
	reposPerQuery = 50
)

func (a *app) verifyCommand() *cobra.Command {
	var foldOnly bool
	command := &cobra.Command{
		Use:   "verify REPOSITORY...",
		Short: "Compare git repositories with the tables",
		Long: `Reads each git repository from its start, with the options that it was loaded with, and
compares it with the landings and releases tables. It also folds the repository's stored
records from scratch, and compares the result with its rows. It lists what differs,
changes no table, and exits with status 1 if there is a difference.`,
		Example: `  mergehouse verify .
  mergehouse verify --fold kubernetes/kubernetes
  mergehouse verify https://github.com/kubernetes/kubernetes || mergehouse backfill --full https://github.com/kubernetes/kubernetes`,
		RunE: func(command *cobra.Command, args []string) error {
			if limitMemory(loadMemory); foldOnly {
				return a.verifyFold(command.Context(), args)
			}
			return a.verify(command.Context(), args)
		},
	}
	command.Flags().BoolVar(&foldOnly, "fold", false, "only fold again, with no git; takes the names of loaded repositories, or none for all")
	command.Flags().StringVar(&a.load.Repo, "repo", "", "the `NAME` that it was loaded under, if not its own")
	return command
}

func (a *app) verify(ctx context.Context, args []string) error {
	sources, err := a.sources(args)
	if err != nil {
		return err
	}
	store, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	cursors, err := a.cursors(ctx, store)
	if err != nil {
		return err
	}
	var gits []*git.Source
	var names []string
	for _, source := range sources {
		switch source := source.(type) {
		case *git.Source:
			loaded, name, err := source.AsLoaded(ctx, cursors)
			if err != nil {
				return err
			}
			gits, names = append(gits, loaded), append(names, name)
		case brokenSource:
			return usageErrorf("%s: %w", source.name, source.err)
		default:
			fmt.Printf("%s: not checked, since it is no git repository\n", printable(source.Name()))
		}
	}
	if len(gits) == 0 {
		return usageErrorf("name a git repository by its path or URL")
	}
	differing := 0
	var stored []clickhouse.History
	var unfolded [][]schemas.Finished
	for i, source := range gits {
		if i%reposPerQuery == 0 {
			some := names[i:min(i+reposPerQuery, len(names))]
			if stored, err = store.Histories(ctx, some); err != nil {
				return err
			}
			if unfolded, err = store.Differences(ctx, some); err != nil {
				return err
			}
		}
		same, err := a.verifyOne(ctx, source, names[i], stored[i%reposPerQuery])
		if err != nil {
			return err
		}
		if !reportUnfolded(names[i], unfolded[i%reposPerQuery]) || !same {
			differing++
		}
	}
	if differing > 0 {
		return fmt.Errorf("%d of %s differ from the tables; `mergehouse backfill` loads what is new, and with --full repairs the rest", differing, count(len(gits), "repository"))
	}
	return nil
}

func (a *app) verifyOne(ctx context.Context, source *git.Source, repo string, stored clickhouse.History) (same bool, err error) {
	var tally pipeline.Tally
	facts := factBalance{}
	intake, err := a.localIntake(ctx, facts, facts, &tally, jobPatience)
	if err != nil {
		return false, err
	}
	if err := a.passOne(ctx, intake, source, &tally); err != nil {
		return false, err
	}
	defer clear(facts) // the intake lives until the command ends
	landings, releases := stored.Landings, stored.Releases
	if len(landings) == 0 && len(facts) > 0 {
		fmt.Printf("%s: none of its history is stored; if it was loaded under another name, pass --repo\n", printable(repo))
		return false, nil
	}
	for _, landing := range landings {
		facts[fact{sha: landing.SHA, name: landing.Branch, mainline: landing.Mainline}] -= int(landing.Changes)
	}
	for _, release := range releases {
		facts[fact{sha: release.SHA, name: release.Tag, isTag: true}]--
	}
	differences := facts.differences()
	if len(differences) == 0 {
		fmt.Printf("%s: complete, with %s and %s\n", printable(repo), count(len(landings), "commit"), count(len(releases), "tag"))
		return true, nil
	}
	fmt.Printf("%s: %s\n", printable(repo), count(len(differences), "difference"))
	for _, difference := range differences[:min(len(differences), shownDifferences)] {
		fmt.Println(" ", printable(difference))
	}
	if len(differences) > shownDifferences {
		fmt.Printf("  and %d more\n", len(differences)-shownDifferences)
	}
	return false, nil
}

// fact is a landing on a branch, or a tag.
type fact struct {
	sha, name       string
	mainline, isTag bool
	// isOptional marks a commit that is a change or not by what surrounds it, such as
	// one on a merged branch with only a Change-Id.
	isOptional bool
}

// factBalance counts each fact up for git and down for the tables. As a
// destination it has no cursors, so a source is read from its start.
type factBalance map[fact]int

func (b factBalance) Write(_ context.Context, records []schemas.Record) error {
	for i := range records {
		// A copy of the id, which would otherwise hold on to the messages around it.
		if event := &records[i].Event; event.Tag != nil {
			b[fact{sha: event.Tag.SHA, name: event.Tag.Name, isTag: true}]++
		} else if commit := event.Commit; commit != nil && len(records[i].Changes) > 0 {
			if !commit.Mainline && records[i].Changes[0].Number == 0 {
				b[fact{sha: strings.Clone(commit.SHA), isOptional: true}] = 0
			}
			b[fact{sha: strings.Clone(commit.SHA), name: commit.Branch, mainline: commit.Mainline}] += len(records[i].Changes)
		}
	}
	return nil
}

func (factBalance) Cursors(context.Context) ([]pipeline.Cursor, error)   { return nil, nil }
func (factBalance) SaveCursors(context.Context, []pipeline.Cursor) error { return nil }

func (b factBalance) differences() []string {
	var lines []string
	for f, balance := range b {
		if _, optional := b[fact{sha: f.sha, isOptional: true}]; balance == 0 || (balance > 0 && optional && !f.isTag) {
			continue
		}
		verdict, what := "missing", fmt.Sprintf("commit %s (branch %q, mainline %t)", f.sha, f.name, f.mainline)
		if balance < 0 {
			verdict = "extra  "
		}
		if f.isTag {
			what = fmt.Sprintf("tag %s at %s", f.name, f.sha)
		}
		lines = append(lines, verdict+" "+what)
	}
	slices.Sort(lines)
	return lines
}

// Package report draws the boards as one HTML page that needs no script, server or network.
package report

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/boards"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// Source is the way to query the public tables.
type Source interface {
	// Query returns column names and rows, with nil for NULL.
	Query(ctx context.Context, query string) (names []string, rows [][]any, err error)
}

// answer is a panel with its result.
type answer struct {
	boards.Panel
	names []string
	rows  [][]any
}

func (a *answer) isMissing() bool {
	return len(a.rows) == 0 || a.Kind == boards.Figure && a.rows[0][0] == nil
}

type page struct {
	Title string
	// Repos is filled where the title cannot name them all.
	Repos    []string
	Facts    []string
	Sections []section
	// IsLoaded tells an empty selection from an empty database.
	IsLoaded bool
	Style    template.CSS
}

type section struct {
	boards.Board
	Figures, Cards []card
	Gaps           []gap
}

// gap lists the panels that have no answer for one reason.
type gap struct {
	Titles []string
	Reason string
}

// Write queries every panel and writes the page.
func Write(ctx context.Context, out io.Writer, source Source, selection boards.Selection) error {
	repos, err := choose(ctx, source, selection, boards.RepoVariable, selection.Repos)
	if err == nil && len(selection.Branches) > 0 {
		_, err = choose(ctx, source, selection, boards.BranchVariable, selection.Branches)
	}
	if err != nil {
		return err
	}
	all, header := boards.All(), answer{Panel: boards.Header()}
	answers := make([][]answer, len(all))
	queries, ctx := errgroup.WithContext(ctx)
	queries.SetLimit(4)
	ask := func(a *answer) {
		queries.Go(func() (err error) {
			if a.names, a.rows, err = source.Query(ctx, selection.Expand(a.Query())); err != nil {
				return fmt.Errorf("panel %q: %w", a.Title, err)
			}
			return nil
		})
	}
	ask(&header)
	for i, board := range all {
		answers[i] = make([]answer, len(board.Panels))
		for j, panel := range board.Panels {
			answers[i][j].Panel = panel
			ask(&answers[i][j])
		}
	}
	if err := queries.Wait(); err != nil {
		return err
	}

	first, last, period := text(header.rows[0][0]), text(header.rows[0][1]), text(header.rows[0][2])
	drawn := page{Title: "Merge report", Facts: facts(selection, first, last), IsLoaded: len(repos) > 0, Style: template.CSS(pageStyle)}
	switch {
	case len(repos) > 3:
		drawn.Title, drawn.Repos = whole(float64(len(repos)))+" repositories", repos
	case len(repos) > 0:
		drawn.Title = strings.Join(repos, ", ")
	}
	for i, board := range all {
		built, err := newSection(board, answers[i], period)
		if err != nil {
			return err
		}
		drawn.Sections = append(drawn.Sections, built)
	}
	if !slices.ContainsFunc(drawn.Sections, func(s section) bool { return len(s.Figures) > 0 }) {
		drawn.Sections = nil
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"join": strings.Join}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return layout.Execute(out, drawn)
}

// choose returns the wanted values of a variable, or all of them if none is wanted.
func choose(ctx context.Context, source Source, selection boards.Selection, variable string, wanted []string) ([]string, error) {
	_, rows, err := source.Query(ctx, selection.Expand(boards.Choices(variable)))
	if err != nil {
		return nil, err
	}
	var known []string
	for _, row := range rows {
		known = append(known, text(row[1]))
	}
	if len(wanted) == 0 {
		return known, nil
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no change is stored for %s %q; those loaded include %q", variable, name, known[:min(len(known), 5)])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(wanted))), nil
}

// facts say what the page covers.
func facts(selection boards.Selection, first, last string) []string {
	var facts []string
	if first != boards.NoDate {
		facts = append(facts, "Merges from "+first+" to "+last)
	}
	if len(selection.Branches) > 0 {
		facts = append(facts, "On "+strings.Join(selection.Branches, ", "))
	}
	if selection.WithoutBots {
		facts = append(facts, "Without bots")
	}
	return append(facts, "Written "+time.Now().UTC().Format("2006-01-02 15:04")+" UTC")
}

func newSection(board boards.Board, answers []answer, period string) (section, error) {
	built := section{Board: board}
	var halves []*answer
	for i := range answers {
		if a := &answers[i]; !a.isMissing() && a.Kind != boards.Figure && a.Kind != boards.Table {
			halves = append(halves, a)
		}
	}
	for i := range answers {
		a := &answers[i]
		if a.isMissing() {
			built.addGap(a.Panel)
			continue
		}
		// Charts go two to a row, and an odd one out takes the whole row.
		drawn, err := draw(a, period, a.Kind == boards.Table || len(halves)%2 == 1 && a == halves[0])
		switch {
		case err != nil:
			return built, fmt.Errorf("panel %q: %w", a.Title, err)
		case a.Kind == boards.Figure:
			built.Figures = append(built.Figures, drawn)
		default:
			built.Cards = append(built.Cards, drawn)
		}
	}
	return built, nil
}

func (s *section) addGap(panel boards.Panel) {
	i := slices.IndexFunc(s.Gaps, func(g gap) bool { return g.Reason == panel.Missing })
	if i < 0 {
		i, s.Gaps = len(s.Gaps), append(s.Gaps, gap{Reason: panel.Missing})
	}
	s.Gaps[i].Titles = append(s.Gaps[i].Titles, panel.Title)
}

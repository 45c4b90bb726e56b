package report

import (
	"html/template"
	"slices"

	"github.com/mergehouse/mergehouse/boards"
)

// card is a drawn panel. Users' text reaches only its Rows, which the template escapes.
type card struct {
	Title, Description string
	IsWide             bool
	// Form names the part of the template that shows it.
	Form   string
	Figure string
	// Charts holds one chart at each width that the card can have.
	Charts         []template.HTML
	XTitle, YTitle string
	Legend         []string
	// Headings and Rows are a table, or the numbers behind a chart.
	Headings []cell
	Rows     [][]cell
}

type cell struct {
	Text, URL string
	// Class is "number", "prose" or "".
	Class string
	// Percent is a number's size beside the card's largest.
	Percent int
}

var forms = map[boards.Kind]string{
	boards.Figure: "figure", boards.Timeline: "chart", boards.Trend: "chart", boards.Histogram: "chart",
	boards.Ranking: "ranking", boards.Heatmap: "heatmap", boards.Table: "table",
}

func draw(a *answer, period string, isWide bool) (drawn card, err error) {
	drawn = card{Title: a.Title, Description: a.Description, IsWide: isWide, Form: forms[a.Kind]}
	if a.Kind == boards.Figure {
		value, _ := number(a.rows[0][0])
		drawn.Figure = format(value, a.Unit)
		return drawn, nil
	}
	drawn.tabulate(a, period)
	if drawn.Form == "chart" {
		err = drawn.plot(a, period)
	}
	return drawn, err
}

func (c *card) tabulate(a *answer, period string) {
	var largest float64
	for _, row := range a.rows {
		for _, value := range row {
			n, _ := number(value)
			largest = max(largest, n)
		}
	}
	links := slices.Index(a.names, boards.URLColumn)
	c.Rows = make([][]cell, len(a.rows))
	for column, name := range a.names {
		// A column with nothing in it would only raise questions.
		isBlank := !slices.ContainsFunc(a.rows, func(row []any) bool { return row[column] != nil && row[column] != "" })
		if column == links || isBlank && a.Kind == boards.Table {
			continue
		}
		heading, unit := cell{Text: name}, a.Unit
		switch name {
		case a.Duration:
			unit = boards.Seconds
		case "time":
			heading.Text = capitalized(period)
		case "Title":
			heading.Class = "prose"
		}
		if slices.ContainsFunc(a.rows, func(row []any) bool { _, is := number(row[column]); return is }) {
			heading.Class = "number"
		}
		c.Headings = append(c.Headings, heading)
		for i, row := range a.rows {
			filled := cell{Text: label(row[column], period), Class: heading.Class}
			if n, is := number(row[column]); is {
				filled.Text = format(n, unit)
				if largest > 0 {
					filled.Percent = int(100*n/largest + 0.5)
				}
			}
			if name == boards.LinkColumn {
				filled.URL = text(row[links])
			}
			c.Rows[i] = append(c.Rows[i], filled)
		}
	}
}

// Package boards declares each ClickHouse panel once. Package grafana makes
// dashboards of them, and package report an HTML page.
package boards

import "slices"

// Board is a page of panels. Its figures come first, then its charts, then its tables.
type Board struct {
	// Name is used in URLs and file names.
	Name               string
	Title, Description string
	Panels             []Panel
}

// Of returns the board's panels of some kinds.
func (b Board) Of(kinds ...Kind) []Panel {
	return slices.DeleteFunc(slices.Clone(b.Panels), func(panel Panel) bool { return !slices.Contains(kinds, panel.Kind) })
}

// Panel is one question, its SQL and the way to draw the answer.
type Panel struct {
	Title, Description string
	Kind               Kind
	// Unit is that of the answer's numbers. A Table has counts, and seconds in the column that Duration names.
	Unit     Unit
	Duration string
	// Axis says what a chart's numbers are, unless they are durations, and Categories what a Histogram's labels are.
	Axis, Categories string
	// Missing is shown where the SQL gives no row or a NULL figure. SQL that lacks
	// its source must do one of those, and never give zero.
	Missing string
	// SQL reads the tables that [Panel.Query] defines.
	SQL string
}

// Kind is a way of drawing, and so a shape of answer.
type Kind int

// The kinds, with the columns that each needs.
const (
	Figure    Kind = iota // one number
	Timeline              // a time, then numbers that add up
	Trend                 // a time, then numbers that do not
	Histogram             // a label, then a number, in a natural order
	Ranking               // a label, then a number, largest first
	Heatmap               // a label, then a number for each hour of the day
	Table                 // anything; a column named by URLColumn links the one named by LinkColumn
)

// The columns of a Table that make a link.
const (
	LinkColumn = "Change"
	URLColumn  = "url"
)

// Unit is how a number is written.
type Unit int

// The units.
const (
	Count   Unit = iota
	Share        // from 0 to 1
	Seconds      // a duration
)

// All lists the boards in the order in which they are shown.
func All() []Board { return []Board{overview(), queue(), people(), areas(), releases()} }

// NoDate is the Header's first and last merge where no change has a time.
const NoDate = "none"

// Header is one row that every board shows above its panels: what is selected.
func Header() Panel {
	return Panel{
		Title: "Selection", Kind: Table, Description: "What the filters select.",
		SQL: `SELECT if(span.2 = 0, '` + NoDate + `', toString(toDate(span.1))) AS "First merge", if(span.2 = 0, '` + NoDate + `', toString(toDate(span.2))) AS "Last merge",
    period AS "Period of a bar"`,
	}
}

// What the panels say in place of an answer.
const (
	noChanges = "No changes in this selection."
	noDates   = "No dated changes in this selection."
	needsAPI  = "Needs GitHub's API: backfill github:OWNER/NAME."
	needsSize = "Needs backfill --files, or a GitHub source."
)

// changeColumns begin a Table of changes.
const changeColumns = `if(merged_at = 0, '', toString(toDate(merged_at))) AS "Merged", concat(repo, if(pr = 0, '', concat('#', toString(pr)))) AS "` + LinkColumn + `",
    ` + URLColumn + `, if(lengthUTF8(title) > 100, concat(leftUTF8(title, 99), '…'), title) AS "Title"`

// listOf is a Table of the first ten changes in an order, with one more column.
// Limiting before formatting lets the server read only those rows' titles.
func listOf(from, order, lastColumn string) string {
	order += ", repo, pr DESC"
	return "SELECT " + changeColumns + ", " + lastColumn + "\nFROM (SELECT * FROM " + from + " ORDER BY " + order + " LIMIT 10) ORDER BY " + order
}

// overTime is a Timeline or a Trend of aggregates over the rows that meet a condition.
func overTime(aggregates, condition string) string {
	return "SELECT period_of(merged_at) AS time, " + aggregates + "\nFROM changes WHERE merged_at > 0 AND " + condition + everyPeriod
}

const everyPeriod = "\nGROUP BY time ORDER BY time WITH FILL STEP toInterval(1, period)"

// spreadOf is a Trend of a duration's median and 85th percentile.
func spreadOf(column string) string {
	// Both come from one sort, which takes NULLs out first.
	return `SELECT time, toNullable(max(spread[1])) AS "Median", toNullable(max(spread[2])) AS "85th percentile" FROM (
SELECT period_of(merged_at) AS time, quantilesExact(0.5, 0.85)(assumeNotNull(` + column + `)) AS spread
FROM changes WHERE merged_at > 0 AND ` + column + ` IS NOT NULL GROUP BY time)` + everyPeriod
}

// inRepo is a key for a column's value within a repository. Grouping by it takes a
// fraction of the time of grouping by both strings.
func inRepo(column string) string { return "bitXor(sipHash64(repo), cityHash64(" + column + "))" }

// medianOf is a Figure. It is NULL if no change has the value.
func medianOf(value string) string {
	return "SELECT quantileExactOrNull(0.5)(" + value + ") FROM changes"
}

// topOf is a Ranking of the commonest values of an expression.
func topOf(value, heading, condition string) string {
	return "SELECT " + value + ` AS "` + heading + `", count() AS "Changes" FROM changes WHERE ` + condition + " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"
}

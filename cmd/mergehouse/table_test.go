package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"
)

func TestDrawTable(t *testing.T) {
	got := drawTable([]string{"title", "n"}, [][]string{{"red \x1b[31m\u202e", "5"}, {"two\r\nlines", "120"}}, math.MaxInt, false)
	want := `╭────────────┬─────╮
│ title      │   n │
├────────────┼─────┤
│ red �[31m� │   5 │
│ two        │ 120 │
│ lines      │     │
╰────────────┴─────╯`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDrawTableFitsTheTerminal(t *testing.T) {
	cell := strings.Repeat("some words ", 20) + strings.Repeat("x", 100) + strings.Repeat("語", 50)
	for _, columns := range []int{1, 3, 40} {
		got := drawTable(slices.Repeat([]string{"name"}, columns), [][]string{slices.Repeat([]string{cell}, columns)}, 80, false)
		if width := text.LongestLineLen(got); width > 80 || strings.Count(got, "x") != 100*columns || strings.Count(got, "語") != 50*columns {
			t.Errorf("%d columns are %d wide, or lost text:\n%s", columns, width, got)
		}
	}
}

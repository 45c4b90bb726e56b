package report

import (
	"testing"

	"github.com/mergehouse/mergehouse/boards"
)

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		n    float64
		unit boards.Unit
		want string
	}{
		{1234567, boards.Count, "1,234,567"},
		{0, boards.Share, "0%"}, {0.0001, boards.Share, "<0.1%"}, {0.0147, boards.Share, "1.5%"}, {0.996, boards.Share, "99.6%"}, {1, boards.Share, "100%"},
		{0, boards.Seconds, "0 seconds"}, {61, boards.Seconds, "1 minute"}, {5400, boards.Seconds, "1.5 hours"},
		{86400, boards.Seconds, "24 hours"}, {3 * 86400, boards.Seconds, "3 days"}, {1096 * 86400, boards.Seconds, "3 years"},
	} {
		if got := format(c.n, c.unit); got != c.want {
			t.Errorf("%v: got %q, want %q", c.n, got, c.want)
		}
	}
}

func TestTheAxisHoldsTheTallestBar(t *testing.T) {
	for _, c := range []struct {
		panel  boards.Panel
		row    []any
		top    float64
		labels int
	}{
		{boards.Panel{Kind: boards.Timeline}, []any{"", 0, 0}, 1, 2},
		{boards.Panel{Kind: boards.Timeline}, []any{"", 600, 230}, 1000, 6},
		{boards.Panel{Kind: boards.Trend, Unit: boards.Seconds}, []any{"", nil, 7 * 86400}, 8, 5},
		{boards.Panel{Kind: boards.Histogram, Unit: boards.Share}, []any{"", 0.017}, 2, 5},
		{boards.Panel{Kind: boards.Histogram, Unit: boards.Share}, []any{"", 1.0}, 100, 6},
	} {
		_, axis, _ := scale(&answer{Panel: c.panel, names: make([]string, len(c.row)), rows: [][]any{c.row}})
		if *axis.Min != 0 || *axis.Max != c.top || axis.LabelCount != c.labels {
			t.Errorf("%v: got %v to %v in %d labels", c.row, *axis.Min, *axis.Max, axis.LabelCount)
		}
	}
}

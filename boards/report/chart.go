package report

import (
	"cmp"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-analyze/charts"

	"github.com/mergehouse/mergehouse/boards"
)

// A chart is drawn at each of these widths and page.css shows the nearest, so that
// its text is the same size on a phone as on a desk.
const (
	phoneWidth = 330
	halfWidth  = 530
	fullWidth  = 1110
	height     = 210
	// The library works in whole units, and leaves several between bars. Small units keep narrow bars solid.
	unitsPerPixel = 3
)

// The library writes fixed colours. Charts are drawn in stand-ins, which then give
// way to these variables of page.css, so that one drawing serves both themes.
var colorVariables = []string{"muted", "rule", "series-0", "series-1", "series-2"}

func standIn(i int) charts.Color { return charts.Color{R: 1, G: 2, B: uint8(i), A: 255} }

// plot draws the card's Rows. Their labels are dates and fixed words.
func (c *card) plot(a *answer, period string) error {
	var labels []string
	for _, row := range c.Rows {
		labels = append(labels, row[0].Text)
	}
	if len(a.names) > 2 {
		c.Legend = a.names[1:]
	}
	series, valueAxis, unit := scale(a)
	c.YTitle, c.XTitle = cmp.Or(unit, a.Axis), cmp.Or(a.Categories, capitalized(period))
	var recolor []string
	for i, name := range colorVariables {
		recolor = append(recolor, standIn(i).String(), "var(--"+name+")")
	}
	widths := []int{phoneWidth, halfWidth}
	if c.IsWide {
		widths = append(widths, fullWidth)
	}
	for _, width := range widths {
		svg, err := paint(a.Kind, width, series, valueAxis, labels)
		if err != nil {
			return err
		}
		c.Charts = append(c.Charts, template.HTML(strings.NewReplacer(recolor...).Replace(string(svg))))
	}
	return nil
}

// scale returns the answer's series and an axis from zero with round steps.
// Durations are converted to a unit that reads well.
func scale(a *answer) (series [][]float64, axis charts.YAxisOption, unit string) {
	var top float64
	for _, row := range a.rows {
		var stacked float64
		for _, value := range row[1:] {
			n, _ := number(value)
			stacked, top = stacked+n, max(top, n)
		}
		if a.Kind == boards.Timeline {
			top = max(top, stacked)
		}
	}
	size, suffix, leastStep := 1.0, "", 0.1
	switch a.Unit {
	case boards.Seconds:
		size, unit = timeUnit(top)
		unit = capitalized(unit) + "s"
	case boards.Share:
		size, suffix = 0.01, "%"
	case boards.Count:
		leastStep = 1
	}
	series = make([][]float64, len(a.names)-1)
	for _, row := range a.rows {
		for i, value := range row[1:] {
			n, isKnown := number(value)
			if n /= size; !isKnown {
				n = charts.GetNullValue()
			}
			series[i] = append(series[i], n)
		}
	}
	step := roundStep(max(top/size/5, leastStep))
	steps := max(math.Ceil(top/size/step-1e-9), 1)
	return series, charts.YAxisOption{
		Min: new(0.0), Max: new(steps * step), LabelCount: int(steps) + 1,
		ValueFormatter: func(n float64) string { return humanize.Commaf(math.Round(n*10)/10) + suffix },
	}, unit
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on, or their tenths, that is large enough.
func roundStep(least float64) float64 {
	power, multiples := math.Pow(10, math.Floor(math.Log10(least))), []float64{1, 2, 5, 10}
	return power * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m*power >= least*(1-1e-9) })]
}

// thinned blanks labels at even steps until the rest fit. The library's own
// thinning keeps both ends, and so spaces the labels unevenly or overlaps them.
func thinned(labels []string, width int) []string {
	const axisWidth, letterWidth, spacing = 50, 7, 12
	longest := slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) })
	step := 1 + len(labels)*(len([]rune(longest))*letterWidth+spacing)/(width-axisWidth)
	kept := make([]string, len(labels))
	for i := (step - 1) / 2; i < len(labels); i += step {
		kept[i] = labels[i]
	}
	return kept
}

func paint(kind boards.Kind, width int, series [][]float64, y charts.YAxisOption, labels []string) ([]byte, error) {
	theme := charts.MakeTheme(charts.ThemeOption{
		BackgroundColor: charts.ColorTransparent, TextColor: standIn(0), AxisStrokeColor: standIn(1), AxisSplitLineColor: standIn(1),
		SeriesColors: []charts.Color{standIn(2), standIn(3), standIn(4)},
	})
	font := charts.FontStyle{FontSize: 9 * unitsPerPixel, FontColor: standIn(0)}
	x := charts.XAxisOption{Labels: labels, LabelCount: len(labels), LabelFontStyle: font, BoundaryGap: new(true), LabelOffset: charts.OffsetInt{Top: 4 * unitsPerPixel}}
	y.LabelFontStyle, y.LabelOffset = font, charts.OffsetInt{Left: -4 * unitsPerPixel}
	if kind != boards.Histogram {
		x.Labels = thinned(labels, width)
	}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width * unitsPerPixel, Height: height * unitsPerPixel, Theme: theme})
	padding, noLegend := charts.NewBox(4*unitsPerPixel, 10*unitsPerPixel, 4*unitsPerPixel, 6*unitsPerPixel), charts.LegendOption{Show: new(false)}
	var err error
	if kind == boards.Trend {
		err = painter.LineChart(charts.LineChartOption{
			Theme: theme, Padding: padding, Legend: noLegend, SeriesList: charts.NewSeriesListLine(series), XAxis: x, YAxis: []charts.YAxisOption{y},
			LineStrokeWidth: 2, Symbol: charts.Symbol{Shape: charts.SymbolDot, Size: 2 * unitsPerPixel},
		})
	} else {
		err = painter.BarChart(charts.BarChartOption{
			Theme: theme, Padding: padding, Legend: noLegend, SeriesList: charts.NewSeriesListBar(series), CategoryAxis: x, ValueAxis: []charts.YAxisOption{y},
			StackSeries: new(kind == boards.Timeline), BarSize: min(0.75, 0.1*float64(len(labels))),
		})
	}
	if err != nil {
		return nil, err
	}
	return painter.Bytes()
}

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
	height     = 240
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
	series, valueAxis := scale(a)
	var recolor []string
	for i, name := range colorVariables {
		recolor = append(recolor, standIn(i).String(), "var(--"+name+")")
	}
	widths := []int{phoneWidth, halfWidth}
	if c.IsWide {
		widths = append(widths, fullWidth)
	}
	for _, width := range widths {
		svg, err := paint(a.Kind, width, series, valueAxis, charts.XAxisOption{Title: cmp.Or(a.Categories, capitalized(period)), Labels: labels})
		if err != nil {
			return err
		}
		c.Charts = append(c.Charts, template.HTML(strings.NewReplacer(recolor...).Replace(string(svg))))
	}
	return nil
}

// scale returns the answer's series in a unit that reads well, and an axis from zero with round steps.
func scale(a *answer) ([][]float64, charts.YAxisOption) {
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
	size, title, suffix, leastStep := 1.0, a.Axis, "", 0.1
	switch a.Unit {
	case boards.Seconds:
		size, title = timeUnit(top)
		title = capitalized(title) + "s"
	case boards.Share:
		size, suffix = 0.01, "%"
	case boards.Count:
		leastStep = 1
	}
	series := make([][]float64, len(a.names)-1)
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
		Title: title, Min: new(0.0), Max: new(steps * step), LabelCount: int(steps) + 1,
		ValueFormatter: func(n float64) string { return humanize.Commaf(math.Round(n*10)/10) + suffix },
	}
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on, or their tenths, that is large enough.
func roundStep(least float64) float64 {
	power, multiples := math.Pow(10, math.Floor(math.Log10(least))), []float64{1, 2, 5, 10}
	return power * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m*power >= least*(1-1e-9) })]
}

func paint(kind boards.Kind, width int, series [][]float64, y charts.YAxisOption, x charts.XAxisOption) ([]byte, error) {
	theme := charts.MakeTheme(charts.ThemeOption{
		BackgroundColor: charts.ColorTransparent, TextColor: standIn(0), AxisStrokeColor: standIn(1), AxisSplitLineColor: standIn(1),
		SeriesColors: []charts.Color{standIn(2), standIn(3), standIn(4)},
	})
	font := charts.FontStyle{FontSize: 9, FontColor: standIn(0)}
	x.LabelFontStyle, x.TitleFontStyle, y.LabelFontStyle, y.TitleFontStyle = font, font, font, font
	if x.BoundaryGap = new(true); kind != boards.Histogram {
		x.LabelCount = min(len(x.Labels), width/90)
	}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width, Height: height, Theme: theme})
	padding, noLegend := charts.NewBox(2, 10, 8, 4), charts.LegendOption{Show: new(false)}
	var err error
	if kind == boards.Trend {
		err = painter.LineChart(charts.LineChartOption{
			Theme: theme, Padding: padding, Legend: noLegend, SeriesList: charts.NewSeriesListLine(series), XAxis: x, YAxis: []charts.YAxisOption{y},
			LineStrokeWidth: 2, Symbol: charts.Symbol{Shape: charts.SymbolDot, Size: 2},
		})
	} else {
		err = painter.BarChart(charts.BarChartOption{
			Theme: theme, Padding: padding, Legend: noLegend, SeriesList: charts.NewSeriesListBar(series), CategoryAxis: x, ValueAxis: []charts.YAxisOption{y},
			StackSeries: new(true), BarSize: min(0.8, 0.1*float64(len(x.Labels))),
		})
	}
	if err != nil {
		return nil, err
	}
	return painter.Bytes()
}

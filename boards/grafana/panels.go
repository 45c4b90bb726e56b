package grafana

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"

	"github.com/mergehouse/mergehouse/boards"
)

const (
	gridWidth = 24
	// An older or missing version makes the plugin migrate the query.
	pluginVersion = "4.20.0"
	tableFormat   = 1
)

var clickhouseSource = common.DataSourceRef{Type: cog.ToPtr("grafana-clickhouse-datasource"), Uid: cog.ToPtr("mergehouse-clickhouse")}

var units = map[boards.Unit]string{boards.Count: "locale", boards.Share: "percentunit", boards.Seconds: "s"}

// placedPanel is a panel of any kind with the parts that all kinds share.
type placedPanel struct {
	boards.Panel
	id            uint32
	width, height uint32
}

// Build implements [cog.Builder].
func (p placedPanel) Build() (dashboard.Panel, error) {
	built, err := drawing(p.Panel).Build()
	if err != nil {
		return built, err
	}
	built.Id, built.Title, built.Description, built.Datasource = &p.id, &p.Title, &p.Description, &clickhouseSource
	built.GridPos = &dashboard.GridPos{W: p.width, H: p.height}
	built.Targets = []variants.Dataquery{variants.UnknownDataquery{
		"refId": "A", "datasource": clickhouseSource, "pluginVersion": pluginVersion,
		"editorType": "sql", "queryType": "table", "format": tableFormat, "rawSql": p.Query(),
	}}
	return built, nil
}

func drawing(panel boards.Panel) cog.Builder[dashboard.Panel] {
	switch panel.Kind {
	case boards.Figure:
		return stat.NewPanelBuilder().Unit(units[panel.Unit]).NoValue(panel.Missing).
			ColorMode(common.BigValueColorModeNone).GraphMode(common.BigValueGraphModeNone).
			ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"}))
	case boards.Table:
		return listing(panel)
	case boards.Heatmap:
		return table.NewPanelBuilder().NoValue(panel.Missing).MinWidth(50).
			OverrideByFieldType("number", []dashboard.DynamicConfigValue{
				{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdContinuousBlues}},
				{Id: "custom.cellOptions", Value: map[string]string{"type": "color-background"}},
			})
	default:
		return bars(panel)
	}
}

// bars draws times too. A time series panel would stretch its axis over the whole
// time range, which starts in 1970; a bar chart's axis fits the data.
func bars(panel boards.Panel) *barchart.PanelBuilder {
	overTime := panel.Kind == boards.Timeline || panel.Kind == boards.Trend
	chart := barchart.NewPanelBuilder().Unit(units[panel.Unit]).NoValue(panel.Missing).Min(0).Legend(legend(overTime)).Tooltip(tooltip()).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassic)).
		OverrideByFieldType("number", []dashboard.DynamicConfigValue{{Id: "custom.axisLabel", Value: panel.Axis}})
	switch panel.Kind {
	case boards.Ranking:
		return chart.Orientation(common.VizOrientationHorizontal)
	case boards.Histogram:
		chart.OverrideByFieldType("string", []dashboard.DynamicConfigValue{{Id: "custom.axisLabel", Value: panel.Categories}})
	case boards.Timeline:
		chart.Stacking(common.StackingModeNormal)
	}
	if overTime {
		chart.XField("time").XTickLabelSpacing(100).ShowValue(common.VisibilityModeNever).
			OverrideByName("time", []dashboard.DynamicConfigValue{{Id: "unit", Value: "time:YYYY-MM-DD"}})
	}
	return chart.Orientation(common.VizOrientationVertical)
}

func listing(panel boards.Panel) *table.PanelBuilder {
	listed := table.NewPanelBuilder().NoValue(panel.Missing).
		// The message is for an empty table, and not for each empty cell.
		OverrideByRegexp(".*", []dashboard.DynamicConfigValue{{Id: "noValue", Value: "–"}}).
		OverrideByName(boards.URLColumn, []dashboard.DynamicConfigValue{
			{Id: "custom.hidden", Value: true}, {Id: "custom.hideFrom.viz", Value: true}, // before and since Grafana 12.2
		}).
		OverrideByName(boards.LinkColumn, []dashboard.DynamicConfigValue{{Id: "links", Value: []map[string]any{
			{"title": "Open the pull request", "url": "${__data.fields." + boards.URLColumn + ":raw}", "targetBlank": true},
		}}})
	if panel.Duration != "" {
		listed.OverrideByName(panel.Duration, []dashboard.DynamicConfigValue{{Id: "unit", Value: units[boards.Seconds]}})
	}
	return listed
}

func boardDashboard(board boards.Board) *builder {
	// All of time, so that a history that ended years ago still fills the panels.
	built := newDashboard(board.Name, board.Title, board.Description).Time("1970-01-01T00:00:00.000Z", "now").
		WithVariable(choice(boards.RepoVariable, "Repository")).
		WithVariable(choice(boards.BranchVariable, "Branch")).
		WithVariable(dashboard.NewCustomVariableBuilder(boards.BotsVariable).Label("Bots").AllowCustomValue(false).
			Values(dashboard.StringOrMap{String: cog.ToPtr(boards.BotsIncluded + "," + boards.BotsExcluded + "," + boards.BotsOnly)}).
			Current(option(boards.BotsIncluded, boards.BotsIncluded))).
		WithPanel(placedPanel{boards.Header(), 1, gridWidth, 4})
	id := uint32(1)
	place := func(panels []boards.Panel, perRow int, height uint32) {
		for row := range slices.Chunk(panels, perRow) {
			for i, panel := range row {
				id++
				built.WithPanel(placedPanel{panel, id, uint32((i+1)*gridWidth/len(row) - i*gridWidth/len(row)), height})
			}
		}
	}
	place(board.Of(boards.Figure), 6, 4)
	place(board.Of(boards.Timeline, boards.Trend, boards.Histogram, boards.Ranking), 2, 9)
	place(board.Of(boards.Heatmap, boards.Table), 1, 12)
	return built
}

func choice(name, label string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(clickhouseSource).
		Query(dashboard.StringOrMap{String: cog.ToPtr(boards.Choices(name))}).
		Refresh(dashboard.VariableRefreshOnDashboardLoad).Multi(true).IncludeAll(true).AllValue(boards.Everything).Current(option("All", "$__all"))
}

func option(text, value string) dashboard.VariableOption {
	return dashboard.VariableOption{Text: dashboard.StringOrArrayOfString{String: &text}, Value: dashboard.StringOrArrayOfString{String: &value}}
}

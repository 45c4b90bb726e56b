// Package grafana turns the boards into Grafana dashboards. The mergehouse
// binary does not import it.
package grafana

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/mergehouse/mergehouse/boards"
)

// builder makes the classic form of dashboard, since Grafana 11.6 does not read its successor.
type builder = dashboard.DashboardBuilder //nolint:staticcheck // see above

// Files returns the JSON of every dashboard, by file name.
func Files() (map[string][]byte, error) {
	builders := map[string]*builder{healthUID: healthDashboard()}
	for _, board := range boards.All() {
		builders[board.Name] = boardDashboard(board)
	}
	files := map[string][]byte{}
	for name, board := range builders {
		built, err := board.Build()
		if err != nil {
			return nil, fmt.Errorf("dashboard %s: %w", name, err)
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(built); err != nil {
			return nil, fmt.Errorf("dashboard %s: %w", name, err)
		}
		files[name+".json"] = text.Bytes()
	}
	return files, nil
}

func newDashboard(name, title, description string) *builder {
	tags := []string{"mergehouse"}
	board := dashboard.NewDashboardBuilder(title) //nolint:staticcheck // see builder
	return board.Uid("mergehouse-" + name).Description(description).Tags(tags).
		Timezone("utc").Readonly().Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Boards").Type(dashboard.DashboardLinkTypeDashboards).Tags(tags).IncludeVars(true))
}

func legend(shown bool) *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(shown).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

func tooltip() *common.VizTooltipOptionsBuilder {
	return common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderNone)
}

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

// Files returns the JSON of every dashboard, by file name.
func Files() (map[string][]byte, error) {
	builders := map[string]*dashboard.DashboardBuilder{healthUID: healthDashboard()}
	for _, board := range boards.All() {
		builders[board.Name] = boardDashboard(board)
	}
	files := map[string][]byte{}
	for name, builder := range builders {
		built, err := builder.Build()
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

func newDashboard(name, title, description string) *dashboard.DashboardBuilder {
	tags := []string{"mergehouse"}
	return dashboard.NewDashboardBuilder(title).Uid("mergehouse-" + name).Description(description).Tags(tags).
		Timezone("utc").Readonly().Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Boards").Type(dashboard.DashboardLinkTypeDashboards).Tags(tags).IncludeVars(true))
}

func legend(shown bool) *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(shown).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

func tooltip() *common.VizTooltipOptionsBuilder {
	return common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderNone)
}

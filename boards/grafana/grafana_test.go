package grafana_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mergehouse/mergehouse/boards/grafana"
)

const folder = "../../deploy/grafana/dashboards"

func TestCommittedDashboardsAreCurrent(t *testing.T) {
	files, err := grafana.Files()
	if err != nil {
		t.Fatal(err)
	}
	if committed, _ := filepath.Glob(folder + "/*.json"); len(committed) != len(files) {
		t.Errorf("%s has %d dashboards, and %d are declared", folder, len(committed), len(files))
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(folder, name)); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run `make dashboards`", name)
		}
	}
}

func TestPanelsTileTheGrid(t *testing.T) {
	files, err := grafana.Files()
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		var board struct {
			Panels []struct{ GridPos struct{ X, Y, W, H int } }
		}
		if err := json.Unmarshal(text, &board); err != nil {
			t.Fatal(err)
		}
		x, y := 0, 0
		for i, panel := range board.Panels {
			place := panel.GridPos
			if place.X != x || place.Y != y || x+place.W > 24 {
				t.Errorf("%s: panel %d is at %+v, and the free place is (%d, %d)", name, i, place, x, y)
			}
			if x += place.W; x == 24 {
				x, y = 0, y+place.H
			}
		}
	}
}

func TestTheBinaryLeavesOutTheSDK(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "../../cmd/mergehouse").Output()
	if err != nil || bytes.Contains(imports, []byte("grafana")) {
		t.Errorf("error %v, or mergehouse imports a Grafana package", err)
	}
}

//go:build linux || darwin

package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mergehouse/mergehouse/test/rig"
)

func TestEngineStartsDespiteAnEmptyMutation(t *testing.T) {
	dataDir := rig.DataDir(t)
	folder := command(t, dataDir, "CREATE TABLE default.t ORDER BY n AS SELECT 7 AS n", "SELECT data_paths[1] FROM system.tables WHERE database = 'default'")
	check(t, os.WriteFile(filepath.Join(folder, "mutation_2.txt"), nil, 0o600))
	if got := command(t, dataDir, "SELECT n FROM default.t"); got != "7" {
		t.Errorf("got %q", got)
	}
}

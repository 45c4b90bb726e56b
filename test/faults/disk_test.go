//go:build unix

package faults

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/mergehouse/mergehouse/test/rig"
)

// ownMounts is set in a copy of this test that may mount file systems, for itself alone.
const ownMounts = "FAULTS_OWN_MOUNTS"

// fullDisk puts the embedded engine on a small file system, fills that, and frees it.
func fullDisk(w *world) {
	if os.Getenv(ownMounts) == "" {
		inner := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-all", "-test.run", "^"+w.t.Name()+"$")
		inner.Env = append(os.Environ(), ownMounts+"=1")
		if output, err := inner.CombinedOutput(); err != nil {
			w.t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	disk := w.t.TempDir()
	must(w.t, exec.Command("mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", disk).Run())
	w.t.Cleanup(func() { must(w.t, exec.Command("umount", "--lazy", disk).Run()) })
	w.t.Setenv("TMPDIR", disk) // where the rig makes data directories
	w.clickhouse = rig.ClickHouse(w.t)
	must(w.t, os.Setenv("TMPDIR", filepath.Dir(disk)))

	sink := w.start("sink", "--clickhouse", w.clickhouse.DSN)
	sink.awaitLog("joined")
	ballast := filepath.Join(disk, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 128<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		w.t.Fatalf("the disk did not fill: %v", err)
	}
	w.backlog("sink")
	sink.awaitLog(`(?is)(retrying[^\n]*space.*){3}`)
	if committed := w.committed("sink"); committed > 0 {
		w.t.Errorf("%d records were committed with the disk full", committed)
	}
	must(w.t, os.Remove(ballast))
	w.settle()
}

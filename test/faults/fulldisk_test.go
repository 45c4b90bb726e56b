//go:build linux

package faults

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

const smallDiskBytes = 64 << 20

// smallDisk is a file system with a data directory on it.
type smallDisk struct {
	t                *testing.T
	dataDir, ballast string
}

// onSmallDisk runs the test in a copy of this program that may mount a file system.
func onSmallDisk(t *testing.T, test func(smallDisk)) {
	if os.Getenv(ownMounts) == "" {
		inner := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-test.timeout=3m", "-test.run", "^"+t.Name()+"$")
		inner.Env = append(os.Environ(), ownMounts+"=1")
		if output, err := inner.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	root := t.TempDir()
	must(t, syscall.Mount("tmpfs", root, "tmpfs", 0, "size=64m"))
	t.Cleanup(func() { must(t, syscall.Unmount(root, syscall.MNT_DETACH)) })
	test(smallDisk{t, filepath.Join(root, "data"), filepath.Join(root, "ballast")})
}

func (d smallDisk) fill(leave int64) {
	d.t.Helper()
	if err := os.WriteFile(d.ballast, make([]byte, smallDiskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(d.ballast)
	must(d.t, err)
	must(d.t, os.Truncate(d.ballast, info.Size()-leave))
}

func (d smallDisk) free() { must(d.t, os.Remove(d.ballast)) }

func (d smallDisk) openEngine() *engine.Engine {
	d.t.Helper()
	held, err := engine.Open(d.t.Context(), d.dataDir, engine.Options{})
	must(d.t, err)
	d.t.Cleanup(held.Close)
	return held
}

// run kills a command that hangs.
func (d smallDisk) run(args ...string) rig.Result {
	command := rig.Command(d.t, append([]string{"--data", d.dataDir}, args...)...)
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	return rig.Finish(d.t, command)
}

func TestCommandsSayThatTheDiskIsFull(t *testing.T) {
	onSmallDisk(t, func(disk smallDisk) {
		repo := gitrepo.New(t, "example/full")
		repo.Commit("Add a thing (#1)")
		commands := [][]string{{"query", "SELECT count() FROM merges"}, {"status"}, {"forget", "example/full"}}
		for _, state := range []struct {
			running bool
			left    int64
		}{{false, 0}, {true, 0}, {false, 64 << 10}} {
			rig.MustRun(t, "--data", disk.dataDir, "backfill", repo.Dir)
			must(t, engine.AwaitExit(t.Context(), disk.dataDir))
			release := func() {}
			if state.running {
				release = disk.openEngine().Close
			}
			disk.fill(state.left)
			for _, args := range commands {
				if result := disk.run(args...); result.Status != 1 || !strings.Contains(result.Stderr, "the disk is full") {
					t.Fatalf("%+v: %s gave %+v", state, args[0], result)
				}
			}
			disk.free()
			release()
			for _, args := range commands {
				if result := disk.run(args...); result.Status != 0 {
					t.Fatalf("%+v: with space freed, %s gave %+v", state, args[0], result)
				}
			}
		}
	})
}

func TestEngineThatDiesOnAFullDiskReturnsWithTheSpace(t *testing.T) {
	onSmallDisk(t, func(disk smallDisk) {
		held := disk.openEngine()
		killed, err := held.PID()
		must(t, err)
		disk.fill(0)
		must(t, syscall.Kill(killed, syscall.SIGKILL))
		must(t, engine.AwaitExit(t.Context(), disk.dataDir))

		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- held.Supervise(ctx) }()
		time.Sleep(time.Second) // a supervisor that comes later has an easier task, and passes too
		disk.free()
		for {
			if current, err := held.PID(); err == nil && current != killed {
				break
			}
			select {
			case err := <-ended:
				t.Fatalf("the supervisor gave up: %v", err)
			case <-time.After(10 * time.Millisecond):
			}
		}
		stop()
		must(t, <-ended)
	})
}

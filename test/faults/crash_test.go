//go:build unix

package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

func plainRun(w *world) {
	w.publish()
	var workers []*process
	for _, kind := range []string{"parse", "sink", "parse", "sink"} {
		workers = append(workers, w.start(kind, "--drain"))
	}
	for _, worker := range workers {
		worker.exits(0)
	}
	w.check()
}

// trapped starts a process with a backlog, and returns once its hand-over is stuck.
func (w *world) trapped(kind string, on handOver, at moment) *process {
	w.t.Helper()
	w.backlog(kind)
	trap := w.doorOf(kind, on).arm(on, at)
	victim := w.start(kind)
	await(w.t, kind+" is "+on.name, trap.done)
	return victim
}

// crashes kills a kind of process before and after each of its hand-overs.
func crashes(kind string, handOvers ...handOver) (scenarios []scenario) {
	for _, on := range handOvers {
		for _, at := range []moment{before, after} {
			scenarios = append(scenarios, scenario{fmt.Sprintf("%s killed %s %s", kind, at, on.name), func(w *world) {
				victim := w.trapped(kind, on, at)
				if at == before {
					time.Sleep(1200 * time.Millisecond) // time to save a cursor or an offset that it must not
				}
				victim.kill()
				w.healDoors()
				if kind == "source" {
					w.publish()
				}
				w.settle()
			}})
		}
	}
	return scenarios
}

// cut drops the connections of a process during a hand-over. The same process must recover.
func cut(kind string, on handOver, at moment) func(*world) {
	return func(w *world) {
		victim := w.trapped(kind, on, at)
		w.doorOf(kind, on).heal(w.t)
		if kind == "source" {
			w.finish(victim)
		}
		w.settle()
	}
}

// earlyCommit shows that the suite can fail. It kills, before its insert, a sink
// that was built without the flush that comes before each commit.
func earlyCommit(w *world) {
	w.backlog("sink")
	trap := w.storeDoor.arm(inserting, before)
	command := w.command("sink")
	command.Path = w.buildMutant("pipeline/kafka/claim.go", "c.loop.Flush(ctx)", "ctx.Err()")
	mutant := w.adopt(command)
	await(w.t, "the mutant has committed", func() bool { return trap.done() && w.committed("sink") > 0 })
	mutant.kill()
	w.healDoors()
	w.catchUp()
	if report := strings.Join(differences(w.t, w.clean, read(w.t, w.clickhouse)), "\n"); !strings.Contains(report, "rows missing") {
		w.t.Fatalf("the checker found no loss: %q", report)
	}
}

func (w *world) buildMutant(file, sound, faulty string) string {
	w.t.Helper()
	original, err := filepath.Abs(filepath.Join("..", "..", file))
	must(w.t, err)
	source, err := os.ReadFile(original)
	must(w.t, err)
	if strings.Count(string(source), sound) != 1 {
		w.t.Fatalf("%s does not hold %q exactly once", file, sound)
	}
	dir := w.t.TempDir()
	changed, overlay, binary := filepath.Join(dir, "changed.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "mergehouse")
	must(w.t, os.WriteFile(changed, []byte(strings.Replace(string(source), sound, faulty, 1)), 0o600))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{original: changed}})
	must(w.t, err)
	must(w.t, os.WriteFile(overlay, replacements, 0o600))
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", binary, "../../cmd/mergehouse").CombinedOutput(); err != nil {
		w.t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// comingAndGoing keeps a backlog coming while both groups grow and shrink.
func comingAndGoing(w *world) {
	first := []*process{w.start("parse"), w.start("sink")}
	for range 2 {
		source := w.start("source", "--full")
		second := []*process{w.start("parse"), w.start("sink")}
		for i := range second {
			second[i].awaitLog("joined")
			first[i].stop()
		}
		w.finish(source)
		first = second
	}
	w.settle()
}

// pausedWorker freezes a worker of each kind with a write in hand, and wakes it
// when others have long taken over.
func pausedWorker(w *world) {
	parser := w.trapped("parse", publishing("records"), before)
	parser.signal(syscall.SIGSTOP)
	w.healDoors()
	trap := w.storeDoor.arm(inserting, before)
	sink := w.start("sink")
	w.start("parse")
	await(w.t, "the sink is inserting", trap.done)
	sink.signal(syscall.SIGSTOP)
	w.storeDoor.heal(w.t)
	w.start("sink")
	w.settle()
	for _, sleeper := range []*process{parser, sink} {
		sleeper.signal(syscall.SIGCONT)
		sleeper.awaitLog(`(?s)joined.*joined`)
		await(w.t, "the late write has landed", func() bool { return sleeper.metric("mergehouse_events_out_total") > 0 })
	}
	w.settle()
}

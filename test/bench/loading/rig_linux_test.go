// Package loading times the commands that need no Kafka, as real processes on a real server.
package loading

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

var (
	histories = flag.String("histories", "", "glob of git repositories (default: generated ones)")
	runs      = flag.Int("runs", 5, "runs of each side, taken in turns; the median counts")
)

type bench struct {
	*testing.B
	server *rig.ClickHouseServer
}

func newBench(b *testing.B) bench {
	rig.Binary(b)
	return bench{b, rig.ClickHouse(b)}
}

func (s bench) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s bench) number(sql string) float64 {
	s.Helper()
	value, err := strconv.ParseFloat(s.server.Query(sql, nil), 64)
	s.must(err)
	return value
}

// cost is what one run took. The CPU is that of the server, the command and its children.
type cost struct{ wall, cpu, megabytes float64 }

// measure runs work, which returns the processes that it ran.
func (s bench) measure(work func() []*exec.Cmd) cost {
	serverCPU := func() float64 {
		process, err := procfs.NewProc(s.server.PID())
		s.must(err)
		stat, err := process.Stat()
		s.must(err)
		return stat.CPUTime()
	}
	// A child's peak memory starts from this process's, so that is brought down first.
	debug.FreeOSMemory()
	s.must(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	began, before := time.Now(), serverCPU()
	commands := work()
	spent := cost{wall: time.Since(began).Seconds(), cpu: serverCPU() - before}
	for _, command := range commands {
		state := command.ProcessState
		spent.cpu += (state.UserTime() + state.SystemTime()).Seconds()
		spent.megabytes = max(spent.megabytes, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	}
	return spent
}

// run times one command, and requires that it succeeds and says want.
func (s bench) run(command *exec.Cmd, want string) cost {
	s.Helper()
	return s.measure(func() []*exec.Cmd {
		if result := rig.Finish(s, command); result.Status != 0 || !strings.Contains(result.Stdout+result.Stderr, want) {
			s.Fatalf("%.200s does not say %q: %.2000v", command, want, result)
		}
		return []*exec.Cmd{command}
	})
}

// mergehouse runs one of our commands on the server.
func (s bench) mergehouse(want string, args ...string) cost {
	s.Helper()
	return s.run(s.command(s.server.DSN, args...), want)
}

func (s bench) command(dsn string, args ...string) *exec.Cmd {
	command := rig.Command(s, append(args, "--clickhouse", dsn)...)
	command.Stdin = strings.NewReader("Merge pull request #1 from author/topic\n\nA title\n")
	return command
}

func (s bench) wipe() {
	s.server.Query("DROP DATABASE IF EXISTS mergehouse SYNC", nil)
	s.server.Query("DROP DATABASE IF EXISTS peer SYNC", nil)
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return int((a.wall - b.wall) * 1e9) })
	return costs[len(costs)/2]
}

func (c cost) String() string {
	return fmt.Sprintf("%7.3f s %7.2f CPU s %4.0f MB", c.wall, c.cpu, c.megabytes)
}

func printRow(work string, ours, theirs cost) {
	fmt.Printf("%-34s ours %v   peer %v   %5.2fx\n", work, ours, theirs, theirs.wall/ours.wall)
}

func (s bench) generate(options sample.Options) (string, sample.Answers) {
	dir := filepath.Join(s.TempDir(), "sample.git")
	answers, err := sample.Repository(dir, options)
	s.must(err)
	return dir, answers
}

// repositories returns those of -histories, or else eight generated ones.
func (s bench) repositories() []string {
	if *histories != "" {
		dirs, err := filepath.Glob(*histories)
		if s.must(err); len(dirs) == 0 {
			s.Fatalf("%s matches nothing", *histories)
		}
		return dirs
	}
	var dirs []string
	for _, options := range (sample.EventOptions{Options: sample.Options{Seed: 7, Changes: 90_000}, Repositories: 8}).Histories() {
		dir, _ := s.generate(options)
		dirs = append(dirs, dir)
	}
	return dirs
}

// longest returns the three repositories with the most commits, longest first.
func (s bench) longest(dirs []string) []string {
	commits := map[string]int{}
	for _, dir := range dirs {
		commits[dir], _ = strconv.Atoi(gitrepo.Git(s, "", "-C", dir, "rev-list", "--count", "HEAD"))
	}
	return slices.SortedFunc(slices.Values(dirs), func(a, b string) int { return commits[b] - commits[a] })[:min(3, len(dirs))]
}

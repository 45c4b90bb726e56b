//go:build unix

package faults

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds waits that end soon unless something is broken.
const patience = 5 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// process is a running mergehouse.
type process struct {
	t       *testing.T
	command *exec.Cmd
	logPath string
	exited  chan struct{}
	// ending is set when the test has caused, or expects, the exit.
	ending bool
}

var attributes *syscall.SysProcAttr

func launch(t *testing.T, command *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, command: command, logPath: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logPath)
	must(t, err)
	defer log.Close()
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, attributes
	must(t, command.Start())
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		if t.Failed() && (!p.ending || p.running() || command.ProcessState.ExitCode() > 0) {
			log := p.log()
			t.Logf("%s, which ended with:\n%s", command.Args[1], log[max(0, len(log)-3000):])
		}
		p.kill()
	})
	return p
}

func (p *process) log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

func (p *process) awaitLog(pattern string) []string {
	p.t.Helper()
	var found []string
	wanted := regexp.MustCompile(pattern)
	await(p.t, p.command.Args[1]+" logs "+pattern, func() bool {
		running := p.running()
		if found = wanted.FindStringSubmatch(p.log()); found == nil && !running {
			p.t.Fatalf("%s exited without logging %s", p.command.Args[1], pattern)
		}
		return found != nil
	})
	return found
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

func (p *process) wait() int {
	p.t.Helper()
	p.ending = true
	await(p.t, p.command.Args[1]+" exits", func() bool { return !p.running() })
	return p.command.ProcessState.ExitCode()
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	p.wait()
}

// stop sends SIGTERM, and requires a clean exit within the promised ten seconds.
func (p *process) stop() {
	p.t.Helper()
	p.awaitLog("serving metrics") // the handler is in place by then
	began := time.Now()
	p.signal(syscall.SIGTERM)
	p.exits(0)
	if took := time.Since(began); took > 10*time.Second {
		p.t.Errorf("%s took %v to stop", p.command.Args[1], took)
	}
}

// exits requires an exit status, and each of the phrases in the output.
func (p *process) exits(status int, phrases ...string) {
	p.t.Helper()
	if got := p.wait(); got != status {
		p.t.Fatalf("%s exited with %d, want %d:\n%s", p.command.Args[1], got, status, p.log())
	}
	for _, phrase := range phrases {
		if !strings.Contains(p.log(), phrase) {
			p.t.Fatalf("%s did not say %q", p.command.Args[1], phrase)
		}
	}
}

func (p *process) get(path string) (int, string) {
	p.t.Helper()
	reply, err := http.Get("http://" + p.awaitLog(`serving metrics" address=(\S+)`)[1] + path)
	must(p.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(p.t, err)
	return reply.StatusCode, string(body)
}

// metric returns the sum of a metric over its labels.
func (p *process) metric(name string) (sum float64) {
	p.t.Helper()
	_, page := p.get("/metrics")
	for _, line := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(page, -1) {
		value, err := strconv.ParseFloat(line[1], 64)
		must(p.t, err)
		sum += value
	}
	return sum
}

package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

// address is what the engine writes to addressFile once it listens.
type address struct {
	ports Ports
	pid   int
}

func readAddress(home string) (address, error) {
	var a address
	text, err := os.ReadFile(filepath.Join(home, addressFile))
	if err == nil {
		_, err = fmt.Sscanf(string(text), "%d %d %d.", &a.ports.Native, &a.ports.HTTP, &a.pid)
	}
	return a, err
}

func (e *Engine) startOrJoin(ctx context.Context) (passwords, Ports, error) {
	if err := checkSpace(e.home); err != nil {
		return passwords{}, Ports{}, err
	}
	turn := flock.New(filepath.Join(e.home, startLock))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, lockPoll); err != nil {
		return passwords{}, Ports{}, err
	}
	secrets, err := loadPasswords(e.home)
	if err != nil {
		return passwords{}, Ports{}, err
	}
	var exited <-chan error // nil unless this command started the engine
	for {
		if exited == nil {
			if exited, err = e.startIfAbsent(ctx, secrets); err != nil {
				return passwords{}, Ports{}, err
			}
		}
		if running, err := readAddress(e.home); err == nil {
			return secrets, running.ports, e.checkPorts(running.ports)
		}
		// After a failed statement the engine waits at its prompt, and goes once we let go of it.
		if serverException.Match(e.output()) {
			return passwords{}, Ports{}, e.startFailure(nil)
		}
		select {
		case <-time.After(lockPoll):
		case status := <-exited:
			return passwords{}, Ports{}, e.startFailure(status)
		case <-ctx.Done():
			return passwords{}, Ports{}, ctx.Err()
		}
	}
}

// startIfAbsent returns a nil channel if an engine lives already.
func (e *Engine) startIfAbsent(ctx context.Context, secrets passwords) (<-chan error, error) {
	life, err := claimLife(filepath.Join(e.home, engineLock))
	if life == nil {
		return nil, err
	}
	defer life.Close() // the child's copy keeps the lock
	if err := os.RemoveAll(filepath.Join(e.home, addressFile)); err != nil {
		return nil, err
	}
	library, err := Library(ctx, e.options.Progress)
	if err != nil {
		return nil, err
	}
	if err := writeConfig(e.home, e.options.Ports, secrets); err != nil {
		return nil, err
	}
	if err := hideFileFunctions(e.home); err != nil {
		return nil, err
	}
	if err := removeEmptyMutations(e.home); err != nil {
		return nil, err
	}
	return spawn(e.home, library, life)
}

func (e *Engine) checkPorts(got Ports) error {
	if want := e.options.Ports; want.Native != 0 && want.Native != got.Native || want.HTTP != 0 && want.HTTP != got.HTTP {
		return fmt.Errorf("another command is running the embedded ClickHouse on ports %d and %d; stop that command first, or ask for no ports", got.Native, got.HTTP)
	}
	return nil
}

var (
	serverException = regexp.MustCompile(`Exception: (.*)\n`)
	portInUse       = regexp.MustCompile(`Address already in use: (\S+)`)
	lastLine        = regexp.MustCompile(`(.+)\s*$`)
)

func (e *Engine) output() []byte {
	text, _ := os.ReadFile(filepath.Join(e.home, outputFile))
	return text
}

func (e *Engine) startFailure(status error) error {
	// An engine whose disk has just filled cannot write down why it failed.
	if err := checkSpace(e.home); err != nil {
		return err
	}
	cause := fmt.Sprint(status)
	for _, pattern := range []*regexp.Regexp{lastLine, serverException} {
		if match := pattern.FindSubmatch(e.output()); match != nil && !bytes.HasPrefix(match[1], []byte("Logging ")) {
			cause = string(match[1])
		}
	}
	if taken := portInUse.FindStringSubmatch(cause); taken != nil {
		return fmt.Errorf("the embedded ClickHouse cannot listen: %s is in use; choose another port", taken[1])
	}
	return fmt.Errorf("the embedded ClickHouse did not start: %s; its logs are in %s", cause, e.home)
}

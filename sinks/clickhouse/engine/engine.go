// Package engine runs the embedded ClickHouse: one child process for each data
// directory, shared by every command that opens it and gone after the last.
//
// Three file locks keep order. The kernel drops them when a process dies, so
// SIGKILL leaves nothing to repair:
//
//	clients.lock  shared by every command; the engine stops when it can have it alone
//	engine.lock   held by the engine for as long as it lives
//	start.lock    held by the one command that is starting or joining the engine
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The files of an engine's home, the folder "clickhouse" of the data directory.
const (
	clientsLock = "clients.lock"
	engineLock  = "engine.lock"
	startLock   = "start.lock"
	addressFile = "address" // exists only while the engine takes connections
	outputFile  = "output.log"
)

const (
	lockPoll  = 2 * time.Millisecond
	deathPoll = 200 * time.Millisecond
	spacePoll = 5 * time.Second
)

// Ports are loopback ports. Zero stands for any free one.
type Ports struct{ Native, HTTP int }

// Options are the choices of the command that opens the engine.
type Options struct {
	Ports Ports
	// Progress, if not nil, is a terminal on which to show the library's download.
	Progress io.Writer
}

// Login is a way into the engine. Both URLs carry the password.
type Login struct{ DSN, HTTP string }

// Engine is one command's hold on a running engine.
type Engine struct {
	home      string
	passwords passwords
	options   Options
	hold      *flock.Flock
}

// Open starts the engine of a data directory, or joins it if it is running.
func Open(ctx context.Context, dataDir string, options Options) (*Engine, error) {
	if dataDir == "" {
		return nil, errors.New("no data directory: pass --data or --clickhouse")
	}
	home, err := filepath.Abs(homeOf(dataDir))
	if err != nil {
		return nil, err
	}
	e := &Engine{home: home, options: options, hold: flock.New(filepath.Join(home, clientsLock))}
	if err = os.MkdirAll(home, 0o700); err == nil {
		// This waits out an engine that has begun to stop.
		_, err = e.hold.TryRLockContext(ctx, lockPoll)
	}
	if err == nil {
		e.passwords, e.options.Ports, err = e.startOrJoin(ctx)
	}
	if err != nil {
		e.Close()
		if failure, onDisk := errors.AsType[*fs.PathError](err); onDisk && isWithin(failure.Path, home) {
			return nil, fmt.Errorf("cannot write to the data directory %s: %w; pass another with --data", dataDir, failure.Err)
		}
		return nil, err
	}
	return e, nil
}

func homeOf(dataDir string) string { return filepath.Join(dataDir, "clickhouse") }

// isWithin reports whether one of the paths lies inside the other.
func isWithin(a, b string) bool {
	down, _ := filepath.Rel(a, b)
	up, _ := filepath.Rel(b, a)
	return filepath.IsLocal(down) || filepath.IsLocal(up)
}

// Owner may do anything. Its URLs name no database.
func (e *Engine) Owner() Login { return e.login("owner", e.passwords.Owner, "") }

// Reader may only read the mergehouse database.
func (e *Engine) Reader() Login { return e.login("reader", e.passwords.Reader, "mergehouse") }

func (e *Engine) login(user, password, database string) Login {
	address := func(scheme string, port int) *url.URL {
		return &url.URL{Scheme: scheme, User: url.UserPassword(user, password), Host: fmt.Sprintf("127.0.0.1:%d", port)}
	}
	return Login{
		DSN:  address("clickhouse", e.options.Ports.Native).JoinPath(database).String(),
		HTTP: address("http", e.options.Ports.HTTP).String(),
	}
}

// Ports returns the ports that the engine listens on.
func (e *Engine) Ports() Ports { return e.options.Ports }

// PID returns the id of the engine's process.
func (e *Engine) PID() (int, error) {
	address, err := readAddress(e.home)
	return address.pid, err
}

// Supervise starts the engine again, on the same ports, whenever it dies.
// It returns nil when ctx ends, which must be before Close.
func (e *Engine) Supervise(ctx context.Context) error {
	for awaitExit(ctx, e.home, deathPoll) == nil {
		slog.Warn("the embedded ClickHouse died; starting it again", "logs", e.home)
		if err := e.restart(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// restart waits out a full disk, as a load does with a running engine.
func (e *Engine) restart(ctx context.Context) error {
	for {
		_, _, err := e.startOrJoin(ctx)
		if !errors.Is(err, errDiskFull) {
			return err
		}
		slog.Warn("waiting to start the embedded ClickHouse", "error", err)
		select {
		case <-time.After(spacePoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Close lets go of the engine, which stops by itself once nobody holds it.
func (e *Engine) Close() { _ = e.hold.Close() }

// AwaitExit returns once no engine runs in the data directory.
func AwaitExit(ctx context.Context, dataDir string) error {
	return awaitExit(ctx, homeOf(dataDir), lockPoll)
}

func awaitExit(ctx context.Context, home string, poll time.Duration) error {
	life := flock.New(filepath.Join(home, engineLock))
	defer life.Close()
	if _, err := life.TryRLockContext(ctx, poll); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

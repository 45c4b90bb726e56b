//go:build linux || darwin

package engine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// childName is the engine's argv[0], and so its name in `ps`.
const childName = "mergehouse-engine"

// stopPatience bounds how long a stopping engine keeps the next command waiting.
const stopPatience = 5 * time.Second

// The engine is this same program, started again under childName. Taking over
// here lets any program that imports the package be its own engine, tests included.
func init() {
	if len(os.Args) != 2 || os.Args[0] != childName {
		return
	}
	if err := runChild(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// claimLife returns the locked engineLock, or nil if an engine holds it. The
// child inherits the file, so there is no moment at which it lives unlocked.
func claimLife(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// Those who wait for the engine's exit take shared locks, and must not pass for an engine.
	if err = unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); err == nil {
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	}
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// spawn starts the engine and returns a channel that reports its exit.
func spawn(home, library string, life *os.File) (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	output, err := os.OpenFile(filepath.Join(home, outputFile), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	child := &exec.Cmd{
		Path:       program,
		Args:       []string{childName, library},
		Dir:        home,
		Env:        []string{"TZ=UTC", "HOME=" + home}, // none of the user's secrets or ClickHouse settings
		Stderr:     output,
		ExtraFiles: []*os.File{life},
		// In its own session, Ctrl-C reaches the command, which can still flush.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := child.Start(); err != nil {
		return nil, fmt.Errorf("start the embedded ClickHouse: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	return exited, nil
}

// runChild runs `clickhouse local` in the working directory until no command holds it.
func runChild(libraryPath string) error {
	signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP)
	unix.Umask(0o077)
	// Without a terminal, one refused login aborts this version of ClickHouse:
	// https://github.com/ClickHouse/ClickHouse/issues/115666
	keyboard, terminal, err := pty.Open()
	if err != nil {
		return fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	if err := unix.Dup2(int(terminal.Fd()), unix.Stdin); err != nil {
		return err
	}
	secrets, err := loadPasswords(".")
	if err != nil {
		return err
	}
	// libchdb reports success when it fails to write an OUTFILE, so the
	// address comes through a pipe and this program writes the file.
	announcement, announcer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer announcer.Close()
	go publishAddress(announcement)

	clients := flock.New(clientsLock)
	defer runtime.KeepAlive(clients) // newcomers wait until this process is gone
	defer os.Remove(addressFile)     // an engine that was abandoned while starting writes it late
	go func() {
		_ = clients.Lock()
		running, err := readAddress(".")
		_ = os.Remove(addressFile)
		if err == nil {
			self := Engine{passwords: secrets, options: Options{Ports: running.ports}}
			if err := cleanUp(self.Owner().DSN); err != nil {
				fmt.Fprintln(os.Stderr, "clean up before stopping:", err)
			}
		}
		dropConnections()
		keyboard.Close() // the end of input is the only clean stop
		time.Sleep(stopPatience)
		_ = unix.Kill(os.Getpid(), unix.SIGKILL) // ClickHouse recovers from this
	}()

	return clickhouseLocal(libraryPath,
		"--config-file=config.xml", "--log-level=warning", "--interactive", "--disable_suggestion", "--history_file=/dev/null",
		"--query", fmt.Sprintf(`SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
			SELECT format('{} {} %d.', getServerPort('tcp_port'), getServerPort('http_port')) INTO OUTFILE '/dev/fd/%d' APPEND FORMAT TSV`,
			os.Getpid(), announcer.Fd()))
}

// publishAddress ends the engine if it cannot write addressFile, since no command could find it.
func publishAddress(announcement io.Reader) {
	line, err := bufio.NewReader(announcement).ReadBytes('\n')
	if err != nil {
		return // ClickHouse has ended by itself
	}
	if err := os.WriteFile(addressFile, line, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// dropConnections hangs up on other programs, such as Grafana. ClickHouse would
// wait seconds for an idle one to leave.
func dropConnections() {
	descriptors, _ := os.ReadDir("/dev/fd")
	for _, descriptor := range descriptors {
		fd, _ := strconv.Atoi(descriptor.Name())
		if _, err := unix.Getpeername(fd); err == nil {
			_ = unix.Shutdown(fd, unix.SHUT_RDWR)
		}
	}
}

func clickhouseLocal(libraryPath string, args ...string) error {
	library, err := purego.Dlopen(libraryPath, purego.RTLD_LAZY)
	if err != nil {
		return err
	}
	var run func(argc int32, argv []*byte) uintptr
	var failure func(result uintptr) string
	for name, function := range map[string]any{"chdb_query_cmdline": &run, "chdb_result_error": &failure} {
		symbol, err := purego.Dlsym(library, name)
		if err != nil {
			return fmt.Errorf("%s is not libchdb %s: %w", libraryPath, Version, err)
		}
		purego.RegisterFunc(function, symbol)
	}
	argv, err := syscall.SlicePtrFromStrings(append([]string{"clickhouse"}, args...))
	if err != nil {
		return err
	}
	if message := failure(run(int32(len(argv)-1), argv)); message != "" {
		return errors.New(message)
	}
	return nil
}

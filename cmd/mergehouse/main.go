// Command mergehouse loads the merge history of software projects into ClickHouse.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitDeadLetters = 3
)

// exitError ends the program with a status other than exitFailed.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func main() {
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	a := &app{}
	defer a.close()
	command, err := a.rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	status := exitFailed
	if exit, chosen := errors.AsType[exitError](err); chosen {
		status = exit.status
	} else if !a.started {
		status = exitUsage // cobra refused the command line
	}
	if a.logsJSON() {
		slog.Error("exiting", "status", status, "error", err)
		return status
	}
	fmt.Fprintln(os.Stderr, "mergehouse:", printable(err.Error()))
	if status == exitUsage {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
	}
	return status
}

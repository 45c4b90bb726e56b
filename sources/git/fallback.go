package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/git/objects"
)

// catFile is a running git that serves, one at a time, the commits that an [objects.Reader] cannot.
type catFile struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func (r *repository) startCatFile(ctx context.Context) (*catFile, error) {
	command := r.command(ctx, nil, "cat-file", "--batch=%(objecttype) %(objectsize)")
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, failure(command, err)
	}
	return &catFile{command, requests, bufio.NewReader(answers)}, nil
}

// commit returns a commit's text, or nil if it is over [objects.MaxBytes]. An error stops git.
func (c *catFile) commit(id []byte) ([]byte, error) {
	_, _ = fmt.Fprintf(c.requests, "%x\n", id) // a git that has died gives no answer either
	header, _ := c.answers.ReadString('\n')
	var (
		size int
		text []byte
	)
	_, err := fmt.Sscanf(header, "commit %d\n", &size)
	if err == nil && size > objects.MaxBytes {
		_, err = c.answers.Discard(size)
	} else if err == nil {
		text = make([]byte, size)
		_, err = io.ReadFull(c.answers, text)
	}
	if err != nil {
		return nil, cmp.Or(c.stop(), errors.New("git cannot find it"))
	}
	_, _ = c.answers.Discard(len("\n"))
	return text, nil
}

// stop ends git, and returns what it complained of.
func (c *catFile) stop() error {
	_ = c.requests.Close()
	_, _ = io.Copy(io.Discard, c.answers)
	return failure(c.command, c.command.Wait())
}

// maxEntryBytes is enough of a huge entry to see that it must be refused.
const maxEntryBytes = schemas.MaxEventBytes + 256<<10

// printEntries has one git print these commits, and calls visit with each entry up to its NUL.
func (r *repository) printEntries(ctx context.Context, commits []string, visit func(entry []byte) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := r.command(ctx, commits, "rev-list", "--parents", "--encoding=UTF-8", entryFormat, "--no-walk=unsorted", "--stdin")
	pipe, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return failure(command, err)
	}
	var entry []byte
	for printed := bufio.NewReader(pipe); ; {
		part, err := printed.ReadSlice(0)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return failure(command, command.Wait())
		}
		if entry = append(entry, part[:min(len(part), maxEntryBytes-len(entry))]...); err != nil {
			continue
		}
		// Git ends a line after each NUL.
		if err := visit(bytes.TrimPrefix(bytes.TrimSuffix(entry, []byte{0}), []byte("\n"))); err != nil {
			cancel()
			_ = command.Wait()
			return err
		}
		entry = entry[:0]
	}
}

package split

import (
	"bytes"
	"cmp"
	"io"
)

// lineBytes holds all but the rarest lines.
const lineBytes = 64 << 10

// Lines calls each for every line, with its line end. If reading fails, the
// unfinished line is dropped and the error returned. Where r is an [io.WriterTo],
// as a gzip reader is, most lines are never copied out of its memory.
func Lines(r io.Reader, each func(Piece) error) error {
	lines := lineCutter{each: each, open: Piece{Data: make([]byte, 0, lineBytes)}}
	if _, err := io.Copy(&lines, r); err != nil {
		return cmp.Or(lines.failure, err) // r may have reworded it
	}
	if lines.open.Size == 0 {
		return nil
	}
	return lines.finishOpen()
}

type lineCutter struct {
	each  func(Piece) error
	count int
	// open gathers a line that is not whole in one chunk, or is too long.
	open    Piece
	failure error
}

func (c *lineCutter) Write(chunk []byte) (int, error) {
	for line := range bytes.Lines(chunk) {
		if ended := line[len(line)-1] == '\n'; ended && c.open.Size == 0 && len(line) <= MaxBytes {
			c.count++
			c.failure = c.each(Piece{Data: line, Size: int64(len(line)), Line: c.count})
		} else if c.open.add(line); ended {
			c.failure = c.finishOpen()
		}
		if c.failure != nil {
			return 0, c.failure
		}
	}
	return len(chunk), nil
}

func (c *lineCutter) finishOpen() error {
	c.count++
	line := c.open
	line.Line, c.open = c.count, Piece{Data: line.Data[:0]}
	return c.each(line)
}

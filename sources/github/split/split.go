// Package split cuts a stream into lines or JSON values without decoding them.
// Unlike a decoder it goes on after damage, and its memory is bounded.
package split

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// MaxBytes is the longest line or value that is kept. GitHub sends no event over 25 MB.
const MaxBytes = 32 << 20

// bufferBytes holds all but the rarest lines. It is made anew for every file.
const bufferBytes = 128 << 10

// Piece is one line or value. Data is valid only until the callback returns.
type Piece struct {
	// Data is cut to MaxBytes. Size is the whole length.
	Data []byte
	Size int64
	// Line is where the piece starts, from 1.
	Line int
}

// Err says why the piece is incomplete, if it is.
func (p Piece) Err() error {
	if p.Size > MaxBytes {
		return fmt.Errorf("%d bytes is over the limit of %d MiB for one line or JSON value", p.Size, MaxBytes>>20)
	}
	return nil
}

func (p *Piece) add(data []byte) {
	p.Size += int64(len(data))
	p.Data = append(p.Data, data[:min(len(data), MaxBytes-len(p.Data))]...)
}

// Lines calls each for every line, with its line end. If reading fails, the
// unfinished line is dropped and the error returned.
func Lines(r io.Reader, each func(Piece) error) error {
	lines := bufio.NewReaderSize(r, bufferBytes)
	var long Piece
	for number := 1; ; number++ {
		data, err := lines.ReadSlice('\n')
		line := Piece{Data: data, Size: int64(len(data)), Line: number}
		if errors.Is(err, bufio.ErrBufferFull) {
			long = Piece{Data: long.Data[:0], Line: number}
			for long.add(data); errors.Is(err, bufio.ErrBufferFull); long.add(data) {
				data, err = lines.ReadSlice('\n')
			}
			line = long
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if line.Size == 0 {
			return nil
		}
		if err := each(line); err != nil {
			return err
		}
	}
}

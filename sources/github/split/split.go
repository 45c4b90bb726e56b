// Package split cuts a stream into lines or JSON values without decoding them.
// Unlike a decoder it goes on after damage, and its memory is bounded.
package split

import "fmt"

// MaxBytes is the longest line or value that is kept. GitHub sends no event over 25 MB.
const MaxBytes = 32 << 20

// Piece is one line or value. Data must not be changed, and is valid only until the callback returns.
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

package objects

import (
	"bytes"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
)

// loose returns the text of a commit that has a file of its own in dir, or nil.
func (r *Reader) loose(dir string, id []byte) []byte {
	name := hex.EncodeToString(id)
	file, err := os.Open(filepath.Join(dir, name[:2], name[2:]))
	if err != nil {
		return nil
	}
	defer file.Close()
	// Whatever an error or a limit cuts short fails the check of its id.
	deflated, _ := io.ReadAll(io.LimitReader(file, MaxBytes))
	r.startInflating(deflated)
	object, _ := io.ReadAll(io.LimitReader(r.inflater, MaxBytes))
	_, text, _ := bytes.Cut(object, []byte{0}) // after "commit SIZE"
	return text
}

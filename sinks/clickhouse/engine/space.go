package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// libchdb, unlike a ClickHouse server, goes on after a failed write as if it had
// succeeded. So it must be kept from writing to a full disk.
const (
	// reservedBytes is what inserts, merges and mutations leave free.
	reservedBytes = 16 << 20
	// minFreeBytes is what a command needs to start. DDL does not heed the reserve.
	minFreeBytes = 2 * reservedBytes
)

var errDiskFull = errors.New("the disk is full")

// removeEmptyMutations removes what an ALTER leaves if the disk has just filled.
// ClickHouse would never again start with such a file.
func removeEmptyMutations(home string) error {
	names, err := fs.Glob(os.DirFS(home), "store/store/*/*/mutation_*.txt")
	for _, name := range names {
		path := filepath.Join(home, name)
		if info, failure := os.Stat(path); failure == nil && info.Size() == 0 {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

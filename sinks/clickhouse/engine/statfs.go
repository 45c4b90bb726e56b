//go:build linux || darwin

package engine

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// checkSpace refuses a disk with less than minFreeBytes.
func checkSpace(home string) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(home, &disk); err != nil {
		return fmt.Errorf("find the free space of %s: %w", home, err)
	}
	if disk.Bavail*uint64(disk.Bsize) < minFreeBytes {
		return fmt.Errorf("%w: the data directory %s needs %d MiB of free space", errDiskFull, filepath.Dir(home), minFreeBytes>>20)
	}
	return nil
}

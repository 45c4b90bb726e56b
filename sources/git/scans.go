package git

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// keptScans is how many of its scans a cursor remembers.
	keptScans = 16
	// The low bits of a scan's time are a hash of what it found. That tells a second
	// writer of the same history from one of another, or two followers would
	// keep loading everything again to undo each other's work.
	hashMask = 1<<16 - 1
)

// scanTime returns a time within 66 ms of now, or else the first that is later than after.
func (s *state) scanTime(after schemas.Instant) schemas.Instant {
	found, _ := json.Marshal(state{Selection: s.Selection, Refs: s.Refs, Mailmap: s.Mailmap, Edges: s.Edges}) // it has no type that can fail
	scan := max(schemas.InstantOf(time.Now()), after)&^hashMask | schemas.Instant(xxh3.Hash(found)&hashMask)
	if scan <= after {
		scan += hashMask + 1
	}
	return scan
}

// accountsFor reports whether each stored scan is older than the state's own, is one
// of them, or found the same as the one before or after it. Any other may have
// replaced or swept away rows that the state stands for.
func (s *state) accountsFor(stored []schemas.Instant) bool {
	for _, scan := range stored {
		i, _ := slices.BinarySearch(s.Scans, scan)
		if i > 0 && !slices.ContainsFunc(s.Scans[i-1:min(i+1, len(s.Scans))], func(own schemas.Instant) bool { return own&hashMask == scan&hashMask }) {
			return false
		}
	}
	return true
}

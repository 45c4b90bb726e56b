package git

import (
	"strconv"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// entryFormat follows rev-list's own line, "commit ID PARENT...". A name cannot
// hold a line end, and git cuts a message at its first NUL.
const entryFormat = "--format=%at%n%ct%n%an%n%ae%n%cn%n%ce%n%B%x00"

// entry is one commit as git prints it.
type entry struct {
	sha string
	// parents are parted by spaces.
	parents             string
	authored, committed uint32
	author, committer   schemas.Person
	message             string
}

func parseEntry(text string) entry {
	next := func() (line string) {
		line, text, _ = strings.Cut(text, "\n")
		return line
	}
	var e entry
	e.sha, e.parents, _ = strings.Cut(strings.TrimPrefix(next(), "commit "), " ")
	e.authored, e.committed = parseSeconds(next()), parseSeconds(next())
	e.author = schemas.Person{Name: next(), Email: next()}
	e.committer = schemas.Person{Name: next(), Email: next()}
	e.message = text
	return e
}

// parseSeconds gives 0, for unknown, to a date that is malformed or out of range.
func parseSeconds(text string) uint32 {
	seconds, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0
	}
	return uint32(seconds)
}

func timeOf(seconds int64) time.Time {
	if seconds <= 0 || seconds >= 1<<32 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

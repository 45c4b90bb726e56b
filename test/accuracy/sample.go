package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// sample prints the matching commits whose ids sort first, which is a random
// choice that anyone can repeat. It does not use the parser, so a message that
// the parser misses is as likely to be drawn as any other.
func sample(out io.Writer, cloneArg, pattern, count string) error {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	limit, err := strconv.ParseUint(count, 10, 31)
	if err != nil {
		return fmt.Errorf("COUNT: %w", err)
	}
	_, events, err := readClone(cloneArg)
	if err != nil {
		return err
	}
	events = slices.DeleteFunc(events, func(e schemas.Event) bool { return !matcher.MatchString(e.Commit.Message) })
	slices.SortFunc(events, func(a, b schemas.Event) int { return strings.Compare(a.Commit.SHA, b.Commit.SHA) })
	for _, event := range events[:min(int(limit), len(events))] {
		c := event.Commit
		fmt.Fprintf(out, "=== %s parents=%d author=%s <%s>\n%s\n", c.SHA[:12], c.Parents, c.Author.Name, c.Author.Email, strings.TrimSpace(c.Message))
	}
	return nil
}

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// fields are the columns of a labels file after repo, commit and member. A cell
// is a comma-separated set of values, or "?" where the message cannot tell.
var fields = []struct {
	name string
	of   func(*schemas.Change) []string
}{
	{"dialect", func(c *schemas.Change) []string { return []string{c.Dialect} }},
	{"number", func(c *schemas.Change) []string { return numbers(c.Number) }},
	{"title", func(c *schemas.Change) []string { return []string{c.Title} }},
	{"author", func(c *schemas.Change) []string { return []string{c.Author} }},
	{"reviewers", func(c *schemas.Change) []string { return c.Reviewers }},
	{"batch", func(c *schemas.Change) []string { return numbers(c.Batch...) }},
	{"note", noteOf},
	{"closes", targets(schemas.Closes)},
	{"reverts", targets(schemas.Reverts)},
	{"cherry_picks", targets(schemas.CherryPicks)},
	{"mentions", func(c *schemas.Change) []string { return slices.Concat(c.Mentions, c.Teams) }},
	{"labels", func(c *schemas.Change) []string { return c.Labels }},
}

func numbers(list ...uint32) (values []string) {
	for _, number := range list {
		if number > 0 {
			values = append(values, fmt.Sprint(number))
		}
	}
	return values
}

// noteOf gives the note's text, or the state of one that has none.
func noteOf(c *schemas.Change) []string {
	if c.NoteState == schemas.NoteNone || c.NoteState == schemas.NoteEmpty {
		return []string{string(c.NoteState)}
	}
	return []string{c.ReleaseNote}
}

// targets names each target by the first that it has of number, commit and title.
func targets(relation schemas.Relation) func(*schemas.Change) []string {
	return func(c *schemas.Change) (values []string) {
		for _, ref := range c.Refs {
			switch {
			case ref.Relation != relation:
			case ref.Number > 0:
				values = append(values, strings.TrimPrefix(fmt.Sprintf("%s#%d", ref.Repo, ref.Number), "#"))
			case ref.SHA != "":
				values = append(values, ref.SHA[:7])
			default:
				values = append(values, ref.Title)
			}
		}
		return values
	}
}

// digest lets a label stand for someone's words or name without holding them.
// It is "~" and the start of the SHA-256 of the value, in lower case with single spaces.
func digest(value string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(strings.Fields(value), " "))))
	return fmt.Sprintf("~%x", sum[:4])
}

// tally counts the values of one field.
type tally struct{ right, extra, missed int }

// add compares one cell with the parsed values and reports whether they agree.
func (t *tally) add(cell string, parsed []string) bool {
	labelled := map[string]bool{}
	for value := range strings.FieldsFuncSeq(cell, func(c rune) bool { return c == ',' }) {
		if !strings.HasPrefix(value, "~") {
			value = digest(value)
		}
		labelled[value] = true
	}
	before := *t
	for _, value := range parsed {
		if labelled[digest(value)] {
			t.right++
			delete(labelled, digest(value))
		} else if value != "" {
			t.extra++
		}
	}
	t.missed += len(labelled)
	return t.extra == before.extra && t.missed == before.missed
}

func score(out io.Writer, p *parser.Parser, labelsPath string, cloneArgs []string) error {
	labels, err := os.ReadFile(labelsPath)
	if err != nil {
		return err
	}
	commits := map[string]*schemas.Event{}
	for _, arg := range cloneArgs {
		c, events, err := readClone(arg)
		if err != nil {
			return err
		}
		for i := range events {
			commits[c.name+" "+events[i].Commit.SHA[:12]] = &events[i]
		}
	}

	tallies := make([]tally, len(fields))
	lacking := map[string]int{}
	var misses []string
	for n, line := range strings.Split(strings.ReplaceAll(string(labels), "\r\n", "\n"), "\n")[1:] {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cells := strings.Split(line, "\t")
		var member int
		if len(cells) != 3+len(fields) {
			return fmt.Errorf("%s:%d: %d columns, want %d", labelsPath, n+2, len(cells), 3+len(fields))
		}
		if _, err := fmt.Sscan(cells[2], &member); err != nil || member < 1 {
			return fmt.Errorf("%s:%d: member is %q, want a place in the batch from 1", labelsPath, n+2, cells[2])
		}
		event := commits[cells[0]+" "+cells[1]]
		if event == nil {
			lacking[cells[0]]++
			continue
		}
		var change schemas.Change
		if changes := p.Parse(event); member <= len(changes) {
			change = changes[member-1]
		}
		for i, field := range fields {
			if cell, parsed := cells[3+i], field.of(&change); cell != "?" && !tallies[i].add(cell, parsed) {
				misses = append(misses, fmt.Sprintf("%s %s %s: labelled %q, parsed %.100q", cells[0], cells[1], field.name, cell, parsed))
			}
		}
	}

	fmt.Fprintln(out, "| Field | Labelled values | Extra | Missed | Precision | Recall |\n|---|--:|--:|--:|--:|--:|")
	for i, t := range tallies {
		fmt.Fprintf(out, "| %s | %d | %d | %d | %s | %s |\n", fields[i].name, t.right+t.missed, t.extra, t.missed,
			percent(t.right, t.right+t.extra), percent(t.right, t.right+t.missed))
	}
	for _, repo := range slices.Sorted(maps.Keys(lacking)) {
		fmt.Fprintf(out, "not scored: %d rows of %s, whose commits are in no clone given\n", lacking[repo], repo)
	}
	for _, miss := range misses {
		fmt.Fprintln(out, miss)
	}
	return nil
}

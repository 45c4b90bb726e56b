package file

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

var (
	// After the id may come its parents, "(from ID)", a source and decorations.
	commitLine  = regexp.MustCompile(`^commit (?:[-<>=+] )?[0-9a-f]{4,64}(?:$|[ \t])`)
	firstHeader = regexp.MustCompile(`^(?:Author:|Merge:|tree |log size |Reflog:|gpg|Good |No signature|Could not verify|Signature |error: |merged tag |parent #)`)
	oneLine     = regexp.MustCompile(`^[0-9a-f]{7,64} [^ *]`)
	graphLine   = regexp.MustCompile(`^\* +(?:commit )?[0-9a-f]{7,64}\b`)
	colorCode   = regexp.MustCompile("\x1b\\[[0-9;]*m")
	headMark    = regexp.MustCompile(`(?:\(|, )HEAD(?:[,)]| ->)`)
)

// indent sets a message apart: git writes nothing else this way between the
// headers and the notes, so a message that quotes a log cannot start a commit.
const indent = "    "

// entry is one commit as a log shows it.
type entry struct {
	line int
	id   string
	// parents are full ids, from --parents or the raw format. mergeParents are from
	// the "Merge:" line, and abbreviated.
	parents, mergeParents []string
	raw, isHead, colored  bool
	// inSignature is set within a raw header of many lines, some of them blank.
	inSignature bool

	author, committer       schemas.Person
	hasAuthor, hasCommitter bool
	authoredAt, committedAt time.Time
	dates                   dates
	message                 message
}

// The parts of an entry, in order.
const (
	beforeLog = iota
	inHeaders
	afterHeaders
	inMessage
	afterMessage // notes and diffs
)

// scanLog calls found for each commit. The entry is only valid during the call.
func scanLog(in *lines, found func(*entry) error) error {
	var e entry
	part := beforeLog
	finish := func() error {
		if part == beforeLog {
			return nil
		}
		if err := e.check(); err != nil {
			return badLog(e.line, err)
		}
		return found(&e)
	}
	for in.next() {
		line := in.text
		if e.colored || part == beforeLog || !bytes.HasPrefix(line, []byte(indent)) {
			line = uncolored(line)
		}
		var err error
		switch {
		case bytes.HasPrefix(line, []byte("commit ")) && commitLine.Match(line):
			if err := finish(); err != nil {
				return err
			}
			e.message.reset()
			e, part = entry{line: in.number, colored: len(line) < len(in.text), message: e.message}, inHeaders
			err = e.readCommitLine(string(line))
		case part == beforeLog:
			err = checkTitle(line, in)
		default:
			part, err = e.readLine(part, line)
		}
		if err != nil {
			return badLog(in.number, err)
		}
	}
	if in.err != nil {
		return in.err
	}
	return finish()
}

func badLog(line int, cause error) error {
	return fmt.Errorf("line %d: %w. Nothing of this log was loaded: %s", line, cause, saveAgain)
}

func checkTitle(line []byte, in *lines) error {
	switch {
	case graphLine.Match(line):
		return fmt.Errorf("%.60q is drawn with --graph", line)
	case oneLine.Match(line):
		return fmt.Errorf("%.60q has no author, date or body, as with --oneline", line)
	case !blank(line):
		in.feed.Skip("lines before a log's first commit", 1)
	}
	return nil
}

func (e *entry) readCommitLine(line string) error {
	e.isHead = strings.Contains(line, "HEAD") && headMark.MatchString(line)
	line, _, _ = strings.Cut(line, "\t")
	words := strings.Fields(strings.TrimLeft(line[len("commit"):], " -<>=+"))
	if !fullID(words[0]) {
		return fmt.Errorf("the commit id %s is abbreviated, and would not match the same commit from another source", words[0])
	}
	e.id = words[0]
	for _, word := range words[1:] {
		if !fullID(word) {
			break
		}
		e.parents = append(e.parents, word)
	}
	return nil
}

// readLine takes a line of the given part, and returns the part that the next is in.
func (e *entry) readLine(part int, line []byte) (int, error) {
	switch {
	case part == afterMessage:
		return part, nil
	case part != inHeaders && bytes.HasPrefix(line, []byte(indent)):
		e.message.add(trimEnd(line[len(indent):]))
		return inMessage, nil
	case part == inMessage && blank(line): // an editor may have trimmed the indent
		e.message.add(nil)
		return inMessage, nil
	case part == inMessage:
		return afterMessage, nil
	case len(line) == 0 || (blank(line) && !e.inSignature):
		return afterHeaders, nil
	case line[0] == ' ':
		e.inSignature = e.inSignature && !bytes.HasPrefix(line, []byte(" -----END "))
		return part, nil
	}
	known, err := e.readHeader(string(trimEnd(line)))
	if !known && part == afterHeaders && e.hasAuthor { // the message is empty
		return afterMessage, err
	}
	return part, err
}

func (e *entry) readHeader(line string) (known bool, err error) {
	key, value, _ := strings.Cut(line, " ")
	value = strings.TrimLeft(value, " ")
	switch key {
	case "Merge:":
		e.mergeParents = strings.Fields(value)
	case "tree":
		e.raw, e.parents = true, nil
	case "gpgsig", "gpgsig-sha256", "mergetag":
		e.inSignature = true
	case "parent":
		if e.raw && fullID(value) { // --show-signature also writes "parent #2, tagged ..."
			e.parents = append(e.parents, value)
		}
	case "Author:", "author":
		e.author, value = cutPerson(value)
		if e.hasAuthor = true; e.raw {
			e.authoredAt, _, _ = parseDate(value) // as stored, so it may be broken
		}
	case "Commit:", "committer":
		e.committer, value = cutPerson(value)
		if e.hasCommitter = true; e.raw {
			e.committedAt, _, _ = parseDate(value)
			e.dates = bothDates
		}
	case "Date:", "AuthorDate:":
		e.authoredAt, err = e.readDate(value, authorDate)
		e.committedAt = e.authoredAt
	case "CommitDate:":
		e.committedAt, err = e.readDate(value, bothDates)
	case "Reflog:":
		err = fmt.Errorf("%.60q is from --walk-reflogs, which does not follow the history", line)
	default:
		return false, nil
	}
	return true, err
}

func (e *entry) readDate(text string, known dates) (time.Time, error) {
	at, hasTime, err := parseDate(text)
	if err != nil {
		return at, fmt.Errorf("the date %.60q %w", text, err)
	}
	if e.dates = known; !hasTime {
		e.dates = dayOnly
	}
	return at, nil
}

func (e *entry) check() error {
	switch {
	case !e.hasAuthor:
		return fmt.Errorf("commit %.12s has no author, so the file is cut off or has a --format of its own", e.id)
	case e.dates == noDates && !e.hasCommitter:
		return fmt.Errorf("commit %.12s has no date, so the file is cut off or, as with --format=short, has no bodies", e.id)
	case len(e.parents) > 0 && len(e.mergeParents) > 0 && !slices.EqualFunc(e.parents, e.mergeParents, strings.HasPrefix):
		return fmt.Errorf("the ids after commit %.12s are not its parents, as with --children", e.id)
	}
	return nil
}

// commit returns what the entry says by itself. The graph adds its place.
func (e *entry) commit() *schemas.Commit {
	text := bytes.TrimRight(e.message.text, "\n")
	return &schemas.Commit{
		SHA: e.id, Message: string(e.message.text[:min(len(text)+1, len(e.message.text))]),
		Author: e.author, Committer: e.committer, AuthoredAt: e.authoredAt, CommittedAt: e.committedAt,
	}
}

// cutPerson splits "Name <address> rest".
func cutPerson(text string) (person schemas.Person, rest string) {
	const maxBytes = 4 << 10 // keeps the event within its limit
	text = strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
	name, rest, _ := strings.Cut(text, "<")
	email, _, _ := strings.Cut(rest, ">")
	return schemas.Person{Name: strings.TrimSpace(name), Email: email}, strings.TrimSpace(rest[strings.LastIndexByte(rest, '>')+1:])
}

func fullID(word string) bool {
	return (len(word) == 40 || len(word) == 64) && strings.Trim(word, "0123456789abcdef") == ""
}

func uncolored(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return line
	}
	return colorCode.ReplaceAll(line, nil)
}

package parser

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mergehouse/mergehouse/schemas"
)

// note gathers the places of one kind that a description has for a release note.
type note struct {
	texts          []string
	found, none    bool
	actionRequired bool
}

func (n *note) reset() { *n = note{texts: n.texts[:0]} }

func (n *note) add(text string) {
	n.found = true
	switch text = withoutComments(text); {
	case saysNone(text):
		n.none = true
	case !isPlaceholder(text):
		n.texts = append(n.texts, text)
	}
}

// addTagged adds a fenced note, whose tag may itself be the answer.
func (n *note) addTagged(tag, text string) {
	n.add(text)
	n.none = n.none || hasSuffixFold(tag, "-none")
	n.actionRequired = n.actionRequired || hasSuffixFold(tag, "-action-required")
}

// noteForm is how far a note that has no fence reaches.
type noteForm uint8

const (
	noteClosed    noteForm = iota
	noteSection            // under a heading: up to the next heading, rule, command or trailer
	noteParagraph          // after a label such as "changelog:": to the end of the paragraph
)

func (r *reader) openNote(form noteForm) {
	r.closeNote()
	r.noteOpen, r.noteStart, r.noteEnd = form, 0, 0
}

func (r *reader) extendNote(start, end int) {
	line := r.text[start:end]
	if isAside(line) {
		r.closeNote()
		return
	}
	first := r.noteEnd == 0
	if r.noteEnd = end; first {
		if r.noteStart = start; saysNone(line) {
			r.closeNote()
		}
	}
}

func (r *reader) closeNote() {
	if r.noteOpen != noteClosed {
		r.noteOpen = noteClosed
		r.headedNote.add(r.text[r.noteStart:r.noteEnd])
	}
}

// isAside reports a line that speaks to reviewers or robots, which people put
// at the very end and so under the last heading.
func isAside(line string) bool {
	word := line[:span(line, isLetter)]
	rest := strings.TrimLeft(line[len(word):], ": ")
	switch {
	case word == "":
		return line[0] == '@' || strings.HasPrefix(line, "[![") || strings.HasPrefix(line, "/cc")
	case equalFold(word, "cc") || equalFold(word, "ptal") || word == "r" && at(rest, 0) == '?':
		return true
	}
	number, rest := numberAfter(rest, "#")
	return number > 0 && len(rest) < 2
}

func (r *reader) settleNote() {
	c := r.change
	n := &r.fencedNote
	if len(n.texts) == 0 && !n.none && (r.headedNote.none || len(r.headedNote.texts) > 0 || !n.found) {
		n = &r.headedNote
	}
	asked := func(command string) bool {
		return slices.ContainsFunc(r.commands, func(p schemas.Pair) bool { return p.Key == command })
	}
	switch {
	case len(n.texts) > 0:
		c.NoteState, c.ReleaseNote = schemas.NoteText, strings.Join(unique(n.texts), "\n")
		c.ActionRequired = n.actionRequired || asksForAction(c.ReleaseNote) || asked("release-note-action-required")
	case n.none || asked("release-note-none"):
		c.NoteState = schemas.NoteNone
	case n.found:
		c.NoteState = schemas.NoteEmpty
	case c.Body != "" || r.pull != nil && r.pull.Body != nil:
		c.NoteState = schemas.NoteAbsent
	default:
		c.NoteState = schemas.NoteUnknown
	}
}

func asksForAction(note string) bool {
	for i := range len(note) {
		if note[i]|0x20 == 'a' && hasPrefixFold(note[i:], "action") && hasPrefixFold(note[min(len(note), i+7):], "required") &&
			!isLetter(at(note, i-1)) && !hasSuffixFold(note[:i], "no ") {
			return true
		}
	}
	return false
}

// cutNoteTag reads the tag of a release-note fence, however it is spelt, and
// returns what follows it.
func cutNoteTag(info string) (rest string, isNote bool) {
	rest = skipBlanks(info)
	if hasPrefixFold(rest, "dev-") {
		rest = rest[len("dev-"):]
	}
	if !hasPrefixFold(rest, "rel") {
		return info, false
	}
	for n := len("rele"); n <= len("release--"); n++ { // "releate-note", "relase note"
		if n < len(rest) && hasPrefixFold(rest[n:], "note") {
			rest = rest[n+len("note"):]
			if at(rest, 0) == 's' && !isLetter(at(rest, 1)) {
				rest = rest[1:]
			}
			if at(rest, 0) == '-' {
				rest = rest[span(rest, isLogin):]
			}
			return strings.TrimPrefix(rest, ":"), true
		}
	}
	return info, false
}

var noteHeadings = []string{
	"release note", "release notes", "release-note", "release-notes", "releasenote", "relnote", "relnotes",
	"changelog", "change log", "changelog entry", "does this pr introduce a user-facing change?",
}

func (r *reader) isNoteHeading(name string) bool {
	if slices.ContainsFunc(r.noteHeadings, func(own string) bool { return strings.EqualFold(name, own) }) {
		return true
	}
	if strings.HasSuffix(name, ")") { // "Release note (bug fix)"
		name, _, _ = strings.Cut(name, " (")
	}
	return slices.ContainsFunc(noteHeadings, func(known string) bool { return equalFold(name, known) })
}

// saysNone reports the ways of writing that no note is needed.
func saysNone(text string) bool {
	text = strings.TrimFunc(text, isDecoration)
	return len(text) <= 32 && slices.ContainsFunc(nones, func(none string) bool { return equalFold(text, none) })
}

var nones = []string{
	"none", "no", "n/a", "na", "release-note-none", "not needed", "none needed", "not required", "none required",
	"not applicable", "no release note", "no release notes", "skip", "null", "nil",
}

func isDecoration(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// isPlaceholder reports text with no word in it, or a template's own prompt.
func isPlaceholder(text string) bool {
	text = strings.TrimFunc(text, isDecoration)
	return text == "" || equalFold(text, "release-note")
}

// withoutComments drops HTML comments and the space around the text.
func withoutComments(text string) string {
	var kept strings.Builder
	for {
		before, comment, opened := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(comment, "-->")
		if !opened || !closed {
			break
		}
		kept.WriteString(before)
		text = after
	}
	if kept.Len() > 0 {
		text = kept.String() + text
	}
	return strings.TrimSpace(text)
}

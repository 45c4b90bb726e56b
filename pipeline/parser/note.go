package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// note gathers the places of one kind that a description has for a release note.
type note struct {
	texts          []string
	found, none    bool
	actionRequired bool
	// isTitle is set by a text that makes the change's title its note.
	isTitle bool
}

func (n *note) reset() {
	n.texts = n.texts[:0]
	n.found, n.none, n.actionRequired, n.isTitle = false, false, false, false
}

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
	noteSection            // under a "#" heading: up to the next heading, rule, command or trailer
	noteParagraph          // after "changelog:" or a bold heading: to the end of the paragraph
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
		text := strings.TrimSpace(r.text[r.noteStart:r.noteEnd])
		if strings.Count(text, "`") == 2 && text[0] == '`' && text[len(text)-1] == '`' {
			text = text[1 : len(text)-1]
		}
		if !isOnlyLinks(text) {
			r.headedNote.add(strings.TrimSuffix(text, "```"))
		}
	}
}

// isAside reports a line that speaks to reviewers or robots, which people put
// at the very end and so under the last heading.
func isAside(line string) bool {
	word := line[:span(line, isLetter)]
	rest := strings.TrimLeft(line[len(word):], ": ")
	switch {
	case word == "":
		return line[0] == '@' || strings.HasPrefix(line, "[![") || strings.HasPrefix(line, "[#") && !strings.Contains(line, ") ")
	case equalFold(word, "cc") || equalFold(word, "ptal") || word == "r" && at(rest, 0) == '?':
		return true
	}
	number, rest := numberAfter(rest, "#")
	return number > 0 && len(rest) < 2 || namesRef(word) && strings.HasPrefix(rest, "http") && !strings.Contains(rest, " ")
}

func (r *reader) settleNote() {
	c := r.change
	if r.headedNote.isTitle {
		r.headedNote.add(c.Title)
	}
	// Where there is a fence, words beside it are addressed to reviewers.
	n := &r.fencedNote
	if !n.found {
		n = &r.headedNote
	}
	asked := func(command, args string) bool {
		return slices.ContainsFunc(r.commands, func(p schemas.Pair) bool { return p.Key == command && hasPrefixFold(p.Value, args) })
	}
	switch {
	case len(n.texts) > 0:
		c.NoteState, c.ReleaseNote = schemas.NoteText, strings.Join(unique(n.texts), "\n")
		c.ActionRequired = n.actionRequired || asksForAction(c.ReleaseNote) || asked("release-note-action-required", "")
	case n.none || r.headedNote.none || asked("release-note-none", "") || asked("release-note", "none"):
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
	if strings.IndexByte(note, 'q') < 0 && strings.IndexByte(note, 'Q') < 0 { // the phrase's rarest letter
		return false
	}
	for i := range len(note) {
		if note[i]|0x20 == 'a' && hasPrefixFold(note[i:], "action") && hasPrefixFold(note[min(len(note), i+7):], "required") &&
			!isLetter(at(note, i-1)) && !hasSuffixFold(note[:i], "no ") {
			return true
		}
	}
	return false
}

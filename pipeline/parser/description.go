package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// cursor is the state of one pass over a text.
type cursor struct {
	text string
	// footerAt is where the closing paragraphs of trailers start.
	footerAt int
	// The open section's answer is text[answerStart:answerEnd]. It grows with
	// each piece of visible text, and so leaves out the comments around it.
	heading                string
	answerStart, answerEnd int
	// noteOpen holds while the lines under a note heading are being read.
	noteOpen           noteForm
	noteStart, noteEnd int

	afterBlank, inList, inCode bool
	// namesCommits saves most texts the search for commit ids on each line.
	namesCommits bool
	// ownReverts is set once a squashed branch's list of commits shows a revert.
	ownReverts bool
	// upstream is set once a heading has announced a dependency's release notes.
	upstream bool
	// last is the relation of the reference that ended at lastEnd, for lists.
	last    schemas.Relation
	lastEnd int
	// missing has a bit for each closer that the rest of the text lacks.
	missing uint8
}

// readDescription reads Markdown, as loosely as people type it.
func (r *reader) readDescription(text string) {
	r.read(text, unknownFooter)
}

func (r *reader) readAppended(text string) { r.read(text, appendedFooter) }

const (
	unknownFooter  = -1
	appendedFooter = -2 // the whole text, which has no sections
)

// inFooter looks for the footer only once some line could be a trailer.
func (r *reader) inFooter(pos int) bool {
	if r.footerAt == unknownFooter {
		prose, _ := cutFooter(r.text)
		r.footerAt = len(prose)
	}
	return pos >= r.footerAt
}

func (r *reader) read(text string, footerAt int) {
	if text == "" {
		return
	}
	r.cursor = cursor{text: text, footerAt: footerAt, afterBlank: true}
	r.namesCommits = mayNameCommits(text)
	for pos := 0; pos < len(text); {
		if text[pos] == '\n' {
			r.blankLine()
			pos++
			continue
		}
		pos = r.readLine(pos) + 1
	}
	r.closeSection()
}

func (r *reader) blankLine() {
	r.afterBlank = true
	if r.noteOpen == noteParagraph && r.noteEnd > 0 {
		r.closeNote()
	}
}

// readLine reads the line at pos and any block that it opens. It returns the
// end of the last line that it read.
func (r *reader) readLine(pos int) int {
	end := lineEnd(r.text, pos)
	start := pos + span(r.text[pos:end], isBlank)
	if start == end {
		r.blankLine()
		return end
	}
	line := r.text[start:end]
	indented := start-pos >= 4 || r.text[pos] == '\t'
	r.inCode = indented && (r.inCode || r.afterBlank && !r.inList)
	if start == pos {
		r.inList = isListItem(line) || r.inList && !r.afterBlank
	}
	r.afterBlank = false

	switch first := line[0]; {
	case strings.HasPrefix(line, "```") || first == '<': // people indent these without meaning code
	case r.inCode || first == '>':
		r.show(start, end)
		return end
	case strings.HasPrefix(line, "~~~") && !strings.Contains(line[run(line, '~'):], "~"):
		after := r.readFence(start, end)
		return r.readInline(after, lineEnd(r.text, after))
	case first == '#' || first == '*' || first == '_' || first == '-':
		if isRule(line) {
			r.closeNote()
			return end
		}
		if name, answer := cutHeading(line); name != "" {
			return r.readHeading(name, start, end-len(answer), end)
		}
		r.ownReverts = r.ownReverts || strings.HasPrefix(line, "* Revert ")
	case first == '/':
		if start == pos && r.readCommand(line) {
			// A command is no part of the answer that it happens to follow.
			r.closeNote()
			answerStart, answerEnd := r.answerStart, r.answerEnd
			end = r.readInline(start, end)
			r.answerStart, r.answerEnd = answerStart, answerEnd
			return end
		}
	case isLetter(first) || first == '`':
		if len(line) < 24 && waivesNote(line) {
			r.headedNote.add("none")
		} else if answer, labelled := r.readLabel(line, start); labelled {
			r.extendAnswer(start, end)
			start = end - len(answer)
		}
	}
	if r.namesCommits {
		r.readCommitRefs(start, end)
	}
	return r.readInline(start, end)
}

func (r *reader) readHeading(name string, start, answer, end int) int {
	r.closeSection()
	if seen := classesIn(name); seen&markClass != 0 && seen&blockClass == 0 {
		r.readInline(start, answer) // words in a heading still count, as in "## Fixes #12"
	}
	r.heading, r.answerStart, r.answerEnd = name, 0, 0
	if r.isNoteHeading(name) {
		if r.text[start] == '#' {
			r.openNote(noteSection)
		} else {
			r.openNote(noteParagraph)
		}
	}
	return r.readInline(answer, end)
}

// show records that text[start:end] is visible, unlike a comment.
func (r *reader) show(start, end int) {
	start += span(r.text[start:end], isBlank)
	if start == end {
		return
	}
	r.extendAnswer(start, end)
	if r.noteOpen != noteClosed {
		r.extendNote(start, end)
	}
}

func (r *reader) extendAnswer(start, end int) {
	if r.answerEnd == 0 {
		r.answerStart = start
	}
	r.answerEnd = end
}

func (r *reader) closeSection() {
	r.closeNote()
	if r.heading != "" && r.footerAt != appendedFooter {
		answer := strings.TrimSpace(r.text[r.answerStart:r.answerEnd])
		r.sections = append(r.sections, schemas.Pair{Key: r.heading, Value: answer})
	}
}

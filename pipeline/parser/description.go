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
	prose, _ := cutFooter(text)
	r.read(text, len(prose))
}

func (r *reader) readAppended(text string) { r.read(text, 0) }

func (r *reader) read(text string, footerAt int) {
	if text == "" {
		return
	}
	r.cursor = cursor{text: text, footerAt: footerAt, afterBlank: true}
	r.namesCommits = strings.Contains(text, "evert") || strings.Contains(text, "erry")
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
	case strings.HasPrefix(line, "```") || first == '<':
	case r.inCode || first == '>':
		r.show(start, end)
		return end
	case strings.HasPrefix(line, "~~~") && !strings.Contains(line[run(line, '~'):], "~"):
		return r.readInline(r.readFence(start, end), -1)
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
			r.closeNote()
		}
	case isLetter(first):
		if answer, labelled := r.readLabel(line, start >= r.footerAt); labelled {
			r.extendAnswer(start, end)
			start = end - len(answer)
		}
	}
	if r.namesCommits {
		r.readCommitRef(r.text[start:end])
	}
	return r.readInline(start, end)
}

func (r *reader) readHeading(name string, start, answer, end int) int {
	r.closeSection()
	if r.text[start] == '#' || strings.ContainsAny(name, "#@:") {
		// Words in a heading still count, as in "## Fixes #12".
		whole := r.text
		r.text = whole[:answer]
		if !strings.Contains(r.text[start:], "<") && !strings.Contains(r.text[start:], "`") {
			r.readInline(start, answer)
		}
		r.text = whole
	}
	r.heading, r.answerStart, r.answerEnd = name, 0, 0
	if r.isNoteHeading(name) {
		r.openNote(noteSection)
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
	if r.heading != "" {
		answer := strings.TrimSpace(r.text[r.answerStart:r.answerEnd])
		r.sections = append(r.sections, schemas.Pair{Key: r.heading, Value: answer})
	}
}

// cutHeading reads "## Name", or a bold "**Name**:" with the answer after it.
// The name is empty for any other line.
func cutHeading(line string) (name, answer string) {
	if level := run(line, '#'); level > 0 {
		if level > 6 || !isBlank(at(line, level)) || isConflictList(line) || isDigit(at(line, level+1)) && level == 1 {
			return "", ""
		}
		name = line[level:]
		if comment := strings.Index(name, "<!--"); comment >= 0 {
			name, answer = name[:comment], name[comment:]
		}
		return headingName(strings.TrimRight(name, "# ")), answer
	}
	if !strings.HasPrefix(line, "**") && !strings.HasPrefix(line, "__") {
		return "", ""
	}
	name, answer, closed := strings.Cut(line[2:], line[:2])
	if !closed {
		return "", ""
	}
	marked := strings.HasSuffix(name, ":") || strings.HasSuffix(name, "?")
	answer = skipBlanks(answer)
	for range 2 { // the colon stands before or after a hint in italics
		if strings.HasPrefix(answer, "*(") {
			if _, rest, found := strings.Cut(answer, ")*"); found {
				answer, marked = skipBlanks(rest), true
			}
		}
		if at(answer, 0) == ':' {
			answer, marked = skipBlanks(answer[1:]), true
		}
	}
	if !marked && answer != "" && at(answer, 0) != '`' && at(answer, 0) != '<' {
		return "", ""
	}
	return headingName(name), answer
}

// headingName drops the emphasis and colon around a heading.
func headingName(heading string) string {
	isMarkup := func(c byte) bool { return isBlank(c) || c == '*' || c == '_' || c == ':' }
	if at(skipBlanks(heading), 0) != ':' { // which would open an emoji's name
		heading = heading[span(heading, isMarkup):]
	}
	return skipBlanks(heading[:len(heading)-spanBack(heading, isMarkup)])
}

func isRule(line string) bool {
	n := run(line, line[0])
	return n >= 3 && line[0] != '#' && skipBlanks(line[n:]) == ""
}

func isListItem(line string) bool {
	switch c := line[0]; {
	case c == '-' || c == '*' || c == '+':
		return at(line, 1) == ' '
	case isDigit(c):
		n := span(line, isDigit)
		return (at(line, n) == '.' || at(line, n) == ')') && at(line, n+1) == ' '
	}
	return false
}

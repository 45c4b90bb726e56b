package parser

import "strings"

// closers end the spans that may cover several lines.
var closers = [...]string{"-->", "</details>", "</blockquote>", "</code>", "</pre>", "```", "~~~"}

const (
	closeComment = iota
	closeDetails
	closeQuote
	closeCode
	closePre
	closeBackticks
	closeTildes
)

// find returns the index of a closer at or after from, or -1. It remembers a
// failure, so that many openers with no closer cost one search.
func (r *reader) find(closer, from int) int {
	if r.missing&(1<<closer) == 0 {
		if n := strings.Index(r.text[from:], closers[closer]); n >= 0 {
			return from + n
		}
		r.missing |= 1 << closer
	}
	return -1
}

// skipHidden returns the end of the HTML at i if it holds none of the author's
// own words, and otherwise i.
func (r *reader) skipHidden(i int) int {
	var closer int
	switch rest := r.text[i:]; {
	case strings.HasPrefix(rest, "<!--"):
		closer = closeComment
	case strings.HasPrefix(rest, "<details") && r.foldsUpstreamNotes(rest):
		closer = closeDetails
	case strings.HasPrefix(rest, "<blockquote"):
		closer = closeQuote
	case strings.HasPrefix(rest, "<code>"):
		closer = closeCode
	case strings.HasPrefix(rest, "<pre>"):
		closer = closePre
	default:
		return i
	}
	end := r.find(closer, i+2)
	if end < 0 {
		return i
	}
	after := end + len(closers[closer])
	if closer != closeComment {
		r.extendAnswer(i, after)
	}
	return after
}

// foldsUpstreamNotes reports the <details> in which an update bot quotes a
// dependency's history. A note heading above it is not this change's either.
func (r *reader) foldsUpstreamNotes(details string) bool {
	if r.noteOpen != noteClosed && r.noteEnd == 0 {
		r.noteOpen = noteClosed
		r.upstream = true
	}
	_, summary, _ := strings.Cut(details[:min(len(details), 64)], "<summary>")
	return r.upstream || hasPrefixFold(summary, "release notes") || hasPrefixFold(summary, "changelog") ||
		hasPrefixFold(summary, "commits") || hasPrefixFold(summary, "dependabot")
}

// skipCodeSpan returns the end of the code span at i, or i if a fence opens there.
func (r *reader) skipCodeSpan(i, end int) int {
	line := r.text[i:end]
	ticks := run(line, '`')
	if ticks >= 3 {
		if _, isNote := cutNoteTag(line[ticks:]); isNote || r.noteOpen != noteClosed && r.noteEnd == 0 {
			return i
		}
	}
	code, _, closed := strings.Cut(line[ticks:], line[:min(ticks, 3)])
	switch {
	case !closed && ticks >= 3 && (startsLine(r.text, i) || r.find(closeBackticks, i+ticks) >= 0):
		return i
	case !closed:
		return i + ticks
	case at(code, 0) == '@' && !strings.Contains(code, " ") && (r.change.Dialect == dialectHomu || r.change.Dialect == dialectBorsNG):
		r.readMention(i + ticks) // they wrap mentions so that the commit notifies nobody
	}
	after := ticks + len(code)
	return i + after + run(line[after:], '`')
}

func startsLine(text string, i int) bool {
	before := at(text, i-1-spanBack(text[:i], isBlank))
	return before == '\n' || before == 0
}

// readFence reads the fenced block that opens at i and returns its end.
func (r *reader) readFence(i, end int) int {
	text := r.text
	width := run(text[i:end], text[i])
	info := text[i+width : end]
	value, isNote := cutNoteTag(info)
	untagged := !isNote && r.noteOpen != noteClosed && r.noteEnd == 0
	if untagged && span(info, isLogin) == len(strings.TrimSpace(info)) && !saysNone(info) {
		value = "" // a language, such as "text"
	}
	from := end - len(value)
	contentEnd, after := r.closeFence(text[i], width, from, isNote || untagged)
	switch {
	case isNote:
		r.closeNote()
		r.fencedNote.addTagged(info[:len(info)-len(value)], text[from:contentEnd])
		r.extendAnswer(i, after)
	case untagged:
		r.noteOpen = noteClosed
		r.headedNote.add(text[from:contentEnd])
		r.extendAnswer(i, after)
	default:
		r.show(i, after)
	}
	return after
}

// closeFence finds where a block's content ends and where its closing fence does.
func (r *reader) closeFence(mark byte, width, from int, isNote bool) (contentEnd, after int) {
	text, closer := r.text, closeBackticks
	if mark == '~' {
		closer = closeTildes
	}
	for pos := from; ; {
		i := r.find(closer, pos)
		if i < 0 {
			break
		}
		pos = i + run(text[i:], mark)
		if _, opensNote := cutNoteTag(text[pos:]); opensNote && pos-i >= width {
			return i, i // the author never closed this block
		}
		next := at(skipBlanks(text[pos:]), 0)
		if isNote || pos-i >= width && (next == '\n' || next == 0 || startsLine(text, i)) {
			return i, pos
		}
	}
	if !isNote {
		return len(text), len(text)
	}
	// An unclosed note ends with its paragraph.
	first := len(text) - len(strings.TrimLeft(text[from:], " \t\n"))
	if n := strings.Index(text[first:], "\n\n"); n >= 0 {
		return first + n, first + n
	}
	return len(text), len(text)
}

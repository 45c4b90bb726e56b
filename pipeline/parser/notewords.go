package parser

import (
	"slices"
	"strings"
	"unicode"
)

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

var noteHeadings = newVocabulary(
	"release note", "release notes", "release-note", "release-notes", "releasenote", "relnote", "relnotes",
	"changelog", "change log", "changelog entry", "does this pr introduce a user-facing change?",
)

func (r *reader) isNoteHeading(name string) bool {
	if slices.ContainsFunc(r.noteHeadings, func(own string) bool { return strings.EqualFold(name, own) }) {
		return true
	}
	if strings.HasSuffix(name, ")") { // "Release note (bug fix)"
		name, _, _ = strings.Cut(name, " (")
	}
	return noteHeadings.find(name) != ""
}

// saysNone reports the ways of writing that no note is needed. "None" may go on
// to give a reason, so long as that is set apart: "None (tests only)".
func saysNone(text string) bool {
	text = strings.TrimLeftFunc(text, isDecoration)
	for _, none := range nones {
		if !hasPrefixFold(text, none) {
			continue
		}
		rest := text[len(none):]
		reason := strings.TrimLeftFunc(rest, isDecoration)
		gap := rest[:len(rest)-len(reason)]
		if reason == "" || (none == "none" || none == "n/a") && (strings.ContainsAny(gap, "(,;\n") || strings.Contains(gap, ". ") || strings.Contains(gap, " - ")) {
			return true
		}
	}
	return false
}

var nones = []string{
	"none", "no", "n/a", "na", "release-note-none", "release note none", "not needed", "none needed", "not required", "none required",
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
	for strings.IndexByte(text, '<') >= 0 {
		before, comment, _ := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(comment, "-->")
		if !closed {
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

// isOnlyLinks reports the "Changelog: <address>" with which an update points to
// its dependency's notes.
func isOnlyLinks(text string) bool {
	links := 0
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "://") {
			links++
		} else if len(word) > 1 {
			return false
		}
	}
	return links > 0
}

// waivesNote reports a line such as "release-note-none" or "changelog skip".
func waivesNote(line string) bool {
	line = strings.TrimPrefix(line, "`")
	for _, name := range [...]string{"release-note", "changelog"} {
		if hasPrefixFold(line, name) {
			return saysNone(line[len(name):])
		}
	}
	return false
}

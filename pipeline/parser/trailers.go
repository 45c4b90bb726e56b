package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	maxLabelBytes = 64
	pickedFrom    = "(cherry picked from commit " // as `git cherry-pick -x` writes it
)

// cutTrailer reads git's "Key: value". The key is empty for any other line.
func cutTrailer(line string) (key, value string) {
	n := span(line, isLogin)
	if n == 0 || !isLetter(line[0]) || at(line, n) != ':' || !isBlank(at(line, n+1)) {
		return "", ""
	}
	return line[:n], strings.TrimSpace(line[n+1:])
}

// trailerKey gives a key the one spelling "Signed-off-by", since git ignores its case.
func trailerKey(key string) string {
	if isUpper(key[0]) && classesIn(key[1:])&upperClass == 0 {
		return key
	}
	spelt := []byte(key)
	for i, c := range spelt {
		spelt[i] = toLower(c)
	}
	spelt[0] &^= upperClass
	return string(spelt)
}

// isSignature reports a trailer that names a person, which is one wherever it stands.
func isSignature(line string) bool {
	key, _ := cutTrailer(line)
	return hasSuffixFold(key, "-by")
}

// cutFooter splits off the trailers that close a text. Each paragraph of them
// needs a key such as "Signed-off-by", or "Note: ..." would pass for a trailer.
func cutFooter(text string) (prose, footer string) {
	split, certain := len(text), false
lines:
	for end := len(text); end > 0; {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		line := text[start:end]
		switch key, _ := cutTrailer(line); {
		case key != "":
			certain = certain || strings.Contains(key, "-") && (isUpper(key[0]) || strings.HasSuffix(key, "-id") || isSignature(line))
		case strings.HasPrefix(line, pickedFrom):
			certain = true
		case (line == "" || line == "---------") && split == end+1: // GitHub's rule above co-authors
			split, certain = start, false
		default:
			break lines
		}
		if certain {
			split = start
		}
		end = start - 1
	}
	return strings.TrimRight(text[:split], "\n"), strings.TrimLeft(text[split:], "\n")
}

// lastValue returns the rest of the last line of text that starts with label.
func lastValue(text, label string) string {
	_, from := cutAtLastLine(text, label)
	if from == "" {
		return ""
	}
	return strings.TrimSpace(from[len(label):lineEnd(from, 0)])
}

// readLabel reads a line that starts "Label:", as trailers and some notes do.
// If it reports true, only answer is left to read as prose.
func (r *reader) readLabel(line string, pos int) (answer string, labelled bool) {
	colon := strings.IndexByte(line[:min(len(line), maxLabelBytes)], ':')
	if colon < 0 {
		return "", false
	}
	label, answer := line[:colon], skipBlanks(line[colon+1:])
	key, value := cutTrailer(line)
	isTrailer := key != "" && value != "" && (hasSuffixFold(key, "-by") || hasSuffixFold(key, "-bug") || r.inFooter(pos))
	if isTrailer {
		r.closeNote()
		r.trailers = append(r.trailers, schemas.Pair{Key: trailerKey(key), Value: value})
	}
	switch {
	case label == "BREAKING CHANGE" || label == "BREAKING-CHANGE":
		r.change.Breaking = true
	case equalFold(label, "changelog") && isChangeCategory(answer):
		r.headedNote.isTitle = true // GitLab's trailer, which puts the title in the changelog
		return "", true
	case r.isNoteHeading(label):
		r.openNote(noteParagraph)
		return answer, true
	case label == "Related work items":
		r.readWorkItems(answer)
		return "", true
	case isTrailer:
		return "", r.readTrailer(r.trailers[len(r.trailers)-1])
	}
	return "", false
}

func isChangeCategory(word string) bool {
	switch strings.TrimSpace(word) {
	case "added", "fixed", "changed", "deprecated", "removed", "security", "performance", "other":
		return true
	}
	return false
}

// readTrailer acts on a trailer, and reports whether that used up its value.
func (r *reader) readTrailer(trailer schemas.Pair) bool {
	switch trailer.Key {
	case "Co-authored-by", "Co-developed-by":
		r.addCoAuthor(parsePerson(trailer.Value))
	case "Reviewed-by", "Approved-by", "Acked-by":
		r.addReviewer(parsePerson(trailer.Value))
	case "Closes-bug", "Fixes-bug":
		r.readLaunchpadBugs(schemas.Closes, trailer.Value)
	case "Partial-bug", "Related-bug":
		r.readLaunchpadBugs(schemas.Relates, trailer.Value)
	case "Story", "Task": // OpenStack's StoryBoard, whose numbers are no issues
	case "Reviewed-on", "Pr-url", "Github-pull-request": // the change itself
	default:
		return strings.HasSuffix(trailer.Key, "-by")
	}
	return true
}

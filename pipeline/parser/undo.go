package parser

import (
	"regexp"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// undoVerb returns the verb that opens the title of a revert or re-land, and how
// many reverts it stands for.
func undoVerb(title string) (verb string, reverts int) {
	switch {
	case startsWithWord(title, "revert"), startsWithWord(title, "reverts"), startsWithWord(title, "reverting"):
		return title[:span(title, isLetter)], 1
	case strings.HasPrefix(title, `Back out "`):
		return "Back out", 1
	case strings.HasPrefix(title, `Reapply "`): // git's name for the revert of a revert
		return "Reapply", 2
	}
	for _, word := range [...]string{"reland", "re-land", "unrevert", "un-revert"} {
		if startsWithWord(title, word) {
			return title[:len(word)], 0
		}
	}
	return "", 0
}

// cutRevert reads `Revert "Title"`. depth counts the reverts inside one
// another, and quoted is the title of the change that the outermost undoes.
func cutRevert(title string) (quoted string, depth int) {
	for rest := title; ; {
		verb, reverts := undoVerb(rest)
		if reverts == 0 {
			return quoted, depth
		}
		outermost := len(rest) == len(title)
		rest, depth = rest[len(verb):], depth+reverts
		if revision, after := numberAfter(rest, " D"); revision > 0 { // Meta's "Revert D12: Title"
			rest = after
		}
		labelled := at(rest, 0) == ':'
		if rest = strings.TrimLeft(rest, ": "); at(rest, 0) != '"' {
			if outermost && labelled && !strings.Contains(rest, "#") {
				quoted = rest
			}
			if outermost && startsWithWord(rest, "revert") {
				continue
			}
			return quoted, depth
		}
		if rest = rest[1:]; outermost {
			quoted = rest
			if end := strings.LastIndexByte(rest, '"'); end >= 0 && strings.Count(rest, `"`)%2 == 1 {
				quoted = rest[:end]
			}
			if verb == "Reapply" {
				quoted = `Revert "` + quoted + `"`
			}
		}
	}
}

const somePart = `(parts?|portions?|some|most|half) of\b`

var (
	partInText  = regexp.MustCompile(`(?i)\b(partial(ly)?|partly) revert|\brevert\w* (a |only )?` + somePart)
	partInTitle = regexp.MustCompile(`(?i)^[^"]*\b((partial|partially|partly)\b|` + somePart + `)`)
	undoingWord = regexp.MustCompile(`(?i)\b(revert|unrevert|re-?land|reappl|roll(ing|s)? ?back|back out|undo|cherry.?pick|backport)`)
	// undoneNumber reads what follows the verb in "Revert the changes from #12".
	undoneNumber = regexp.MustCompile(`(?i)^(?:back |the |changes (?:in|from|of) |pr |merge |pull request |")*#?(\d+)(?:\W*$|\W\W)`)
	undoneTitle  = regexp.MustCompile(`^"?(.*?)(?: \(#\d+\))?"?$`)
	// branchPrefix is the "[release-1.2]" before a backport's title.
	branchPrefix = regexp.MustCompile(`(?i)^\[(?:release|backport|stable|v?\d+\.\d)[^\]]*\](?: *: )? *`)
)

// SaysUndoing tells the title of a change that only undoes from that of one which reverts something along the way.
func SaysUndoing(title string) bool { return undoingWord.MatchString(title) }

// ReadUndoing sets IsPartial and TitleRef from the change's other
// fields and its whole text. Parse has done so for the changes that it returns.
func ReadUndoing(c *schemas.Change, whole string) {
	if !c.IsRevert && !c.IsReland {
		if at(c.Title, 0) == '[' {
			if prefix := branchPrefix.FindString(c.Title); prefix != "" {
				c.TitleRef = &schemas.Ref{Relation: schemas.CherryPicks, Title: c.Title[len(prefix):]}
			}
		}
		return
	}
	c.IsPartial = c.IsRevert && (partInTitle.MatchString(c.Title) || partInText.MatchString(whole))
	object, found := cutUndoVerbs(withoutEmoji(c.Title))
	if !found {
		return
	}
	c.TitleRef = &schemas.Ref{Relation: schemas.Reverts}
	if c.IsReland {
		c.TitleRef.Relation = schemas.Relands
	}
	if match := undoneTitle.FindStringSubmatch(object); match != nil {
		c.TitleRef.Title = match[1]
	}
	if match := undoneNumber.FindStringSubmatch(object); match != nil {
		c.TitleRef.Number, _ = cutNumber(match[1])
	}
}

// cutUndoVerbs returns what follows "Reland of revert(scope): " and the like.
func cutUndoVerbs(title string) (object string, found bool) {
	for object = title; ; found = true {
		verb, _ := undoVerb(object)
		rest := object[len(verb):]
		if at(rest, 0) == '(' {
			_, rest, _ = strings.Cut(rest, ")")
		}
		if verb == "" || at(rest, 0) != ':' && at(rest, 0) != ' ' {
			return object, found
		}
		if object = strings.TrimLeft(rest, ": "); hasPrefixFold(object, "of ") {
			object = object[len("of "):]
		}
	}
}

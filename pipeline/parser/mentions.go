package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// readMention reads the "@login" or "@org/team" at i and returns its end.
func (r *reader) readMention(i int) int {
	text := r.text
	if before := at(text, i-1); isWord(before) || strings.IndexByte("/\\$@=+%", before) >= 0 || !isAlnum(at(text, i+1)) {
		return i + 1
	}
	end := i + 1 + span(text[i+1:], isLogin)
	name, onGitLab := strings.TrimRight(text[i+1:end], "_"), r.change.Forge == schemas.ForgeGitLab
	switch next := at(text, end); {
	case len(name) > maxLoginBytes || span(name, isDigit) == len(name) || r.change.Forge == schemas.ForgeGerrit:
	case !onGitLab && strings.IndexByte(name, '_') >= 0 || next == '(': // a variable or annotation
	case next == '/' && isAlnum(at(text, end+1)):
		// Only the repository's own teams can be mentioned. Others are package names.
		if end += 1 + span(text[end+1:], isLogin); r.isOwner(name) || !strings.Contains(r.repo, "/") {
			r.teams = append(r.teams, strings.ToLower(text[i+1:end]))
		}
	case next == '.' && isAlnum(at(text, end+1)):
		// A domain, except on forges whose logins have dots.
		if end += span(text[end:], isName); onGitLab {
			r.mentions = append(r.mentions, strings.ToLower(strings.TrimRight(text[i+1:end], ".")))
		}
	default:
		r.mentions = append(r.mentions, strings.ToLower(name))
	}
	return end
}

const maxLoginBytes = 39

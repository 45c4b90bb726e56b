package sample

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// describe writes the description of an ordinary pull request, and notes in the
// change what it says.
func (h *history) describe(c *change) {
	var parts []string
	templated := h.chance(55)
	section := func(heading, answer string) {
		switch {
		case templated:
			parts = append(parts, "**"+heading+"**:\n"+answer)
		case answer != "":
			parts = append(parts, answer)
		}
	}
	if templated && h.chance(8) {
		parts = append(parts, "<!-- Thanks for the patch! Write `fixes #1` to close an issue, and /assign @someone to get a review. -->")
	}
	section("What this PR does / why we need it", h.description())
	section("Which issue(s) this PR fixes", h.references(c))
	var remarks string
	if h.chance(30) {
		remarks = h.paragraph()
	}
	section("Special notes for your reviewer", remarks)
	if templated || h.chance(30) {
		parts = append(parts, "**Release note**:\n```release-note\n"+h.releaseNote(c)+"\n```")
	}
	if commands := h.commands(c); commands != "" {
		parts = append(parts, commands)
	}
	c.body = strings.Join(parts, "\n\n")
	if h.chance(70) { // typed in a browser
		c.body = strings.ReplaceAll(c.body, "\n", "\r\n")
	}
}

func (h *history) references(c *change) string {
	var lines []string
	for percent := 35; h.chance(percent); percent = 12 {
		issue := h.nextNumber()
		c.closes = append(c.closes, issue)
		keyword := favored(h.dice, []string{"Fixes", "fixes", "Closes", "Resolves"})
		if h.chance(15) {
			lines = append(lines, fmt.Sprintf("%s https://github.com/%s/issues/%d", keyword, h.Name, issue))
		} else {
			lines = append(lines, fmt.Sprintf("%s #%d", keyword, issue))
		}
	}
	if h.chance(20) {
		lines = append(lines, fmt.Sprintf("%s #%d", anyOf(h.dice, []string{"xref", "Ref", "Part of", "Depends on"}), h.nextNumber()))
	}
	if h.chance(4) {
		lines = append(lines, fmt.Sprintf("xref example/proposals#%d", h.between(1, 900)))
	}
	return strings.Join(lines, "\n")
}

func (h *history) releaseNote(c *change) string {
	switch roll := h.IntN(100); {
	case roll < 53:
		c.noteState = schemas.NoteNone
		return favored(h.dice, []string{"NONE", "NONE", "None", "none", "N/A"})
	case roll < 61:
		c.noteState = schemas.NoteEmpty
		return ""
	case roll < 63:
		c.noteState, c.actionRequired = schemas.NoteText, true
		return "ACTION REQUIRED: " + h.paragraph()
	default:
		c.noteState = schemas.NoteText
		return capital(h.clause()) + "."
	}
}

func (h *history) commands(c *change) string {
	var lines []string
	if h.chance(45) {
		lines = append(lines, "/sig "+c.sig)
	}
	if h.chance(35) {
		lines = append(lines, "/kind "+c.kind)
	}
	if h.chance(12) {
		lines = append(lines, "/area "+c.area)
	}
	if h.chance(25) {
		lines = append(lines, "/assign @"+c.reviewer.login)
	}
	if h.chance(20) {
		lines = append(lines, "/cc @"+favored(h.dice, h.people).login)
	}
	if h.chance(8) {
		lines = append(lines, "cc @example/sig-"+c.sig+"-reviews")
	}
	return strings.Join(lines, "\n")
}

// message returns the message of the commit that lands the change.
func (c *change) message() string {
	subject := fmt.Sprintf("Merge pull request #%d from %s/%s\n\n", c.number, c.author.login, c.topic)
	switch c.dialect {
	case submitQueue:
		return subject + c.banner() + "\n\n" + c.title + "\n\n" + c.body + "\n"
	case plainMerge:
		return subject + c.title + "\n"
	case schemas.DialectSquash:
		return fmt.Sprintf("%s (#%d)\n\n%s\n", c.title, c.number, c.summary)
	default:
		return c.title + "\n\n" + c.summary + "\n"
	}
}

func (c *change) banner() string {
	banner := "Automatic merge from submit-queue"
	if len(c.batch) > 0 {
		members := make([]string, len(c.batch))
		for i, number := range c.batch {
			members[i] = strconv.Itoa(int(number))
		}
		banner += " (batch tested with PRs " + strings.Join(members, ", ") + ")"
	}
	if c.linkedBanner {
		banner += `. If you want to cherry-pick this change to another branch, please follow the instructions <a href="https://example.com/devel/cherry-picks.md">here</a>.`
	}
	return banner
}

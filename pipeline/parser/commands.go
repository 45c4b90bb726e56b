package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

type commandKind uint8

const (
	notCommand commandKind = iota
	plainCommand
	labelCommand // "/sig node" asks for the label "sig/node"
)

// kindOfCommand knows Prow's commands by name, because a pasted path or a typo
// looks just the same.
func kindOfCommand(name string) commandKind {
	switch name {
	case "area", "committee", "kind", "language", "priority", "sig", "triage", "wg":
		return labelCommand
	case "approve", "assign", "auto-cc", "cc", "cherry-pick", "cherrypick", "close", "good-first-issue", "help",
		"hold", "label", "lgtm", "lifecycle", "lint", "milestone", "ok-to-test", "override", "release-note",
		"release-note-action-required", "release-note-edit", "release-note-none", "reopen", "retest",
		"retest-required", "retitle", "skip", "stage", "status", "test", "unassign", "uncc", "unhold":
		return plainCommand
	}
	return notCommand
}

// request asks for a label or assignee, or takes one back.
type request struct {
	name   string
	remove bool
}

// readCommand reads a line that starts with "/" and reports whether it is a command.
func (r *reader) readCommand(line string) bool {
	end := 1 + span(line[1:], isLogin)
	if end < len(line) && !isBlank(line[end]) && line[end] != '@' {
		return false
	}
	command := strings.ToLower(line[1:end])
	name, remove := strings.CutPrefix(command, "remove-")
	kind := kindOfCommand(name)
	if kind == notCommand {
		return false
	}
	args, _, _ := strings.Cut(line[end:], "<!--")
	args = strings.TrimSpace(args)
	r.commands = append(r.commands, schemas.Pair{Key: command, Value: args})

	switch {
	case kind == labelCommand:
		for word := range strings.FieldsSeq(args) {
			if word = strings.TrimRight(word, ",."); !isLabelName(word) {
				break
			}
			r.labels = append(r.labels, request{name + "/" + strings.ToLower(word), remove})
		}
	case name == "label" && isLabelName(args):
		r.labels = append(r.labels, request{strings.ToLower(args), remove})
	case name == "assign" || name == "unassign":
		r.readAssignees(args, name == "unassign")
	}
	return true
}

func isLabelName(word string) bool {
	return isAlnum(at(word, 0)) && span(word, func(c byte) bool { return isName(c) || c == '/' }) == len(word)
}

// readAssignees follows Prow: no login means the writer, and anything but
// logins voids the line.
func (r *reader) readAssignees(args string, remove bool) {
	if args == "" && r.change.Author != "" {
		r.assignees = append(r.assignees, request{r.change.Author, remove})
	}
	before := len(r.assignees)
	for word := range strings.FieldsSeq(args) {
		login := strings.TrimPrefix(word, "@")
		if login == "" || span(login, isLogin) < len(login) {
			r.assignees = r.assignees[:before]
			return
		}
		r.assignees = append(r.assignees, request{strings.ToLower(login), remove})
	}
}

// granted adds to block the names whose last request did not take them back,
// and returns those, or nil.
func granted(block *[]string, requests []request) []string {
	var removed map[string]bool
	for _, req := range requests {
		if req.remove && removed == nil {
			removed = map[string]bool{}
		}
		if removed != nil {
			removed[req.name] = req.remove
		}
	}
	start := len(*block)
	for _, req := range requests {
		if !removed[req.name] {
			*block = append(*block, req.name)
		}
	}
	if len(*block) == start {
		return nil
	}
	return slices.Clip(unique((*block)[start:]))
}

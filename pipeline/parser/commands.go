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

// requests are the labels or assignees that commands ask for. The last command
// that names one decides.
type requests struct {
	names   []string
	removed map[string]bool
}

func (q *requests) reset() {
	if len(q.names) > 0 {
		*q = requests{names: q.names[:0]}
	}
}

func (q *requests) add(name string, remove bool) {
	if remove && q.removed == nil {
		q.removed = map[string]bool{}
	}
	if q.removed != nil {
		q.removed[name] = remove
	}
	q.names = append(q.names, name)
}

func (q *requests) granted() []string {
	return unique(slices.DeleteFunc(q.names, func(name string) bool { return q.removed[name] }))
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
			r.labels.add(name+"/"+strings.ToLower(word), remove)
		}
	case name == "label" && isLabelName(args):
		r.labels.add(strings.ToLower(args), remove)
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
	if args == "" && r.change.Author != "" && len(r.change.Author) <= maxLoginBytes {
		r.assignees.add(r.change.Author, remove)
	}
	if span(args, func(c byte) bool { return isLogin(c) || isBlank(c) || c == '@' }) < len(args) {
		return
	}
	for login := range strings.FieldsFuncSeq(args, func(c rune) bool { return c <= ' ' || c == '@' }) {
		r.assignees.add(strings.ToLower(login), remove)
	}
}

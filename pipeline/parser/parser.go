// Package parser reads what merge messages and pull requests say. It does no
// I/O, and no input makes it fail.
//
// A dialect finds a change's number, title, people and description in a commit
// message. One reader then takes notes, references, commands and the rest from
// every description alike, in a single pass.
package parser

import (
	"strings"
	"sync"

	"github.com/mergehouse/mergehouse/schemas"
)

// Version rises whenever the same event would give different changes.
const Version uint16 = 2

// Parser turns events into changes. It is safe for concurrent use.
type Parser struct {
	rules
	readers sync.Pool
}

// New returns a parser. The zero Config suits most projects.
func New(config Config) (*Parser, error) {
	compiled, err := config.compile()
	if err != nil {
		return nil, err
	}
	p := &Parser{rules: compiled}
	p.readers.New = func() any { return &reader{rules: &p.rules, message: message{scratch: &scratch{}}} }
	return p, nil
}

// Parse returns the changes that a commit, pull request or dump message
// describes, and nil for any other event. It leaves the event as it is. The
// strings in the result share memory with the event's text.
func (p *Parser) Parse(event *schemas.Event) []schemas.Change {
	r := p.readers.Get().(*reader)
	m := &r.message
	*m = message{repo: event.Repo, whole: event.RawText(), scratch: m.scratch}
	switch {
	case event.Kind == schemas.KindCommit && event.Commit != nil:
		m.readCommit(event.Commit)
	case event.Kind == schemas.KindPull && event.Pull != nil:
		m.readPull(event.Pull)
	case event.Kind == schemas.KindText:
		m.readDump(event.Text)
	}
	changes := m.changes
	for i := range changes {
		r.complete(&changes[i])
	}
	p.readers.Put(r)
	return changes
}

// cleanText gives text LF line ends and drops the space around it.
func cleanText(text string) string {
	return UnifyLineEnds(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
}

// UnifyLineEnds turns CRLF and CR into LF, as Parse does. What Parse returns for
// such text is, wherever it can be, a part of that very text.
func UnifyLineEnds(text string) string {
	cr := strings.IndexByte(text, '\r')
	if cr < 0 {
		return text
	}
	var clean strings.Builder
	clean.Grow(len(text))
	for ; cr >= 0; cr = strings.IndexByte(text, '\r') {
		clean.WriteString(text[:cr])
		for text = text[cr+1:]; strings.HasPrefix(text, "\n\r"); text = text[2:] { // blank lines need no search
			clean.WriteByte('\n')
		}
		if at(text, 0) != '\n' {
			clean.WriteByte('\n')
		}
	}
	clean.WriteString(text)
	return clean.String()
}

package schemas

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// MaxEventBytes is the largest event, in its JSON form, that is accepted.
	MaxEventBytes = 8 << 20
	// MaxDeadLetterBytes is how much of a refused input is kept.
	MaxDeadLetterBytes = MaxEventBytes / 2
)

// Refuse returns the event that records refused input. It copies the payload.
func Refuse(source, repo, origin string, payload []byte, reason error) Event {
	return Event{Format: EventFormat, Kind: KindDeadLetter, Source: source, Repo: repo, DeadLetter: &DeadLetter{
		Origin:  origin,
		Reason:  reason.Error(),
		Payload: append([]byte(nil), payload[:min(len(payload), MaxDeadLetterBytes)]...),
		Size:    int64(len(payload)),
	}}
}

// Normalize checks an event that came from outside, and gives its repository
// name and commit ids their one spelling.
func (e *Event) Normalize() error { return e.normalize(RepoName) }

func (e *Event) normalize(repoName func(string) (string, error)) error {
	switch {
	case e.Format == 0:
		return errors.New(`"v" is missing`)
	case e.Format != EventFormat:
		return fmt.Errorf("event format %d is not supported: this mergehouse reads format %d", e.Format, EventFormat)
	case e.Kind == KindDeadLetter:
		return require(e.DeadLetter != nil, `"dead_letter"`)
	case e.Source == "":
		return require(false, `"source"`)
	case e.Repo == "":
		return require(false, `"repo"`)
	}
	var err error
	if e.Repo, err = repoName(e.Repo); err != nil {
		return err
	}
	switch e.Kind {
	case KindCommit:
		return e.Commit.normalize()
	case KindPull:
		return e.Pull.normalize()
	case KindText:
		return require(strings.TrimSpace(e.Text) != "", `"text"`)
	case KindTag:
		if e.Tag == nil || e.Tag.Name == "" {
			return require(false, `"tag.name"`)
		}
		return normalizeSHA(&e.Tag.SHA, "tag.sha")
	case KindSweep:
		return require(!e.AsOf.IsZero(), `"as_of"`)
	case KindName:
		return require(e.RepoID != 0, `"repo_id"`)
	default:
		return fmt.Errorf("unknown kind %.40q", e.Kind)
	}
}

// CheckClock refuses a sweep from outside that is dated after its arrival, which would void the scans to come.
func (e *Event) CheckClock(arrival time.Time) error {
	if e.Kind == KindSweep && e.AsOf.After(arrival.Add(time.Minute)) {
		return fmt.Errorf(`the sweep's "as_of" is in the future: %s`, e.AsOf.Format(time.RFC3339))
	}
	return nil
}

func (c *Commit) normalize() error {
	if c == nil {
		return require(false, `"commit"`)
	}
	if c.Parents < 0 {
		return errors.New(`"commit.parents" is negative`)
	}
	if c.Merged != nil {
		if err := normalizeSHA(&c.Merged.Head, "commit.merged.head"); err != nil {
			return err
		}
	}
	return normalizeSHA(&c.SHA, "commit.sha")
}

func (p *Pull) normalize() error {
	if p == nil || p.Number == 0 {
		return require(false, `"pull.number"`)
	}
	if p.MergeSHA == "" {
		return nil
	}
	return normalizeSHA(&p.MergeSHA, "pull.merge_sha")
}

func normalizeSHA(sha *string, field string) error {
	if isSHA(*sha) {
		return nil
	}
	if *sha = strings.ToLower(*sha); !isSHA(*sha) {
		return fmt.Errorf("%q is not a full commit id: %.80q", field, *sha)
	}
	return nil
}

// lowerHex is a table because a branch on random digits is mispredicted.
var lowerHex = func() (table [256]int) {
	for _, digit := range "0123456789abcdef" {
		table[digit] = 1
	}
	return table
}()

func isSHA(text string) bool {
	digits := 0
	for i := range len(text) {
		digits += lowerHex[text[i]]
	}
	return digits == len(text) && (digits == 40 || digits == 64)
}

func require(present bool, field string) error {
	if !present {
		return errors.New(field + " is missing")
	}
	return nil
}

package notes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// Notes account for every change of a range. This is also their JSON form.
type Notes struct {
	Repo     string     `json:"repo"`
	From     string     `json:"from"`
	To       string     `json:"to"`
	TaggedAt *time.Time `json:"tagged_at"`
	// Changes counts all in the range, and NoDescription those of them that have only a title.
	Changes       int `json:"changes"`
	NoDescription int `json:"no_description"`
	// Authors wrote the changes that were not reverted. Bots are not counted.
	Authors  int       `json:"authors"`
	Sections []Section `json:"sections"`
	Omitted  []Omitted `json:"omitted"`
}

// Section is one kind of change. Its entries are in order of SIG, then of time.
type Section struct {
	Title   string  `json:"title"`
	Entries []Entry `json:"entries"`
}

// Entry is a change that the notes list.
type Entry struct {
	Mention
	// Note is empty when the title has to do.
	Note   string   `json:"note,omitempty"`
	Author string   `json:"author"`
	SIGs   []string `json:"sigs,omitempty"`
	Scope  string   `json:"scope,omitempty"`
	// At most one of these names the change that the entry is about, if that is another.
	BackportOf *Mention `json:"backport_of,omitempty"`
	RelandOf   *Mention `json:"reland_of,omitempty"`
	RevertOf   *Mention `json:"revert_of,omitempty"`

	authorIsLogin bool
}

// Omitted is a change of the range that has no entry.
type Omitted struct {
	Mention
	Reason Reason `json:"reason"`
}

// Reason says why a change has no entry.
type Reason string

// The reasons.
const (
	Reverted  Reason = "reverted"       // it was reverted within the range, or is that revert
	NoneNoted Reason = "no_note_needed" // its author said so
	Duplicate Reason = "duplicate"      // another entry stands for the same work
	PlainSync Reason = "branch_merge"   // a merge that names no pull request and has no title of its own
)

// Compose writes the notes from what [Range.Read] returns.
func (r *Range) Compose(events []Event, changes map[uint64]*Change) (*Notes, error) {
	// The store's order is arbitrary, and the notes must not be.
	slices.SortFunc(events, func(a, b Event) int {
		x, y := changes[a.ByID], changes[b.ByID]
		return cmp.Or(cmp.Compare(x.PR, y.PR), cmp.Compare(x.SHA, y.SHA), cmp.Compare(x.ID, y.ID), a.compare(b.Commit))
	})
	var inRange []*Change
	var steps []step
	for len(events) > 0 {
		first, count := events[0], 1
		for count < len(events) && events[count].ByID == first.ByID && events[count].SHA == first.SHA {
			count++
		}
		if err := r.checkArrived(first.Commit); err != nil {
			return nil, err
		}
		if by := changes[first.ByID]; r.holds(first.Commit) {
			if len(inRange) == 0 || inRange[len(inRange)-1] != by {
				inRange = append(inRange, by)
			}
			steps = append(steps, stepsOf(events[:count], changes)...)
		}
		events = events[count:]
	}
	for _, s := range steps {
		s.by.SHA = s.commit.SHA // it may also have landed outside the range
	}

	notes := &Notes{Repo: r.Repo, From: r.from.Name, To: r.to.Name, TaggedAt: r.to.TaggedAt, Changes: len(inRange), Omitted: []Omitted{}}
	net := netSteps(steps)
	reasons := notes.list(net)
	standing := map[*Change]bool{}
	for _, s := range net {
		standing[s.work] = s.adds
	}
	repeats := map[*Change]bool{}
	for _, s := range steps {
		repeats[s.by] = repeats[s.by] || s.adds && standing[s.work]
	}
	for _, change := range inRange {
		if change.note() == schemas.NoteUnknown {
			notes.NoDescription++
		}
		reason, stands := reasons[change]
		if !stands {
			reason = Reverted
			if !change.IsRevert && repeats[change] {
				reason = Duplicate
			}
		}
		if reason != "" {
			notes.Omitted = append(notes.Omitted, Omitted{change.mention(r.Repo), reason})
		}
	}
	return notes, nil
}

// list fills in the sections. It returns why each step's change was passed over, or "" if it was listed.
func (n *Notes) list(steps []step) map[*Change]Reason {
	// Where notes are the custom, a bare title is not what its author wanted users to read.
	answered := 0
	for _, s := range steps {
		if state := s.voice().note(); state != schemas.NoteAbsent && state != schemas.NoteUnknown {
			answered++
		}
	}
	notesAreCustom := answered*3 >= len(steps)

	reasons, authors, entries := map[*Change]Reason{}, map[string]bool{}, map[heading][]Entry{}
	spoken := map[[2]*Change]bool{}
	for _, s := range steps {
		credited, voice := s.credited(), s.voice()
		if !credited.IsBot && credited.Author != "" {
			authors[strings.ToLower(credited.Author)] = true
		}
		if reason := s.omission(); reason != "" {
			if _, decided := reasons[s.by]; !decided {
				reasons[s.by] = reason
			}
		} else if !spoken[[2]*Change{s.by, voice}] {
			reasons[s.by], spoken[[2]*Change{s.by, voice}] = "", true
			under := s.heading(notesAreCustom)
			entries[under] = append(entries[under], s.entry(n.Repo))
		}
	}
	n.Authors, n.Sections = len(authors), sections(entries)
	return reasons
}

// credited is whose work the step announces. The removal of work is the revert's own.
func (s step) credited() *Change {
	if s.adds {
		return s.work
	}
	return s.by
}

// voice is the change whose words the entry uses. A backport repeats the original's
// note, while a re-land that has a note may have changed what it brings back.
func (s step) voice() *Change {
	credited := s.credited()
	if s.by.note() == schemas.NoteText && (credited.note() != schemas.NoteText || s.isReland()) {
		return s.by
	}
	return credited
}

func (s step) isReland() bool { return s.adds && s.by != s.work && (s.by.IsRevert || s.by.IsReland) }

func (s step) omission() Reason {
	switch voice := s.voice(); {
	case s.asksToAct() || voice.note() == schemas.NoteText:
		return ""
	// Users were told of what is now gone, whatever its revert says.
	case voice.note() == schemas.NoteNone && (s.adds || s.work.note() != schemas.NoteText):
		return NoneNoted
	case voice.Dialect == schemas.DialectGit && (voice.Title == "" || strings.HasPrefix(voice.Title, "Merge ")):
		return PlainSync
	}
	return ""
}

func (s step) asksToAct() bool {
	credited := s.credited()
	return credited.ActionRequired || credited.Breaking || s.by.ActionRequired || s.by.Breaking
}

func (s step) entry(repo string) Entry {
	credited, voice := s.credited(), s.voice()
	entry := Entry{Mention: s.by.mention(repo), Author: credited.Author, SIGs: credited.SIGs, Scope: credited.Scope, authorIsLogin: !credited.AuthorIsName}
	if entry.Title = credited.Title; voice.note() == schemas.NoteText {
		entry.Note = voice.Note
	}
	if len(entry.SIGs) == 0 {
		entry.SIGs = s.by.SIGs
	}
	switch work := new(s.work.mention(repo)); {
	case !s.adds:
		entry.RevertOf = work
	case s.isReland():
		entry.RelandOf = work
	case s.by != s.work:
		entry.BackportOf = work
	}
	return entry
}

package schemas

import (
	"cmp"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"
)

// Rows turns records into the rows of the stored tables. The zero value is ready.
type Rows struct {
	Observations Block[Observation]
	Tags         Block[TagRow]
	Sweeps       Block[SweepRow]
	Names        Block[NameRow]
	Refusals     Block[RefusalRow]

	packer packer
}

// Reset empties the rows and keeps their memory.
func (r *Rows) Reset() {
	r.Observations.Reset()
	r.Tags.Reset()
	r.Sweeps.Reset()
	r.Names.Reset()
	r.Names.Row = NameRow{}
	r.Refusals.Reset()
}

// Add appends the rows of a record, whose event must have passed [Event.Normalize].
func (r *Rows) Add(record *Record) {
	event := &record.Event
	if event.RepoID != 0 && event.Kind != KindDeadLetter {
		r.addName(event)
	}
	switch event.Kind {
	case KindCommit, KindPull, KindText:
		r.addObservations(record)
	case KindTag:
		r.Tags.Row = TagRow{
			Repo: event.Repo, Name: event.Tag.Name, AsOf: microseconds(event.AsOf), Retracted: event.Retracted,
			SHA: binarySHA(event.Tag.SHA), TaggedAt: seconds(event.Tag.TaggedAt), Parents: r.packer.list(event.Tag.Parents),
		}
		r.Tags.Add()
	case KindSweep:
		r.Sweeps.Row = SweepRow{Repo: event.Repo, AsOf: microseconds(event.AsOf)}
		r.Sweeps.Add()
	case KindDeadLetter:
		letter := event.DeadLetter
		r.Refusals.Row = RefusalRow{
			ID:        fmt.Sprintf("%016x", xxh3.HashSeed(letter.Payload, xxh3.HashString(letter.Origin))),
			RefusedAt: seconds(time.Now()), Repo: event.Repo, Source: event.Source, Origin: letter.Origin, Reason: letter.Reason,
			Payload: string(letter.Payload), Size: uint64(max(letter.Size, int64(len(letter.Payload)))),
		}
		r.Refusals.Add()
	}
}

func (r *Rows) addName(event *Event) {
	name := NameRow{Repo: event.Repo, RepoID: event.RepoID, NamedAt: cmp.Or(microseconds(event.NamedAt), microseconds(event.AsOf))}
	if name != r.Names.Row { // a page of pull requests repeats one sighting
		r.Names.Row = name
		r.Names.Add()
	}
}

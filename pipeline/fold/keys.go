package fold

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

// Key is a hash of something through which two rows can affect each other, such as
// a commit or a number. A row that holds a key depends on all rows that hold its mate.
//
// A shared key is its own mate. An offer and an ask are each other's, so that a
// thousand commits with one title are no neighbours until a revert asks for it.
//
// Keys are stored. A change to how they are made needs a new schema version.
type Key = uint64

const (
	askBit    = 1
	pairedBit = 2
	// commonBit marks what very many rows may have, so that it is asked for last.
	commonBit = 4
)

// topic keeps the keys of different things apart.
type topic uint64

const (
	ofCommit topic = iota + 1
	ofNumber
	ofText
	ofTwin
	ofTags
	ofSweeps
	ofPosition
	ofAddress
	ofStrayNumber
	ofCommitPrefix
	ofTitle
	ofTitleStart
)

func hash(seed uint64, text string, number uint64) uint64 {
	var digits [8]byte
	binary.LittleEndian.PutUint64(digits[:], number)
	return xxh3.HashSeed(digits[:], xxh3.HashString(text)+seed)
}

func shared(about topic, text string, number uint64) Key {
	return hash(uint64(about), text, number) &^ (commonBit | pairedBit | askBit)
}

func offer(about topic, text string, number uint64) Key {
	return shared(about, text, number) | pairedBit
}
func ask(about topic, text string, number uint64) Key { return offer(about, text, number) | askBit }

// MayBeHandle reports whether a record can be found by a key. If not, only finished rows can.
func MayBeHandle(key Key) bool { return key&pairedBit == 0 }

func mate(key Key) Key {
	if key&pairedBit == 0 {
		return key
	}
	return key ^ askBit
}

func commitKey(sha string) Key    { return shared(ofCommit, sha, 0) }
func numberKey(number uint32) Key { return shared(ofNumber, "", uint64(number)) }

var (
	// TagsKey is the handle of every tag, since a repository's tags are folded together.
	TagsKey = shared(ofTags, "", 0)
	// sweepsKey is the handle of every sweep.
	sweepsKey = shared(ofSweeps, "", 0)
)

// handle is the key by which a record is found.
func handle(event *schemas.Event) Key {
	switch event.Kind {
	case schemas.KindCommit:
		return commitKey(event.Commit.SHA)
	case schemas.KindPull:
		return numberKey(event.Pull.Number)
	case schemas.KindText:
		return shared(ofText, event.Text, 0)
	case schemas.KindTag:
		return TagsKey
	}
	return sweepsKey
}

// Row says under which key and version a record is stored. It leaves out the
// record itself. The event must be no name and no dead letter.
func Row(record *schemas.Record) schemas.RecordRow {
	event := &record.Event
	row := schemas.RecordRow{Repo: event.Repo, Kind: event.Kind, Handle: handle(event), RepoID: event.RepoID,
		Source: event.Source, AsOf: uint64(schemas.InstantOf(event.AsOf)), Parser: record.Parser, Digest: digest(event)}
	row.ID = hash(0, event.Source, row.Handle)
	switch event.Kind {
	case schemas.KindCommit:
		row.Place = uint32(schemas.TimeOf(event.Commit.CommittedAt))
	case schemas.KindPull:
		// Reports of different fields are kept side by side, so that a thin one cannot replace a rich one.
		row.Place, row.ID = event.Pull.Number, hash(row.ID+reportedFields(event.Pull), "", event.RepoID)
	case schemas.KindTag:
		row.ID, row.RepoID, row.Parser = hash(row.ID, event.Tag.Name, 0), 0, 0
	case schemas.KindSweep:
		row.RepoID = 0 // like a tag, it goes with git's rows, which know no id
	}
	return row
}

// digest settles which of two sightings of the same moment is kept, the same way in any order.
func digest(event *schemas.Event) uint32 {
	switch {
	case event.Retracted:
		return math.MaxUint32
	case event.Source == schemas.SourceGit && !event.AsOf.IsZero():
		return 0 // one scan says one thing about a commit
	}
	// What `reparse` changes must not count, or its result could lose.
	same := schemas.Record{Event: *event}
	same.Event.NamedAt = schemas.NotNamed
	if event.Commit != nil {
		same.Event.Commit = new(*event.Commit)
		same.Event.Commit.Revised = true
	}
	return uint32(xxh3.Hash(protobuf.AppendStored(make([]byte, 0, event.Size()), &same)))
}

// reportedFields has a bit for each field that a source may leave out. The
// order is part of the stored key: add new ones at the end.
func reportedFields(p *schemas.Pull) (fields uint64) {
	for bit, reported := range [...]bool{
		p.Title != "", p.Body != nil, p.Author != "", p.MergedBy != "", p.MergeSHA != "", p.Base != "", p.Head != "",
		!p.CreatedAt.IsZero(), !p.MergedAt.IsZero(), !p.FirstCommitAt.IsZero(), !p.EnqueuedAt.IsZero(), p.Commits != 0,
		p.Diff != nil, p.Diff != nil && len(p.Diff.Files) > 0, p.Labels != nil, p.Assignees != nil, p.Reviews != nil, p.Closes != nil,
	} {
		if reported {
			fields |= 1 << bit
		}
	}
	return fields
}

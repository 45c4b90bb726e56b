package clickhouse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

// sourceRows are the rows of one write. The caller may reuse its batch.
type sourceRows struct {
	records []schemas.RecordRow
	// decoded has each of records as it was given.
	decoded     []schemas.Record
	names       []schemas.NameRow
	deadLetters []schemas.DeadLetterRow
}

// rowsOf takes records whose events have passed [schemas.Event.Normalize].
func rowsOf(records []schemas.Record) *sourceRows {
	const slabBytes = 1 << 20
	rows := &sourceRows{records: make([]schemas.RecordRow, 0, len(records)), decoded: make([]schemas.Record, 0, len(records))}
	var slab []byte
	for i := range records {
		event := &records[i].Event
		if event.Kind == schemas.KindDeadLetter {
			rows.addDeadLetter(event)
			continue
		}
		if rows.addName(event); event.Kind == schemas.KindName {
			continue
		}
		if size := event.Size(); cap(slab) < 2*size {
			slab = make([]byte, 0, max(2*size, min(slabBytes, 2*size*(len(records)-i))))
		}
		row := fold.Row(&records[i])
		row.Record = protobuf.AppendStored(slab, &records[i])
		rows.decoded = append(rows.decoded, records[i])
		rows.records, slab = append(rows.records, row), row.Record[len(row.Record):]
	}
	return rows
}

func (r *sourceRows) addName(event *schemas.Event) {
	name := schemas.NameRow{Repo: event.Repo, RepoID: event.RepoID, NamedAt: uint64(cmp.Or(schemas.InstantOf(event.NamedAt), schemas.InstantOf(event.AsOf)))}
	// A page of pull requests repeats one sighting.
	if event.RepoID != 0 && (len(r.names) == 0 || r.names[len(r.names)-1] != name) {
		r.names = append(r.names, name)
	}
}

func (r *sourceRows) addDeadLetter(event *schemas.Event) {
	letter := event.DeadLetter
	r.deadLetters = append(r.deadLetters, schemas.DeadLetterRow{
		ID:        fmt.Sprintf("%016x", xxh3.HashSeed(letter.Payload, xxh3.HashString(letter.Origin))),
		RefusedAt: uint32(time.Now().Unix()), Repo: event.Repo, Source: event.Source, Origin: letter.Origin, Reason: letter.Reason,
		Payload: letter.Payload, Size: uint64(max(letter.Size, int64(len(letter.Payload)))),
	})
}

// repos returns the names whose finished rows the write may change.
func (r *sourceRows) repos() []string {
	names := map[string]bool{}
	for i := range r.records {
		names[r.records[i].Repo] = true
	}
	for _, name := range r.names {
		names[name.Repo] = true
	}
	return slices.Sorted(maps.Keys(names))
}

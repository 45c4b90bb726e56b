package clickhouse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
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
	// Each row has the epoch of its event at the same index.
	recordEpochs, nameEpochs, deadLetterEpochs []schemas.Instant
	hasEpochs                                  bool
}

// rowsOf takes records whose events have passed [schemas.Event.Normalize].
func rowsOf(records []schemas.Record) *sourceRows {
	const slabBytes = 1 << 20
	rows := &sourceRows{records: make([]schemas.RecordRow, 0, len(records)), decoded: make([]schemas.Record, 0, len(records))}
	var slab []byte
	for i := range records {
		event := &records[i].Event
		rows.hasEpochs = rows.hasEpochs || event.Epoch != 0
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
		rows.decoded, rows.recordEpochs = append(rows.decoded, records[i]), append(rows.recordEpochs, event.Epoch)
		record := &rows.decoded[len(rows.decoded)-1]
		record.Event.Epoch = 0
		row := fold.Row(record)
		row.Record = protobuf.AppendStored(slab, record)
		rows.records, slab = append(rows.records, row), row.Record[len(row.Record):]
	}
	return rows
}

func (r *sourceRows) addName(event *schemas.Event) {
	name := schemas.NameRow{Repo: event.Repo, RepoID: event.RepoID, NamedAt: uint64(cmp.Or(schemas.InstantOf(event.NamedAt), schemas.InstantOf(event.AsOf)))}
	// A page of pull requests repeats one sighting.
	if event.RepoID != 0 && (len(r.names) == 0 || r.names[len(r.names)-1] != name || r.nameEpochs[len(r.names)-1] != event.Epoch) {
		r.names, r.nameEpochs = append(r.names, name), append(r.nameEpochs, event.Epoch)
	}
}

func (r *sourceRows) addDeadLetter(event *schemas.Event) {
	letter := event.DeadLetter
	r.deadLetterEpochs = append(r.deadLetterEpochs, event.Epoch)
	r.deadLetters = append(r.deadLetters, schemas.DeadLetterRow{
		ID:        fmt.Sprintf("%016x", xxh3.HashSeed(letter.Payload, xxh3.HashString(letter.Origin))),
		RefusedAt: uint32(time.Now().Unix()), Repo: event.Repo, Source: event.Source, Origin: letter.Origin, Reason: letter.Reason,
		Payload: letter.Payload, Size: uint64(max(letter.Size, int64(len(letter.Payload)))),
	})
}

// dropVoid leaves out what was read before its repository was forgotten. It may be called once.
func (r *sourceRows) dropVoid(forgets pipeline.Forgets) {
	if len(forgets) == 0 {
		return
	}
	before := len(r.records)
	r.records = unforgotten(forgets, r.records, r.recordEpochs, func(row *schemas.RecordRow) string { return row.Repo })
	r.decoded = unforgotten(forgets, r.decoded, r.recordEpochs, func(record *schemas.Record) string { return record.Event.Repo })
	r.names = unforgotten(forgets, r.names, r.nameEpochs, func(row *schemas.NameRow) string { return row.Repo })
	r.deadLetters = unforgotten(forgets, r.deadLetters, r.deadLetterEpochs, func(row *schemas.DeadLetterRow) string { return row.Repo })
	metrics.Skipped.WithLabelValues(pipeline.SkippedForgotten).Add(float64(before - len(r.records)))
}

func unforgotten[Row any](forgets pipeline.Forgets, rows []Row, epochs []schemas.Instant, repoOf func(*Row) string) []Row {
	kept := rows[:0]
	for i := range rows {
		if !forgets.Void(repoOf(&rows[i]), epochs[i]) {
			kept = append(kept, rows[i])
		}
	}
	return kept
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

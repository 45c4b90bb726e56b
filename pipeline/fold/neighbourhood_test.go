package fold_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/tangle"
)

// tables is a database in memory, which answers a neighbourhood as the real one does.
type tables struct {
	records map[uint64]*schemas.Record
	rows    map[rowKey]schemas.FinishedRow
	clock   schemas.Instant
	// read counts the records that folds have read.
	read int
}

func newTables() *tables {
	return &tables{records: map[uint64]*schemas.Record{}, rows: map[rowKey]schemas.FinishedRow{}}
}

type rowKey struct {
	Table string
	ID    uint64
	Part  uint32
}

func tableOf(row schemas.FinishedRow) *schemas.Table {
	return schemas.FinishedTables[slices.IndexFunc(schemas.FinishedTables, func(table *schemas.Table) bool { return table.Row == reflect.TypeOf(row).Elem() })]
}

func keyOf(row schemas.FinishedRow) rowKey {
	return rowKey{tableOf(row).Name, row.Head().ID, row.Head().Part}
}

func stored(row schemas.FinishedRow) *fold.Stored {
	found := &fold.Stored{Table: tableOf(row), Finished: *row.Head()}
	if standalone, stands := row.(schemas.StandaloneRow); stands {
		found.Standalone = *standalone.Own()
	}
	if change, isChange := row.(*schemas.ChangeRow); isChange {
		found.Tally = fold.TallyOf(change)
	}
	return found
}

func (db *tables) census() (census fold.Census) {
	for _, row := range db.rows {
		census.Add(stored(row).Tally)
	}
	return census
}

// write stores records, and folds around them and around all that they disturb.
func (db *tables) write(records ...schemas.Record) {
	var seeds []fold.Key
	isWhole := false
	for i := range records {
		row := fold.Row(&records[i])
		if old := db.records[row.ID]; old == nil || slices.Compare(version(row), version(fold.Row(old))) >= 0 {
			db.records[row.ID] = &records[i]
		}
		seeds, isWhole = append(seeds, row.Handle), isWhole || row.Kind == schemas.KindSweep
	}
	for len(seeds) > 0 || isWhole {
		before := db.census()
		if isWhole {
			for _, record := range db.records {
				seeds = append(seeds, fold.Row(record).Handle)
			}
		}
		n := db.gather(fold.Around(repo, seeds, before))
		db.clock++
		for _, row := range n.Changes(db.clock) {
			db.rows[keyOf(row)] = row
		}
		assumed, isExact := n.Census()
		if seeds, isWhole = fold.Disturbed(before, assumed); !isExact {
			more, _ := fold.Disturbed(assumed, db.census())
			seeds = append(seeds, more...)
		}
	}
}

func version(row schemas.RecordRow) []uint64 {
	return []uint64{row.AsOf, uint64(row.Parser), uint64(row.Digest)}
}

func (db *tables) gather(n *fold.Neighbourhood) *fold.Neighbourhood {
	parents := map[uint64]bool{}
	for keys := n.Wanted(); len(keys) > 0; keys = n.Wanted() {
		isWanted := func(key fold.Key) bool { return slices.Contains(keys, key) }
		for _, record := range db.records {
			if isWanted(fold.HandleOf(record)) {
				n.AddRecord(record)
				db.read++
			}
		}
		for _, row := range db.rows {
			if row, stands := row.(schemas.StandaloneRow); stands && slices.ContainsFunc(row.Own().Keys, isWanted) {
				n.AddStored(stored(row))
				parents[row.Head().ID] = true
			}
		}
	}
	for key, row := range db.rows {
		if parents[key.ID] {
			n.AddStored(stored(row))
		}
	}
	return n
}

func (db *tables) live() map[rowKey]schemas.FinishedRow {
	live := maps.Clone(db.rows)
	maps.DeleteFunc(live, func(_ rowKey, row schemas.FinishedRow) bool { return row.Head().IsRemoved })
	return live
}

func (db *tables) fromScratch() map[rowKey]schemas.FinishedRow {
	n := fold.Whole(repo)
	for _, record := range db.records {
		n.AddRecord(record)
	}
	rows := map[rowKey]schemas.FinishedRow{}
	for _, row := range n.Changes(0) {
		rows[keyOf(row)] = row
	}
	return rows
}

func digests(rows map[rowKey]schemas.FinishedRow) map[rowKey]uint64 {
	digests := map[rowKey]uint64{}
	for id, row := range rows {
		digests[id] = row.Head().Digest
	}
	return digests
}

func TestFoldingNeighbourhoodsEqualsFoldingEverything(t *testing.T) {
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 3))
		// Few commits make one large tangle, and many make separate small ones.
		records := tangle.Records(seed, tangle.Options{Events: 150, Commits: []int{12, 60, 250}[seed%3]})
		db := newTables()
		for batch := range slices.Chunk(records, 1+random.IntN(6)) {
			db.write(batch...)
			if want, got := db.fromScratch(), db.live(); !maps.Equal(digests(want), digests(got)) {
				t.Fatalf("seed %d (-from scratch +bit by bit):\n%s", seed, cmp.Diff(want, got, cmpopts.IgnoreFields(schemas.Finished{}, "Version"), cmpopts.IgnoreFields(schemas.Standalone{}, "UpdatedAt")))
			}
		}
	}
}

func TestUpdatedAtMovesWithTheRowAndOnlyThen(t *testing.T) {
	public := func(row schemas.FinishedRow) (values []any) {
		for _, column := range schemas.Merges.Columns() {
			if !column.Internal {
				values = append(values, reflect.ValueOf(row).Elem().FieldByIndex(column.Field).Interface())
			}
		}
		return values
	}
	db, moved, kept := newTables(), 0, 0
	for _, record := range tangle.Records(1, tangle.Options{Events: 400, Commits: 60}) {
		before, clock := db.live(), db.clock
		db.write(record)
		for id, row := range db.live() {
			// A row that two rounds wrote may have changed and changed back.
			if _, isChange := row.(*schemas.ChangeRow); !isChange || before[id] == nil || before[id] == row || db.clock > clock+1 {
				continue
			}
			differs := !cmp.Equal(public(before[id]), public(row), cmpopts.EquateEmpty())
			if hasMoved := stored(row).UpdatedAt > stored(before[id]).UpdatedAt; hasMoved != differs {
				t.Fatalf("updated_at moved: %t; the row:\n%s", hasMoved, cmp.Diff(before[id], row))
			} else if hasMoved {
				moved++
			} else {
				kept++
			}
		}
	}
	if moved == 0 || kept == 0 {
		t.Errorf("of the rows written again, %d had changed and %d had not", moved, kept)
	}
}

func TestANewMergeReadsOnlyItsNeighbours(t *testing.T) {
	var h history
	for n := 1; n <= 300; n++ {
		// One title throughout, and squashes that only the forge can number.
		h.commit("Update")
		h.pull(schemas.Pull{Number: uint32(n), Title: "Update", MergeSHA: sha(n), Commits: 5})
	}
	db := newTables()
	db.write(h.records()...)
	h.events, db.read = nil, 0
	h.commit("Update")
	h.pull(schemas.Pull{Number: 301, Title: "Update", MergeSHA: sha(301), Commits: 5})
	if db.write(h.records()...); db.read != 2 || len(db.live()) != 2*301 {
		t.Errorf("read %d records, and has %d rows", db.read, len(db.live()))
	}
}

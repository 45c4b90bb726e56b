package fold

import (
	"reflect"

	"github.com/mergehouse/mergehouse/schemas"
)

// Stored is what the fold needs to know of a finished row that is in a table.
type Stored struct {
	Table *schemas.Table
	schemas.Finished
	// Standalone is zero in a child table, and Tally unless the row is a change.
	schemas.Standalone
	Tally
}

type rowID struct {
	table reflect.Type
	id    uint64
	part  uint32
}

// Neighbourhood is a part of a repository that can be folded by itself. It starts
// from the keys of what changed, and grows until no row in it, as stored or as folded,
// has a neighbour outside. Folding it gives the same rows as folding the whole would.
//
// The caller fetches what [Neighbourhood.Wanted] returns, until that is nothing.
type Neighbourhood struct {
	Repo
	isWhole bool
	before  Census
	// asked has the turn in which each key was wanted.
	asked  map[Key]int
	turn   int
	wanted []Key
	// common are wanted only if the rows still ask for them once all else has been added.
	common []Key

	records []*schemas.Record
	stored  map[rowID]*Stored

	isFolded bool
	rows     []schemas.FinishedRow
	after    Census
}

// Around starts a neighbourhood, given the census of the repository's stored rows.
func Around(repo Repo, seeds []Key, census Census) *Neighbourhood {
	n := &Neighbourhood{Repo: repo, before: census, asked: make(map[Key]int, 4*len(seeds)), stored: map[rowID]*Stored{}}
	n.want(sweepsKey)
	for _, seed := range seeds {
		n.want(seed)
	}
	return n
}

// Whole starts a neighbourhood to which the caller adds all of a repository, unasked.
func Whole(repo Repo) *Neighbourhood {
	return &Neighbourhood{Repo: repo, isWhole: true, stored: map[rowID]*Stored{}}
}

func (n *Neighbourhood) want(key Key) {
	if !n.Covers(key) {
		n.asked[key], n.wanted = n.turn+1, append(n.wanted, key)
	}
}

func (n *Neighbourhood) wantNeighbours(row *schemas.Standalone) {
	for _, key := range row.Keys {
		if key&(commonBit|askBit) == commonBit|askBit {
			n.common = append(n.common, mate(key))
		} else {
			n.want(mate(key))
		}
	}
}

// Covers reports whether the rows that hold a key are in the neighbourhood.
func (n *Neighbourhood) Covers(key Key) bool { return n.isWhole || n.asked[key] > 0 }

// Wanted returns the keys whose records and stored rows must be added next.
func (n *Neighbourhood) Wanted() []Key {
	if len(n.wanted) == 0 {
		n.fold()
	}
	if len(n.wanted) == 0 {
		for _, key := range n.common {
			n.want(key)
		}
	}
	wanted := n.wanted
	n.wanted = nil
	n.turn++
	return wanted
}

// AddRecord adds the latest record of a [Row] key, if its handle was just wanted.
func (n *Neighbourhood) AddRecord(record *schemas.Record) {
	if n.isWhole || n.asked[handle(&record.Event)] == n.turn {
		n.records, n.isFolded = append(n.records, record), false
	}
}

// AddStored adds a row or a tombstone that holds a wanted key. It may have been added before.
// The children of all such rows must be added too, once nothing more is wanted.
func (n *Neighbourhood) AddStored(row *Stored) {
	if id := (rowID{row.Table.Row, row.ID, row.Part}); n.stored[id] == nil {
		if n.stored[id] = row; !row.IsRemoved && row.Table.Parent == nil {
			for _, key := range row.Keys {
				n.want(mate(key))
			}
			n.isFolded = false
		}
	}
}

func (n *Neighbourhood) fold() {
	if n.isFolded {
		return
	}
	others := n.before.clone()
	for _, row := range n.stored {
		if !n.isWhole && !row.IsRemoved {
			others.count(row.Tally, -1)
		}
	}
	n.rows, n.after = foldRecords(n.Repo, n.records, others)
	n.isFolded, n.common = true, nil
	for _, row := range n.rows {
		if row, stands := row.(schemas.StandaloneRow); stands && !n.isWhole {
			n.wantNeighbours(row.Own())
		}
	}
}

// Census returns the repository's census once the changes are written. It is not
// exact if the highest number has gone, and must then be counted again.
func (n *Neighbourhood) Census() (census Census, isExact bool) {
	var folded Census
	for _, row := range n.rows {
		if change, isChange := row.(*schemas.ChangeRow); isChange {
			folded.Add(Tally{Forge: change.Forge, MainlineNumber: change.MainlineNumber})
		}
	}
	for _, row := range n.stored {
		if row.MainlineNumber == n.after.highest[row.Forge] && row.MainlineNumber > folded.highest[row.Forge] {
			return n.after, false
		}
	}
	return n.after, true
}

// Changes returns the rows that differ from those stored, and tombstones for the
// rows that are gone, as written at a time. They share memory with the records.
func (n *Neighbourhood) Changes(now schemas.Instant) (changes []schemas.FinishedRow) {
	n.fold()
	kept := make(map[*Stored]bool, len(n.stored))
	var hasher rowHasher
	changes = make([]schemas.FinishedRow, 0, max(0, len(n.rows)-len(n.stored)))
	for _, row := range n.rows {
		hasher.seal(row)
		old := n.stored[rowID{reflect.TypeOf(row).Elem(), row.Head().ID, row.Head().Part}]
		if old == nil {
			old = &neverStored
		} else if kept[old] = true; old.Digest == row.Head().Digest {
			continue
		}
		changes = append(changes, supersede(row, old, now))
	}
	for _, old := range n.stored {
		if !kept[old] && !old.IsRemoved {
			row := reflect.New(old.Table.Row).Interface().(schemas.FinishedRow)
			*row.Head() = schemas.Finished{Repo: old.Repo, PR: old.PR, Place: old.Place, ID: old.ID, Part: old.Part, IsRemoved: true}
			// It keeps its keys, so that the row that brings it back can find and outrank it.
			if row, stands := row.(schemas.StandaloneRow); stands {
				row.Own().Keys = old.Keys
			}
			changes = append(changes, supersede(row, old, now))
		}
	}
	return changes
}

var neverStored Stored

// supersede makes a row newer than the stored one, even if the clock has gone back.
func supersede(row schemas.FinishedRow, old *Stored, now schemas.Instant) schemas.FinishedRow {
	row.Head().Version = max(uint64(now), old.Version+1)
	if standalone, stands := row.(schemas.StandaloneRow); stands {
		own := standalone.Own()
		if own.UpdatedAt = schemas.Instant(row.Head().Version); own.Content == old.Content {
			own.UpdatedAt = old.UpdatedAt
		}
	}
	return row
}

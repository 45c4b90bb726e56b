package schemas

import (
	"cmp"
	"reflect"
)

// Finished begins every row of the [FinishedTables]. Its first five fields are the
// table's key, and rows with the same ID agree in the first four.
type Finished struct {
	Repo  string `ch:"repo" doc:"The repository, in lower case: owner/name on GitHub, host/path elsewhere"`
	PR    Number `ch:"pr,internal" doc:"The number of the pull request, merge request or Gerrit change. Not unique: see change_id"`
	Place uint32 `ch:"place,internal" codec:"Delta, LZ4" doc:"Orders the rows that have no number"`
	ID    uint64 `ch:"id,internal" doc:"Unique to the row, or in a child table to its parent"`
	Part  uint32 `ch:"part,internal" doc:"Counts the rows of one parent"`

	// The rest is set when the row is written.
	IsRemoved bool   `ch:"is_removed,internal" doc:"A tombstone: the row has left the table"`
	Digest    uint64 `ch:"digest,internal" doc:"A hash of all columns, so that an unchanged row is not written again"`
	Version   uint64 `ch:"version,internal" doc:"Orders the writes of one row"`
}

// Head implements [FinishedRow].
func (f *Finished) Head() *Finished { return f }

// Compare orders rows by the table's key.
func (f *Finished) Compare(other *Finished) int {
	switch {
	case f.Repo != other.Repo:
		return cmp.Compare(f.Repo, other.Repo)
	case f.PR != other.PR:
		return cmp.Compare(f.PR, other.PR)
	}
	return cmp.Or(cmp.Compare(f.Place, other.Place), cmp.Compare(f.ID, other.ID), cmp.Compare(f.Part, other.Part))
}

// Standalone follows [Finished] in a row that is no other's child.
type Standalone struct {
	Keys   []uint64 `ch:"keys,internal" doc:"What the row has in common with others, by which the fold finds its neighbours"`
	Naming uint64   `ch:"naming,internal" doc:"A hash of the renames under which it was folded"`

	// The rest is set when the row is written.
	UpdatedAt Instant `ch:"updated_at,internal" doc:"When a column of this row last changed, by the database's clock"`
	Content   uint64  `ch:"content,internal" doc:"A hash of the columns that move updated_at"`
}

// Own implements [StandaloneRow].
func (s *Standalone) Own() *Standalone { return s }

// FinishedRow is a pointer to a row of one of the [FinishedTables].
type FinishedRow interface{ Head() *Finished }

// StandaloneRow is a row of such a table that has no Parent.
type StandaloneRow interface {
	FinishedRow
	Own() *Standalone
}

// finishedTable has pr in its key, so that one pull request is one granule. A NULL
// there would make FINAL merge parts that do not overlap.
func finishedTable[Row any](name string, parent *Table) *Table {
	table := &Table{Name: "stored_" + name, Comment: "The finished rows of " + name + ".", Parent: parent,
		Key: "repo, ifNull(pr, 0), place, id, part", Version: "version", Row: reflect.TypeFor[Row]()}
	if parent == nil {
		table.Derived = []string{"INDEX by_key keys TYPE bloom_filter(0.001)", "INDEX by_version version TYPE minmax"}
	}
	return table
}

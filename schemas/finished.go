package schemas

import "reflect"

// Finished begins every row of the [FinishedTables]. Repo, PR, Place and ID are
// the table's key, and rows with the same ID agree in all four.
type Finished struct {
	Repo  string `ch:"repo" doc:"The repository, in lower case: owner/name on GitHub, host/path elsewhere"`
	PR    Number `ch:"pr,internal" doc:"The number of the pull request, merge request or Gerrit change. Not unique: see change_id"`
	Place uint32 `ch:"place,internal" codec:"Delta, LZ4" doc:"Orders the rows that have no number"`
	ID    uint64 `ch:"id,internal" doc:"Unique to the row"`

	Keys   []uint64 `ch:"keys,internal" doc:"What the row has in common with others, by which the fold finds its neighbours"`
	Naming uint64   `ch:"naming,internal" doc:"A hash of the renames under which it was folded"`

	// The rest is set when the row is written.
	UpdatedAt Instant `ch:"updated_at,internal" doc:"When a column of this row last changed, by the database's clock"`
	Content   uint64  `ch:"content,internal" doc:"A hash of the columns that move updated_at"`
	Digest    uint64  `ch:"digest,internal" doc:"A hash of all columns, so that an unchanged row is not written again"`
	Version   uint64  `ch:"version,internal" doc:"Orders the writes of one row"`
	IsRemoved bool    `ch:"is_removed,internal" doc:"A tombstone: the row has left the table"`
}

// Head implements [FinishedRow].
func (f *Finished) Head() *Finished { return f }

// FinishedRow is a pointer to a row of one of the [FinishedTables].
type FinishedRow interface{ Head() *Finished }

func finishedTable[Row any](name, comment string) *Table {
	return &Table{Name: name, Comment: comment, Key: "repo, pr, place, id", Version: "version", Row: reflect.TypeFor[Row]()}
}

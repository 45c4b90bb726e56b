// Package fold turns what the sources said about a repository into its finished
// rows. The rows are a function of the set of records alone, so neither order nor
// repeats can show. The package does no I/O.
//
// The rules run in this order, a file for each:
//
//	sightings.go  which records count, after sweeps and retractions
//	claims.go     which commits a forge's word gives a number
//	identity.go   which sightings are one change, and its id
//	fuse.go       whose word counts for each column
//	census.go     what depends on the whole repository: people and imported numbers
//	links.go      what each revert and backport points to
//	lineage.go    the chains that those links make
//	releases.go   tags and their histories
//
// A small write need not fold the whole repository. Each row lists the [Key]
// values that it has in common with others, and a [Neighbourhood] follows them.
package fold

import (
	"reflect"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// change is a row of `merges` in the making.
type change struct {
	schemas.ChangeRow
	identity identity
	// sightings has the one whose word counts most first.
	sightings []*sighting
	// commits are those that landed it, oldest first.
	commits []*schemas.Commit
	refs    []schemas.Ref
	// home is the repository that its number counts in, or "" if that is some unnamed other.
	home  string
	links []link
	// later are the links that point to it, turned around.
	later []link
	// children are its rows of the child tables, those of one table together.
	children []schemas.FinishedRow
}

// adopt adds a row of a child table.
func (c *change) adopt(child schemas.FinishedRow) {
	*child.Head() = c.Finished
	if last := len(c.children) - 1; last >= 0 && reflect.TypeOf(c.children[last]) == reflect.TypeOf(child) {
		child.Head().Part = c.children[last].Head().Part + 1
	}
	c.children = append(c.children, child)
}

func (c *change) hold(key Key) {
	if last := len(c.Keys) - 1; last < 0 || c.Keys[last] != key {
		c.Keys = append(c.Keys, key)
	}
}

// foldRecords folds some of a repository's records, given the census of the
// changes that the others make. It returns the census of all.
func foldRecords(repo Repo, records []*schemas.Record, others Census) ([]schemas.FinishedRow, Census) {
	records = withoutSwept(records)
	sightings := withoutStrayChangeIDs(sightingsOf(repo, records), others)
	claimCommits(sightings)
	changes := identify(repo.Name, sightings)
	census := others.clone()
	for _, c := range changes {
		c.fuse()
		census.Add(tallyOf(&c.ChangeRow))
	}
	census.namePeople(changes)
	census.placeNumbers(changes)
	linkChanges(changes)

	// In the order of the table, which saves sorting all rows before they are written.
	slices.SortFunc(changes, func(a, b *change) int { return a.Compare(&b.Finished) })
	rows := make([]schemas.FinishedRow, 0, 3*len(changes))
	for _, c := range changes {
		c.traceLineage()
		slices.Sort(c.Keys[1:]) // the first stays the handle of one of its records
		c.Naming = repo.Family.Naming()
		rows = append(append(rows, &c.ChangeRow), c.children...)
	}
	return append(rows, releases(repo, records)...), census
}

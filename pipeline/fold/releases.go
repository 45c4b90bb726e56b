package fold

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// release is a row of `releases` in the making.
type release struct {
	schemas.ReleaseRow
	parents []*release
	// height counts the generations of tags after it.
	height int
	// previous is the parent whose line it carries on, and next the child that carries on its own.
	previous, next *release
	visited        bool
}

// releases returns a row for each tag whose latest sighting is no retraction.
func releases(repo Repo, records []*schemas.Record) (rows []schemas.FinishedRow) {
	var all []*release
	sightings := slices.DeleteFunc(slices.Clone(records), func(record *schemas.Record) bool { return record.Event.Kind != schemas.KindTag })
	for _, ofTag := range groupBy(sightings, func(record *schemas.Record) string { return record.Event.Tag.Name }) {
		if event := &slices.MaxFunc(ofTag, compareVersions).Event; !event.Retracted {
			tag := event.Tag
			all = append(all, &release{ReleaseRow: schemas.ReleaseRow{
				Finished:   schemas.Finished{Repo: repo.Name, Place: uint32(schemas.TimeOf(tag.TaggedAt))},
				Standalone: schemas.Standalone{Keys: []Key{TagsKey}, Naming: repo.Family.Naming()},
				Tag:        tag.Name, SHA: tag.SHA, TaggedAt: schemas.TimeOf(tag.TaggedAt), Parents: tag.Parents, Base: schemas.Number(tag.Base),
			}})
		}
	}
	order := parentsFirst(all)
	cutIntoLines(order)
	for _, r := range order {
		r.ID = hash(hash(0, repo.Name, 0), r.Tag, uint64(r.Place))
		r.traceHistory()
		rows = append(rows, &r.ReleaseRow)
	}
	return rows
}

// parentsFirst joins each release to its parents, and returns them in an order of
// descent. The oldest tag of a commit stands for the others, so it counts as their parent.
func parentsFirst(all []*release) (order []*release) {
	slices.SortFunc(all, func(a, b *release) int { return cmp.Or(cmp.Compare(a.TaggedAt, b.TaggedAt), cmp.Compare(a.Tag, b.Tag)) })
	byName, oldest := map[string]*release{}, map[string]*release{}
	for _, r := range slices.Backward(all) {
		byName[r.Tag], oldest[r.SHA] = r, r
	}
	var visit func(r *release)
	visit = func(r *release) {
		if r.visited {
			return
		}
		r.visited = true
		names := r.Parents
		if oldest[r.SHA] != r {
			names = []string{oldest[r.SHA].Tag}
		}
		for _, name := range names {
			if parent := byName[name]; parent != nil {
				// One that has no depth after its visit is in a cycle, which only half of a scan can make.
				if visit(parent); parent.Depth > 0 {
					r.parents = append(r.parents, parent)
				}
			}
		}
		r.Depth, order = 1, append(order, r)
	}
	for _, r := range all {
		visit(r)
	}
	return order
}

// cutIntoLines lets each tag's line go on in the child with the longest future, so
// that a history crosses few lines.
func cutIntoLines(order []*release) {
	for _, r := range slices.Backward(order) {
		for _, parent := range r.parents {
			if r.height >= parent.height {
				parent.height, parent.next = r.height+1, r
			}
		}
	}
	for _, r := range order {
		r.Line = hash(0, r.Tag, 0) | 2 // never 0 or the default branch's
		for _, parent := range r.parents {
			if parent.next == r && (r.previous == nil || parent.Depth > r.previous.Depth) {
				r.previous, r.Line, r.Depth = parent, parent.Line, parent.Depth+1
			}
		}
	}
}

func (r *release) traceHistory() {
	depths := map[uint64]uint32{r.Line: r.Depth, schemas.DefaultBranchLine: uint32(r.Base)}
	for _, parent := range r.parents {
		for _, held := range parent.History {
			depths[held.Line] = max(depths[held.Line], held.Depth)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(depths)) {
		r.History = append(r.History, schemas.LineDepth{Line: line, Depth: depths[line]})
	}
}

package git

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// mostEarliestTags bounds a commit's list. Where each tag sits on a commit of its own
// beside the branch, none descends from another, and the list would be all later tags.
const mostEarliestTags = 64

// releaseSet numbers a set of releases in a releaseIndex. 0 is the empty set.
type releaseSet int32

// releaseIndex knows the earliest releases that hold each commit: those that do
// while none of their ancestors does. With patch releases on branches of their own
// a commit can have several, and every other release that holds it descends from one.
//
// A release is a tagged commit, known by the position of its oldest tag in tags.
type releaseIndex struct {
	tags []ref
	// Long runs of commits share one set, so sets and their unions are kept once.
	sets   []earliest
	unions map[[2]releaseSet]releaseSet
	// later has a bit for each release that descends from a release.
	later map[int]*big.Int
	// parents and bases are by commit id.
	parents map[string][]string
	bases   map[string]uint32
}

// earliest is a set of releases, oldest first.
type earliest struct {
	releases []int
	names    []string
	// heldFrom is 0 unless the set was cut short. The releases that it lost all hold
	// the default branch up to this position, and are in the sets that it was made from.
	heldFrom uint32
	madeFrom [2]releaseSet
}

// indexReleases hands releases down from children to parents, and stores each commit's set in its place.
func indexReleases(p *placement) *releaseIndex {
	index := &releaseIndex{tags: p.refs.Tags, sets: []earliest{{}}, unions: map[[2]releaseSet]releaseSet{},
		later: map[int]*big.Int{}, parents: map[string][]string{}, bases: basesOf(p)}
	tagged := map[node]int{}
	for release, tag := range slices.Backward(index.tags) {
		tagged[p.node(tag.SHA)] = release
	}
	for _, n := range slices.Backward(p.order) {
		at := &p.places[n]
		if release, isTagged := tagged[n]; isTagged {
			later := new(big.Int)
			for _, next := range index.uncut(at.releases) {
				later.Or(later, index.later[next]).SetBit(later, next, 1)
				index.parents[index.tags[next].SHA] = append(index.parents[index.tags[next].SHA], index.tags[release].Name)
			}
			index.later[release], at.releases = later, index.add(earliest{releases: []int{release}})
		}
		if set := index.sets[at.releases].releases; len(set) > mostEarliestTags && p.isOnDefaultMainline(n) {
			at.releases = index.add(earliest{releases: set[:mostEarliestTags], heldFrom: at.depth, madeFrom: [2]releaseSet{at.releases}})
		}
		for _, parent := range p.parentsOf(n) {
			p.places[parent].releases = index.union(p.places[parent].releases, at.releases)
		}
	}
	return index
}

// basesOf returns, for each tagged commit, the position of the latest commit of the
// default branch's first-parent line that it holds.
func basesOf(p *placement) map[string]uint32 {
	if len(p.refs.Tags) == 0 {
		return nil
	}
	bases := make([]uint32, len(p.places))
	for _, n := range p.order {
		for _, parent := range p.parentsOf(n) {
			bases[n] = max(bases[n], bases[parent])
		}
		if p.isOnDefaultMainline(n) {
			bases[n] = p.places[n].depth
		}
	}
	tagged := map[string]uint32{}
	for _, tag := range p.refs.Tags {
		tagged[tag.SHA] = bases[p.node(tag.SHA)]
	}
	return tagged
}

func (x *releaseIndex) add(set earliest) releaseSet {
	for _, release := range set.releases {
		set.names = append(set.names, x.tags[release].Name)
	}
	x.sets = append(x.sets, set)
	return releaseSet(len(x.sets) - 1)
}

// union joins two sets, less any release that descends from one in the other set.
func (x *releaseIndex) union(a, b releaseSet) releaseSet {
	if a == b || a == 0 || b == 0 {
		return max(a, b)
	}
	joined, known := x.unions[[2]releaseSet{a, b}]
	if known {
		return joined
	}
	one, other := x.sets[a], x.sets[b]
	switch set := x.withoutDescendants(slices.Concat(one.releases, other.releases)); {
	case slices.Equal(set, one.releases) && other.heldFrom == 0:
		joined = a
	case slices.Equal(set, other.releases) && one.heldFrom == 0:
		joined = b
	default:
		heldFrom := cmp.Or(min(one.heldFrom, other.heldFrom), one.heldFrom, other.heldFrom)
		joined = x.add(earliest{releases: set, heldFrom: heldFrom, madeFrom: [2]releaseSet{a, b}})
	}
	x.unions[[2]releaseSet{a, b}] = joined
	return joined
}

func (x *releaseIndex) withoutDescendants(releases []int) []int {
	slices.Sort(releases)
	releases = slices.Compact(releases)
	later := new(big.Int)
	for _, release := range releases {
		if x.later[release].Sign() != 0 {
			later.Or(later, x.later[release])
		}
	}
	return slices.DeleteFunc(releases, func(release int) bool { return later.Bit(release) == 1 })
}

// uncut returns a set's releases, with those that were cut from it.
func (x *releaseIndex) uncut(set releaseSet) (releases []int) {
	seen := map[releaseSet]bool{}
	for queue := []releaseSet{set}; len(queue) > 0; queue = queue[1:] {
		if next := &x.sets[queue[0]]; !seen[queue[0]] {
			if seen[queue[0]], releases = true, append(releases, next.releases...); next.heldFrom > 0 {
				queue = append(queue, next.madeFrom[:]...)
			}
		}
	}
	return x.withoutDescendants(releases)
}

// describe fills in the releases of a commit that has a set.
func (x *releaseIndex) describe(set releaseSet, commit *schemas.Commit) {
	if held := &x.sets[set]; set != 0 {
		commit.Tags, commit.TaggedAt, commit.HeldFrom = held.names, timeOf(x.tags[held.releases[0]].Time), held.heldFrom
	}
}

// byName returns every tag as its event carries it.
func (x *releaseIndex) byName() map[string]*schemas.Tag {
	tags := map[string]*schemas.Tag{}
	for _, tag := range x.tags {
		tags[tag.Name] = &schemas.Tag{Name: tag.Name, SHA: tag.SHA, TaggedAt: timeOf(tag.Time),
			Parents: slices.Sorted(slices.Values(x.parents[tag.SHA])), Base: x.bases[tag.SHA]}
	}
	return tags
}

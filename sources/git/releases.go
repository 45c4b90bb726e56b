package git

import (
	"math/big"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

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
	sets     [][]int
	setNames [][]string
	unions   map[[2]releaseSet]releaseSet
	// later has a bit for each release that descends from a release.
	later   map[int]*big.Int
	parents map[string][]string // by commit id
}

// indexReleases hands releases down from children to parents, and stores each commit's set in its place.
func indexReleases(p *placement) *releaseIndex {
	index := &releaseIndex{
		tags: p.refs.Tags, sets: [][]int{nil}, setNames: [][]string{nil},
		unions: map[[2]releaseSet]releaseSet{}, later: map[int]*big.Int{}, parents: map[string][]string{},
	}
	tagged := map[node]int{}
	for release, tag := range slices.Backward(index.tags) {
		tagged[p.node(tag.SHA)] = release
	}
	for _, n := range slices.Backward(p.order) {
		at := &p.places[n]
		if release, isTagged := tagged[n]; isTagged {
			later := new(big.Int)
			for _, next := range index.sets[at.releases] {
				later.Or(later, index.later[next]).SetBit(later, next, 1)
				index.parents[index.tags[next].SHA] = append(index.parents[index.tags[next].SHA], index.tags[release].Name)
			}
			index.later[release], at.releases = later, index.add([]int{release})
		}
		for _, parent := range p.parentsOf(n) {
			p.places[parent].releases = index.union(p.places[parent].releases, at.releases)
		}
	}
	return index
}

func (x *releaseIndex) add(set []int) releaseSet {
	names := make([]string, len(set))
	for i, release := range set {
		names[i] = x.tags[release].Name
	}
	x.sets, x.setNames = append(x.sets, set), append(x.setNames, names)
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
	set := slices.Concat(x.sets[a], x.sets[b])
	later := new(big.Int)
	for _, release := range set {
		later.Or(later, x.later[release])
	}
	set = slices.DeleteFunc(set, func(release int) bool { return later.Bit(release) == 1 })
	slices.Sort(set)
	switch set = slices.Compact(set); {
	case slices.Equal(set, x.sets[a]):
		joined = a
	case slices.Equal(set, x.sets[b]):
		joined = b
	default:
		joined = x.add(set)
	}
	x.unions[[2]releaseSet{a, b}] = joined
	return joined
}

// names returns a set's tags, oldest first, and the time of the first.
func (x *releaseIndex) names(set releaseSet) ([]string, time.Time) {
	if set == 0 {
		return nil, time.Time{}
	}
	return x.setNames[set], timeOf(x.tags[x.sets[set][0]].Time)
}

// byName returns every tag as its event carries it.
func (x *releaseIndex) byName() map[string]*schemas.Tag {
	tags := map[string]*schemas.Tag{}
	for _, tag := range x.tags {
		tags[tag.Name] = &schemas.Tag{Name: tag.Name, SHA: tag.SHA, TaggedAt: timeOf(tag.Time), Parents: slices.Sorted(slices.Values(x.parents[tag.SHA]))}
	}
	return tags
}

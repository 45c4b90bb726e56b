package git

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// node is a commit's index in a graph.
type node int32

const noNode node = -1

const pageCommits = 1024

// graph is the shape of a history without its text.
type graph struct {
	// index is keyed by the first half of the id, which no accident repeats.
	index map[[16]byte]node
	// pages hold count commits. How many a walk will find is unknown, and one
	// growing slice would need room for two copies.
	pages []*[pageCommits]vertex
	count int
	// parents holds every commit's parents, one run after another.
	parents []node

	people      []schemas.Person
	peopleIndex map[schemas.Person]int32
}

type vertex struct {
	firstParent, parentCount int32
	author                   int32
	authored, committed      uint32
	// read is false for a commit that is only known as a parent or a tip.
	read bool
	// edge marks a commit whose parents a shallow clone has cut off.
	edge bool
	// claimed marks a commit that a walker has taken on.
	claimed bool
}

func newGraph() *graph {
	return &graph{index: map[[16]byte]node{}, peopleIndex: map[schemas.Person]int32{}}
}

func (g *graph) commit(n node) *vertex { return &g.pages[n/pageCommits][n%pageCommits] }

// node returns the commit's index, adding the commit if it is new.
func (g *graph) node(sha string) node { return g.nodeOf(parseID(sha)) }

func (g *graph) nodeOf(id objectID) node {
	key := [16]byte(id[:])
	n, found := g.index[key]
	if !found {
		n = node(g.count)
		g.index[key] = n
		if g.count++; n%pageCommits == 0 {
			g.pages = append(g.pages, new([pageCommits]vertex))
		}
	}
	return n
}

// keepIDs forgets the ids of all other commits, which are the largest part of a graph.
func (g *graph) keepIDs(shas []string) {
	kept := make(map[[16]byte]node, len(shas))
	for _, sha := range shas {
		id := parseID(sha)
		kept[[16]byte(id[:])] = g.nodeOf(id)
	}
	g.index, g.peopleIndex = kept, nil
}

// fill records what an entry says about its commit.
func (g *graph) fill(n node, e *entry, parents []objectID) {
	first := len(g.parents)
	for _, parent := range parents {
		g.parents = append(g.parents, g.nodeOf(parent))
	}
	author, known := g.peopleIndex[e.author]
	if !known {
		author = int32(len(g.people))
		person := schemas.Person{Name: strings.Clone(e.author.Name), Email: strings.Clone(e.author.Email)}
		g.peopleIndex[person] = author
		g.people = append(g.people, schemas.Person{Name: validText(person.Name), Email: validText(person.Email)})
	}
	v := g.commit(n)
	v.firstParent, v.parentCount = int32(first), int32(len(g.parents)-first)
	v.author, v.authored, v.committed, v.read = author, e.authored, e.committed, true
}

func (g *graph) parentsOf(n node) []node {
	v := g.commit(n)
	return g.parents[v.firstParent : v.firstParent+v.parentCount]
}

func (g *graph) firstParentOf(n node) node {
	if parents := g.parentsOf(n); len(parents) > 0 {
		return parents[0]
	}
	return noNode
}

// skewedUntil is the latest date of a commit that is dated after one of its
// children. Git ends a walk such as NEW ^OLD by dates, and can wrongly list a
// commit of OLD only if it is dated no later than this.
func (g *graph) skewedUntil() (latest uint32) {
	for n := range node(g.count) {
		for _, parent := range g.parentsOf(n) {
			if date := g.commit(parent).committed; date > g.commit(n).committed {
				latest = max(latest, date)
			}
		}
	}
	return latest
}

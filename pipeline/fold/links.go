package fold

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// mostTargets is how many references of one change are followed, and how many changes one commit id can name.
const mostTargets = 200

// link points from a revert, re-land or backport to the change that it undoes or copies.
type link struct {
	relation  schemas.Relation
	change    *change
	isPartial bool
}

// clueKind is a way to name a change. A higher one is surer.
type clueKind int

const (
	byTitle clueKind = iota
	byNumber
	byCommit
)

// clue is a name that a change offers, or that a reference asks for.
type clue struct {
	kind clueKind
	text string
	// isPrefix marks an ask for all that starts with text.
	isPrefix bool
}

// stem is what a clue has in common with all that can match it.
func (c clue) stem() clue {
	length := parser.ShortestCutTitle
	if c.kind == byCommit {
		length = shortestCommitID
	}
	return clue{kind: c.kind, text: c.text[:min(len(c.text), length)]}
}

const shortestCommitID = 7

// key is the offer or ask that finds the clue's other side.
func (c clue) key(side func(topic, string, uint64) Key) Key {
	switch c.kind {
	case byCommit:
		return side(ofCommitPrefix, c.stem().text, 0)
	case byTitle:
		if c.isPrefix {
			return side(ofTitleStart, c.stem().text, 0) | commonBit
		}
		return side(ofTitle, c.text, 0) | commonBit
	}
	number, _ := strconv.ParseUint(c.text, 10, 32)
	return numberKey(uint32(number))
}

// offers visits the names of a change, each with the share of the change that it
// stands for. Changes that came with another project's history offer none.
func (c *change) offers(visit func(offered clue, share float64)) {
	if c.home != c.Repo {
		return
	}
	onBranch := c.countCommits(func(commit *schemas.Commit) bool { return commit.Branch == c.Branch })
	for _, commit := range c.commits {
		visit(clue{kind: byCommit, text: commit.SHA}, 1/float64(max(onBranch, 1)))
		if commit.Parents > 1 && commit.Merged != nil {
			visit(clue{kind: byCommit, text: commit.Merged.Head}, 1/float64(max(c.Commits, 1)))
		}
	}
	if len(c.commits) == 0 && c.SHA != "" {
		visit(clue{kind: byCommit, text: c.SHA}, 1)
	}
	for _, name := range [...]string{parser.TitleName(c.Title), parser.BranchName(c.Forge, c.SourceBranch)} {
		if name != "" {
			visit(clue{kind: byTitle, text: name}, 1)
		}
	}
	if c.PR != 0 {
		visit(numberClue(uint32(c.PR)), 1)
	}
}

func numberClue(number uint32) clue {
	return clue{kind: byNumber, text: strconv.FormatUint(uint64(number), 10)}
}

func undoesOrCopies(ref schemas.Ref) bool {
	return ref.Relation == schemas.Reverts || ref.Relation == schemas.CherryPicks
}

// targets lists what the change says it undoes or copies in this repository. One
// with no such reference may still name a target in its title.
func (c *change) targets() []schemas.Ref {
	if slices.ContainsFunc(c.refs, undoesOrCopies) {
		own := slices.DeleteFunc(slices.Clone(c.refs), func(ref schemas.Ref) bool { return !undoesOrCopies(ref) || ref.Repo != "" && ref.Repo != c.Repo })
		return own[:min(len(own), mostTargets)]
	}
	if ref := c.titled().TitleRef; ref != nil {
		return []schemas.Ref{*ref}
	}
	return nil
}

// asks lists the clues of a target, the surest first. An imported change's numbers
// and titles are another project's, so it asks only by commit id.
func (c *change) asks(target schemas.Ref) (clues []clue) {
	if len(target.SHA) >= shortestCommitID {
		clues = append(clues, clue{byCommit, target.SHA, true})
	}
	if c.home != c.Repo {
		return clues
	}
	if target.Number != 0 {
		clues = append(clues, numberClue(target.Number))
	}
	if name, isCut := parser.QuotedName(target.Title); name != "" {
		clues = append(clues, clue{byTitle, name, isCut})
	}
	return clues
}

// linkChanges finds what each change undoes or copies.
func linkChanges(changes []*change) {
	index := directory{prefixes: map[clue][]int{}, asked: map[clue]bool{}, shelves: map[shelf][]candidate{}}
	var askers []*change
	for _, c := range changes {
		c.IsOwnWork = true
		targets := c.targets()
		for _, target := range targets {
			for _, wanted := range c.asks(target) {
				index.expect(wanted)
			}
		}
		if len(targets) > 0 {
			askers = append(askers, c)
		}
	}
	for _, c := range changes {
		c.offers(func(offered clue, share float64) {
			if index.add(offered, candidate{c, share}); offered.kind != byNumber {
				c.hold(offered.key(offer))
			}
			if offered.kind == byTitle && len(offered.text) >= parser.ShortestCutTitle {
				c.hold(clue{byTitle, offered.text, true}.key(offer))
			}
		})
	}
	index.sort()
	for _, c := range askers {
		c.resolve(&index)
	}
}

// resolve settles each target by the surest clue that finds a change. The link is
// partial unless its clues together stand for the whole of that change.
func (c *change) resolve(index *directory) {
	shares := map[link]float64{}
	isPart := func(l link) bool { return shares[l] < 0.999 }
	for _, target := range c.targets() {
		earlier := len(c.links)
		for _, wanted := range c.asks(target) {
			settled := len(c.links) > earlier
			if settled && !slices.ContainsFunc(c.links[earlier:], isPart) {
				break
			}
			c.hold(wanted.key(ask))
			for _, match := range index.find(c, target.Relation, wanted) {
				l := link{relation: target.Relation, change: match.change}
				if l.relation == schemas.Reverts && c.IsReland && !match.IsRevert {
					l.relation = schemas.Relands
				}
				if shares[l] += match.share; !settled {
					c.links = append(c.links, l)
				}
			}
		}
	}
	c.links = distinct(c.links)
	slices.SortFunc(c.links, func(a, b link) int {
		return cmp.Or(compareLandings(a.change, b.change), cmp.Compare(a.relation, b.relation))
	})
	saysPartial := c.has(func(s *sighting) bool { return s.IsPartial })
	follows, undoes := false, false
	for i := range c.links {
		l := &c.links[i]
		l.isPartial = saysPartial || isPart(*l)
		l.change.later = append(l.change.later, link{l.relation, c, l.isPartial})
		if !l.isPartial {
			follows, undoes = true, undoes || l.relation == schemas.Reverts
		}
	}
	c.IsOwnWork = !follows || undoes && !parser.SaysUndoing(c.Title)
}

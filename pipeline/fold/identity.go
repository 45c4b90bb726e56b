package fold

import (
	"cmp"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

const day = 24 * 60 * 60

// identity is equal for the sightings of one change. With only a number, it is the
// repository's own pull request on GitHub.
type identity struct {
	number uint32
	// These tell apart unrelated changes that share the number.
	fingerprint uint32
	forge       schemas.Forge
	otherRepo   string
	// key stands for a change with no number: its commit, its text or what its commits share.
	key Key
}

// fingerprint needs only 32 bits, as it has to differ only among the few that share a number.
func (s *sighting) fingerprint() uint32 {
	if s.Fingerprint == 0 || !s.isCommit() {
		return 0
	}
	return uint32(s.Fingerprint) | 1
}

// report is what a forge says about the pull request that has a number.
type report struct {
	// fingerprint is that of its commit, if that is loaded.
	fingerprint         uint32
	titled              *sighting
	createdAt, mergedAt schemas.Time
}

func reportsOf(sightings []*sighting) map[uint32]report {
	reports := map[uint32]report{}
	for _, s := range sightings {
		if !s.confirmed && !s.isPull() {
			continue
		}
		r := reports[s.Number]
		if r.fingerprint = max(r.fingerprint, s.fingerprint()); s.isPull() {
			r.createdAt, r.mergedAt = max(r.createdAt, schemas.TimeOf(s.pull.CreatedAt)), max(r.mergedAt, schemas.TimeOf(s.pull.MergedAt))
			if s.Title != "" && (r.titled == nil || compareVersions(s.record, r.titled.record) > 0) {
				r.titled = s
			}
		}
		reports[s.Number] = r
	}
	return reports
}

// matches reports whether a sighting with the report's number is that pull request.
// Of several unrelated changes it is the one with its commit or, failing that,
// with its title or dates.
func (r report) matches(s *sighting) bool {
	switch {
	case s.fingerprint() == 0:
		return true
	case r.fingerprint != 0:
		return s.fingerprint() == r.fingerprint
	case r.titled != nil && r.titled.Title == s.Title:
		return true
	}
	committed, merged := int64(schemas.TimeOf(s.commit.CommittedAt)), int64(r.mergedAt)
	return merged > 0 && committed <= merged+day && committed >= min(merged-day, cmp.Or(int64(r.createdAt), merged))
}

func identityOf(s *sighting, reports map[uint32]report) identity {
	switch {
	case s.isPull() || s.claimed > 0:
		return identity{number: s.number()}
	case s.Number == 0 && s.Fingerprint != 0:
		return identity{key: shared(ofTwin, "", s.Fingerprint)}
	case s.Number == 0:
		return identity{key: s.handle}
	case s.otherRepo == "" && s.Forge == schemas.ForgeGitHub && reports[s.Number].matches(s):
		return identity{number: s.Number}
	}
	// The key keeps even a number with nothing else to it from passing for GitHub's.
	return identity{s.Number, s.fingerprint(), s.Forge, s.otherRepo, 1}
}

// identify gathers the sightings into changes, and gives each its place in the table.
func identify(repo string, sightings []*sighting) []*change {
	reports := reportsOf(sightings)
	groups := groupBy(sightings, func(s *sighting) identity { return identityOf(s, reports) })
	changes, holders := make([]*change, len(groups)), make(map[uint32]*change, len(groups))
	for i, group := range groups {
		slices.SortStableFunc(group, func(a, b *sighting) int { return compareRanks(b, a) })
		c := &change{identity: identityOf(group[0], reports), sightings: group}
		c.Repo, c.PR, changes[i] = repo, schemas.Number(c.identity.number), c
		c.holdOwnKeys()
		if c.identity.key == group[0].handle && group[0].isCommit() {
			c.Place = uint32(schemas.TimeOf(group[0].commit.CommittedAt))
		}
		id := c.identity
		c.ID = hash(hash(hash(id.key, id.otherRepo, uint64(id.fingerprint)), string(id.forge), uint64(c.Place)), repo, uint64(id.number))
		if holder := holders[id.number]; id.number != 0 && id.otherRepo == "" && (holder == nil || compareHolders(c, holder) > 0) {
			holders[id.number] = c
		}
	}
	// An id that depends on the number alone is the same whichever source came first.
	for number, c := range holders {
		c.ID = hash(0, repo, uint64(number))
	}
	return changes
}

// compareHolders prefers, of changes that share a number, the one that a forge
// knows, and else the likeliest to turn out to be it.
func compareHolders(a, b *change) int {
	x, y := a.sightings[0], b.sightings[0]
	return cmp.Or(compareBools(x.isPull(), y.isPull()), compareBools(x.isMainline(), y.isMainline()), compareBools(x.onDefault(), y.onDefault()),
		compareBools(x.Forge == schemas.ForgeGitHub, y.Forge == schemas.ForgeGitHub), compareRanks(y, x), cmp.Compare(a.ID, b.ID))
}

func (c *change) holdOwnKeys() {
	c.Keys = make([]Key, 0, 8)
	for _, s := range c.sightings {
		c.hold(s.handle)
		c.Keys = append(c.Keys, s.keys...)
		if s.isPull() && s.pull.MergeSHA != "" {
			c.hold(commitKey(s.pull.MergeSHA))
		}
	}
	if c.identity.number != 0 {
		c.hold(numberKey(c.identity.number))
	} else {
		c.hold(c.identity.key)
	}
}

// compareRanks orders sightings by whose word counts: most a forge's latest, then
// the default branch's last landing.
func compareRanks(a, b *sighting) int {
	if a.isPull() || b.isPull() {
		if order := compareBools(a.isPull(), b.isPull()); order != 0 {
			return order
		}
		return compareVersions(a.record, b.record)
	}
	var none schemas.Commit
	x, y := cmp.Or(a.commit, &none), cmp.Or(b.commit, &none)
	if order := cmp.Or(compareBools(!x.OffDefault, !y.OffDefault), compareBools(x.Mainline, y.Mainline), compareCommits(x, y)); order != 0 {
		return order
	}
	return compareVersions(a.record, b.record)
}

// compareCommits puts the earlier first.
func compareCommits(a, b *schemas.Commit) int {
	return cmp.Or(cmp.Compare(schemas.TimeOf(a.CommittedAt), schemas.TimeOf(b.CommittedAt)), cmp.Compare(a.Position, b.Position), cmp.Compare(a.SHA, b.SHA))
}

package fold

import (
	"cmp"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Tally is a group of changes, with the columns that a [Census] counts.
type Tally struct {
	Author         string        `ch:"author"`
	AuthorIsName   bool          `ch:"author_is_name"`
	AuthorEmail    string        `ch:"author_email"`
	Forge          schemas.Forge `ch:"forge"`
	GerritBranches []string      `ch:"gerrit_branches"`
	// MainlineNumber is the highest of the group.
	MainlineNumber uint32 `ch:"mainline_number"`
	Changes        uint64 `ch:"changes"`
}

func tallyOf(row *schemas.ChangeRow) Tally {
	return Tally{row.Author, row.AuthorIsName, row.AuthorEmail, row.Forge, row.GerritBranches, row.MainlineNumber, 1}
}

// Census is the little that a change's row depends on in the repository as a whole.
// The zero value is that of no changes.
type Census struct {
	accounts map[account]int
	gerrit   map[string]int
	highest  map[schemas.Forge]uint32
}

type account struct{ login, address string }

func (c Census) clone() Census {
	return Census{maps.Clone(c.accounts), maps.Clone(c.gerrit), maps.Clone(c.highest)}
}

// Add counts more changes.
func (c *Census) Add(t Tally) {
	c.count(t, int(t.Changes))
	if t.MainlineNumber > c.highest[t.Forge] {
		c.highest[t.Forge] = t.MainlineNumber
	}
}

// count cannot lower the highest number, since the next highest is not known.
func (c *Census) count(t Tally, changes int) {
	if c.accounts == nil {
		*c = Census{map[account]int{}, map[string]int{}, map[schemas.Forge]uint32{}}
	}
	if !t.AuthorIsName && t.AuthorEmail != "" {
		c.accounts[account{t.Author, t.AuthorEmail}] += changes
	}
	for _, branch := range t.GerritBranches {
		c.gerrit[branch] += changes
	}
}

// logins returns the login that each address belongs to. A pull request can carry
// someone else's commits, so a login owns only the address that most of its changes have.
func (c Census) logins() map[string]string {
	outranks := func(a, b account) bool {
		return cmp.Or(cmp.Compare(c.accounts[a], c.accounts[b]), cmp.Compare(b.address, a.address), cmp.Compare(b.login, a.login)) > 0
	}
	commonest, logins := map[string]account{}, map[string]string{}
	for candidate, changes := range c.accounts {
		if changes > 0 && outranks(candidate, commonest[candidate.login]) {
			commonest[candidate.login] = candidate
		}
	}
	for _, owned := range commonest {
		if rival, taken := logins[owned.address]; !taken || outranks(owned, account{rival, owned.address}) {
			logins[owned.address] = owned.login
		}
	}
	return logins
}

// namePeople lets a git name give way to the login that has its address.
func (c Census) namePeople(changes []*change) {
	logins := c.logins()
	for _, change := range changes {
		if change.Person = change.Author; change.AuthorIsName && change.AuthorEmail != "" {
			change.Person = cmp.Or(logins[change.AuthorEmail], change.Author)
			change.hold(offer(ofAddress, change.AuthorEmail, 0))
		}
	}
}

// reach is the highest number that can be the repository's own.
func (c Census) reach(forge schemas.Forge) uint64 {
	if highest := c.highest[forge]; highest > 0 {
		return 1000 + 2*uint64(highest)
	}
	return math.MaxUint32
}

// magnitude grows by 64 each time that the number doubles.
func magnitude(number uint64) uint64 { return uint64(math.Float32bits(float32(number)) >> 17) }

// placeNumbers decides which repository each change's number counts in. Imported
// history gives itself away by lying off the mainline with a number that another
// change has, or that the repository is far from reaching.
func (c Census) placeNumbers(changes []*change) {
	type number struct {
		forge schemas.Forge
		pr    schemas.Number
	}
	isOwn := func(c *change) bool { return c.PR == 0 || c.Mainline || c.sightings[0].isPull() }
	strays := map[number]bool{}
	for _, change := range changes {
		if !isOwn(change) {
			strays[number{change.Forge, change.PR}] = true
		}
	}
	for _, change := range changes {
		if isOwn(change) {
			delete(strays, number{change.Forge, change.PR})
		}
	}
	for _, change := range changes {
		home := cmp.Or(change.otherRepo(), change.Repo)
		if home == change.Repo && !isOwn(change) {
			change.hold(offer(ofStrayNumber, string(change.Forge), magnitude(uint64(change.PR))))
			if !strays[number{change.Forge, change.PR}] || uint64(change.PR) > c.reach(change.Forge) {
				home = ""
			}
		}
		change.settleIn(home)
	}
}

func (c *change) otherRepo() (repo string) {
	if c.identity != (identity{number: c.identity.number}) {
		for _, s := range c.sightings {
			repo = max(repo, s.otherRepo)
		}
	}
	return repo
}

// settleIn fills the columns that depend on the repository that the change's numbers count in.
func (c *change) settleIn(home string) {
	if c.home = home; c.PR != 0 && home != "" {
		c.PRRepo, c.URL = home, c.page()
	}
	for _, ref := range c.refs {
		row := &schemas.RefRow{SHA: c.SHA, Relation: ref.Relation, TargetRepo: ref.Repo, TargetNumber: schemas.Number(ref.Number), TargetSHA: ref.SHA, TargetTitle: ref.Title}
		if ref.Repo == "" {
			if row.TargetRepo = home; ref.Number == 0 {
				row.TargetRepo = c.Repo
			}
		}
		c.adopt(row)
	}
}

// page returns the address of the pull request, where that can be known.
func (c *change) page() string {
	host, path := splitHost(c.home)
	prefix, number := "https://", strconv.FormatUint(uint64(c.PR), 10)
	switch isHosted := host != "" && path != ""; {
	case c.Forge == schemas.ForgeGitHub && host == "" && strings.Contains(path, "/"):
		return "https://github.com/" + path + "/pull/" + number
	case c.Forge == schemas.ForgeGitHub && isHosted && c.sightings[0].isPull():
		return prefix + c.home + "/pull/" + number
	case c.Forge == schemas.ForgeGitLab && isHosted:
		return prefix + c.home + "/-/merge_requests/" + number
	case c.Forge == schemas.ForgeBitbucket && isHosted && host == "bitbucket.org":
		return prefix + c.home + "/pull-requests/" + number
	case c.Forge == schemas.ForgeGitea && isHosted:
		return prefix + c.home + "/pulls/" + number
	case c.Forge == schemas.ForgeGerrit:
		for _, trailer := range c.Trailers {
			if trailer.Key == "Reviewed-on" && (strings.HasPrefix(trailer.Value, prefix) || strings.HasPrefix(trailer.Value, "http://")) {
				return trailer.Value
			}
		}
	}
	return ""
}

// Disturbed returns the keys of the rows that may differ between two censuses, or
// says that any row may.
func Disturbed(before, after Census) (keys []Key, everything bool) {
	was, is := before.logins(), after.logins()
	for _, logins := range []map[string]string{was, is} {
		for address := range logins {
			if was[address] != is[address] {
				keys = append(keys, offer(ofAddress, address, 0))
			}
		}
	}
	for _, census := range []Census{before, after} {
		for branch := range census.gerrit {
			// The commits that this makes changes of have no rows yet, and so no keys.
			everything = everything || (before.gerrit[branch] > 0) != (after.gerrit[branch] > 0)
		}
		for forge := range census.highest {
			low, high := min(before.reach(forge), after.reach(forge)), max(before.reach(forge), after.reach(forge))
			for m := magnitude(low); low < high && m <= magnitude(high); m++ {
				keys = append(keys, offer(ofStrayNumber, string(forge), m))
			}
		}
	}
	return keys, everything
}

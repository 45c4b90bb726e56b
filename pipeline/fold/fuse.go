package fold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// nobody stands in where no sighting meets a condition, and knows nothing.
var nobody = &sighting{Change: &schemas.Change{}}

// best returns the sighting whose word counts most among those that meet a condition.
func (c *change) best(meets func(*sighting) bool) *sighting {
	if i := slices.IndexFunc(c.sightings, meets); i >= 0 {
		return c.sightings[i]
	}
	return nobody
}

func (c *change) has(meets func(*sighting) bool) bool { return c.best(meets) != nobody }

// bestPull is best for a forge's reports. It returns an empty one if none meets the condition.
func (c *change) bestPull(meets func(*schemas.Pull) bool) (*sighting, *schemas.Pull) {
	s := c.best(func(s *sighting) bool { return s.isPull() && meets(s.pull) })
	return s, cmp.Or(s.pull, &unreported)
}

var unreported schemas.Pull

// described returns the best sighting that has a description. All that was read from
// a text is taken from that one, so that an edit also takes references and notes away.
func (c *change) described() *sighting {
	if s := c.best((*sighting).isDescribed); s != nobody {
		return s
	}
	return c.sightings[0]
}

func (c *change) titled() *sighting { return c.best(func(s *sighting) bool { return s.Title != "" }) }

func (c *change) describedPull() *sighting {
	return c.best(func(s *sighting) bool { return s.isPull() && s.isDescribed() })
}

// pool joins the lists of all sightings, in an order that depends on nothing but the lists.
func pool[T comparable](c *change, compare func(T, T) int, listOf func(*sighting) []T) []T {
	if len(c.sightings) == 1 {
		return listOf(c.sightings[0])
	}
	lists := make([][]T, len(c.sightings))
	for i, s := range c.sightings {
		lists[i] = listOf(s)
	}
	slices.SortFunc(lists, func(a, b []T) int { return slices.CompareFunc(a, b, compare) })
	return slices.Concat(lists...)
}

func when[T any](condition bool, list []T) []T {
	if condition {
		return list
	}
	return nil
}

// fuse gives each column the best value that any sighting knew.
func (c *change) fuse() {
	c.fuseLandings()
	c.fuseText()
	c.fuseRefs()
	c.fusePeople()
	c.fuseTimes()
	c.fuseSize()
}

func (c *change) fuseLandings() {
	for _, s := range c.sightings {
		c.Sources = append(c.Sources, s.sources...)
		if s.isCommit() {
			c.commits, c.Branch, c.Mainline = append(c.commits, s.commit), cmp.Or(c.Branch, s.commit.Branch), c.Mainline || s.commit.Mainline
		}
		if s.showsGerrit() {
			c.GerritBranches = distinct(c.GerritBranches, []string{s.branch()})
		}
	}
	slices.Sort(c.Sources)
	c.Sources, c.Branch = slices.Compact(c.Sources), cmp.Or(c.Branch, c.best(func(s *sighting) bool { return s.branch() != "" }).branch())
	if len(c.commits) > 0 {
		c.SHA = c.commits[0].SHA
	} else {
		_, pull := c.bestPull(func(p *schemas.Pull) bool { return p.MergeSHA != "" })
		c.SHA, c.Mainline = pull.MergeSHA, c.sightings[0].isPull()
	}
	if c.Mainline && c.identity.otherRepo == "" {
		c.MainlineNumber = c.identity.number
	}

	first := c.sightings[0]
	if c.Dialect, c.Forge = first.Dialect, first.Forge; first.claimed > 0 {
		c.Dialect, c.Forge = schemas.DialectGitHub, schemas.ForgeGitHub
	}
	c.Dialect = cmp.Or(c.best(func(s *sighting) bool { return s.isCommit() && s.claimed == 0 }).Dialect, c.Dialect)

	slices.SortFunc(c.commits, compareCommits)
	c.commits = slices.Compact(c.commits)
	for _, commit := range c.commits {
		if len(commit.Tags) == 0 {
			continue
		}
		if at := schemas.TimeOf(commit.TaggedAt); c.FirstTag == "" || cmp.Or(cmp.Compare(at, c.ReleasedAt), cmp.Compare(commit.Tags[0], c.FirstTag)) < 0 {
			c.FirstTag, c.ReleasedAt = commit.Tags[0], at
		}
	}
	c.EarliestTags = distinct(pool(c, strings.Compare, func(s *sighting) []string {
		if s.isCommit() {
			return s.commit.Tags
		}
		return nil
	}))
}

func (c *change) fuseText() {
	described, titled := c.described(), c.titled()
	c.Title, c.Type, c.Scope = titled.Title, titled.Type, titled.Scope
	c.Body, c.Sections, c.ReleaseNote, c.NoteState = described.Body, described.Sections, described.ReleaseNote, described.NoteState
	c.Mentions, c.Teams, c.TrackerKeys = described.Mentions, described.Teams, described.TrackerKeys
	c.Breaking, c.IsRevert, c.IsReland = described.Breaking || titled.Breaking, described.IsRevert || titled.IsRevert, described.IsReland || titled.IsReland
	c.SourceBranch = c.best(func(s *sighting) bool { return s.SourceBranch != "" }).SourceBranch
	c.Batch = c.best(func(s *sighting) bool { return len(s.Batch) > 0 }).Batch
	comparePairs := func(a, b schemas.Pair) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value)) }
	c.Trailers = distinct(pool(c, comparePairs, func(s *sighting) []schemas.Pair { return when(!s.isPull(), s.Trailers) }), c.describedPull().Trailers)
	for _, command := range described.Commands {
		c.adopt(&schemas.CommandRow{SHA: c.SHA, Command: command.Key, Args: command.Value})
	}

	// A forge's labels outrank those that commands in the text ask for.
	c.Labels = described.Labels
	if _, pull := c.bestPull(func(p *schemas.Pull) bool { return p.Labels != nil }); pull.Labels != nil {
		c.Labels = slices.Sorted(slices.Values(pull.Labels))
	}
	c.SIGs, c.Kinds, c.Areas = withPrefix(c.Labels, "sig/"), withPrefix(c.Labels, "kind/"), withPrefix(c.Labels, "area/")
	c.ActionRequired = described.ActionRequired || slices.Contains(c.Labels, "release-note-action-required")
}

func withPrefix(labels []string, prefix string) (rests []string) {
	for _, label := range labels {
		if rest, found := strings.CutPrefix(label, prefix); found {
			rests = append(rests, rest)
		}
	}
	return rests
}

// fuseRefs lets a forge's description replace the copy of it in a merge message.
// A commit's own words still count, since GitHub acts on them too.
func (c *change) fuseRefs() {
	compareRefs := func(a, b schemas.Ref) int {
		return cmp.Or(cmp.Compare(a.Relation, b.Relation), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Number, b.Number), cmp.Compare(a.SHA, b.SHA), cmp.Compare(a.Title, b.Title))
	}
	replaced := c.describedPull() != nobody
	ofCommits := pool(c, compareRefs, func(s *sighting) []schemas.Ref {
		return when(s.isCommit() && (!replaced || s.commit.Parents == 1 || !s.isDescribed()), s.Refs)
	})
	c.refs = distinct(c.described().Refs, c.linkedByHand(), ofCommits, when(!replaced, c.best((*sighting).isPull).Refs))
}

// linkedByHand lists the issues that a forge says it closes and its text does not
// name. Those that the text names go with the text, so that an edit can take them back.
func (c *change) linkedByHand() (refs []schemas.Ref) {
	s, pull := c.bestPull(func(p *schemas.Pull) bool { return p.Closes != nil })
	for _, issue := range pull.Closes {
		ref := schemas.Ref{Relation: schemas.Closes, Repo: issue.Repo, Number: issue.Number}
		if ref.Repo == s.record.Event.Repo {
			ref.Repo = ""
		}
		if !slices.Contains(s.Refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func (c *change) fusePeople() {
	authored := c.best(func(s *sighting) bool { return s.Author != "" })
	c.Author, c.AuthorIsName, c.IsBot = authored.Author, authored.AuthorIsName, authored.IsBot
	for _, s := range c.sightings {
		c.AuthorEmail, c.Company, c.MergedBy = cmp.Or(c.AuthorEmail, s.AuthorEmail), cmp.Or(c.Company, s.Company), cmp.Or(c.MergedBy, s.MergedBy)
	}
	if landed := c.best((*sighting).isCommit); landed != nobody {
		c.RawAuthor = landed.commit.RawAuthor.Name
	}
	reviewed, _ := c.bestPull(func(p *schemas.Pull) bool { return p.Reviews != nil })
	c.Reviewers = distinct(reviewed.Reviewers, pool(c, strings.Compare, func(s *sighting) []string { return when(!s.isPull(), s.Reviewers) }))
	c.CoAuthors = distinct(pool(c, strings.Compare, func(s *sighting) []string { return when(s.isCommit(), s.CoAuthors) }), c.describedPull().CoAuthors)

	_, assigned := c.bestPull(func(p *schemas.Pull) bool { return p.Assignees != nil })
	c.Assignees = when(assigned.Assignees == nil, c.described().Assignees)
	for _, login := range assigned.Assignees {
		c.Assignees = append(c.Assignees, strings.ToLower(login))
	}
}

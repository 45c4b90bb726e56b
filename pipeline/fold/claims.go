package fold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// longestRebase is the most commits that one pull request's claim covers.
	longestRebase = 255
	// sameMoment is how many seconds one rebase may take.
	sameMoment = 10
)

// position is a place on a branch's first-parent line.
type position struct {
	branch string
	depth  uint32
}

// rebase is a pull request and the last commit that it may have been rebased as.
type rebase struct{ pull, tip *sighting }

// claimCommits gives a commit that names no pull request the number of the one
// that a forge reports for it. So does one titled "(#N)" with another number,
// since people type that for issues too.
func claimCommits(sightings []*sighting) {
	reporters := map[string][]*sighting{}
	for _, s := range sightings {
		if s.isPull() && s.pull.MergeSHA != "" {
			reporters[s.pull.MergeSHA] = append(reporters[s.pull.MergeSHA], s)
		}
	}
	var rebases []rebase
	loose := map[position][]*sighting{}
	for _, s := range sightings {
		if !s.isCommit() {
			continue
		}
		pulls := reporters[s.commit.SHA]
		s.confirmed = s.otherRepo == "" && slices.ContainsFunc(pulls, func(pull *sighting) bool { return pull.Number == s.Number })
		if s.confirmed || s.Number != 0 && s.Dialect != schemas.DialectSquash {
			continue
		}
		mayBeRebased := s.commit.Position > 0 && s.commit.Parents == 1
		if len(pulls) > 0 {
			pull := slices.MaxFunc(pulls, compareClaims)
			if s.claimed = pull.Number; mayBeRebased {
				rebases = append(rebases, rebase{pull, s})
			}
		} else if mayBeRebased {
			s.keys = []Key{offer(ofPosition, s.commit.Branch, uint64(s.commit.Position))}
			if len(reporters) > 0 {
				at := position{s.commit.Branch, s.commit.Position}
				loose[at] = append(loose[at], s)
			}
		}
	}
	slices.SortFunc(rebases, func(a, b rebase) int {
		return cmp.Or(cmp.Compare(a.tip.commit.Position, b.tip.commit.Position), cmp.Compare(a.pull.Number, b.pull.Number))
	})
	for _, r := range rebases {
		r.claimEarlier(loose)
	}
}

// compareClaims prefers the higher number, and of its reports the one that knows most.
func compareClaims(a, b *sighting) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.pull.Commits, b.pull.Commits), a.pull.CreatedAt.Compare(b.pull.CreatedAt),
		compareVersions(a.record, b.record))
}

// claimEarlier carries the claim back along the branch, since a forge names only a
// rebase's last commit. It goes over as many commits as the pull request had, and
// stops at one that is spoken for. One committer must have made them all.
func (r rebase) claimEarlier(loose map[position][]*sighting) {
	tip := r.tip.commit
	// A rebase makes its commits after the pull request was opened. If the tip could
	// be a squash instead, only commits of the same moment can be its fellows.
	since := int64(schemas.TimeOf(tip.CommittedAt)) - sameMoment
	if !strings.HasPrefix(tip.Committer.Name, "GitHub") && r.pull.Title != r.tip.Title {
		since = min(since, int64(schemas.TimeOf(r.pull.pull.CreatedAt)))
	}
	stopped := false
	for back := uint32(1); back < min(r.pull.pull.Commits, longestRebase, tip.Position); back++ {
		at := position{tip.Branch, tip.Position - back}
		r.tip.keys = append(r.tip.keys, ask(ofPosition, at.branch, uint64(at.depth)))
		if stopped = stopped || len(loose[at]) == 0; stopped {
			continue
		}
		for _, s := range loose[at] {
			if s.claimed == 0 && s.commit.Committer == tip.Committer && int64(schemas.TimeOf(s.commit.CommittedAt)) >= since {
				s.claimed = r.pull.Number
			}
		}
	}
}

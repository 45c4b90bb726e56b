package fold

import (
	"cmp"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// sighting is one change as one source saw it. Exactly one of commit and pull is
// set, unless it came from a text.
type sighting struct {
	*schemas.Change
	record *schemas.Record
	commit *schemas.Commit
	pull   *schemas.Pull
	handle Key
	// sources are all that saw the commit.
	sources []string
	// otherRepo is the repository that the text gives the number to, if not this one.
	otherRepo string

	// confirmed says that a forge reports this commit for the number that its text gives.
	confirmed bool
	// claimed is the number that a forge's word gives the commit instead.
	claimed uint32
	// keys join it to the commits that a rebase may have made with it.
	keys []Key
}

func (s *sighting) isCommit() bool    { return s.commit != nil }
func (s *sighting) isPull() bool      { return s.pull != nil }
func (s *sighting) isDescribed() bool { return s.NoteState != schemas.NoteUnknown }
func (s *sighting) isMainline() bool  { return s.commit != nil && s.commit.Mainline }
func (s *sighting) onDefault() bool   { return s.commit != nil && !s.commit.OffDefault }
func (s *sighting) number() uint32    { return cmp.Or(s.claimed, s.Number) }

func (s *sighting) branch() string {
	switch {
	case s.commit != nil:
		return s.commit.Branch
	case s.pull != nil:
		return s.pull.Base
	}
	return ""
}

// withoutSwept drops the commits and tags that their source did not find again in its last complete scan.
func withoutSwept(records []*schemas.Record) []*schemas.Record {
	sweeps := map[string]schemas.Instant{}
	for _, record := range records {
		if event := &record.Event; event.Kind == schemas.KindSweep {
			sweeps[event.Source] = max(sweeps[event.Source], schemas.InstantOf(event.AsOf))
		}
	}
	return slices.DeleteFunc(slices.Clone(records), func(record *schemas.Record) bool {
		event := &record.Event
		return (event.Kind == schemas.KindCommit || event.Kind == schemas.KindTag) && schemas.InstantOf(event.AsOf) < sweeps[event.Source]
	})
}

// sightingsOf lists the changes in the records. Of several readings of a commit, only the best counts.
func sightingsOf(repo Repo, records []*schemas.Record) []*sighting {
	sightings := make([]*sighting, 0, len(records))
	add := func(record *schemas.Record, sources []string) {
		event := &record.Event
		for i := 0; i < len(record.Changes) && !event.Retracted; i++ {
			s := &sighting{Change: &record.Changes[i], record: record, handle: handle(event), sources: sources}
			switch event.Kind {
			case schemas.KindCommit:
				s.commit = event.Commit
			case schemas.KindPull:
				s.pull = event.Pull
			}
			if repo.Family.Current(s.NumberRepo, 0) != repo.Name {
				s.otherRepo = s.NumberRepo
			}
			sightings = append(sightings, s)
		}
	}
	commits := slices.DeleteFunc(slices.Clone(records), func(record *schemas.Record) bool { return record.Event.Kind != schemas.KindCommit })
	for _, readings := range groupBy(commits, func(record *schemas.Record) string { return record.Event.Commit.SHA }) {
		var sources []string
		for _, reading := range readings {
			if !reading.Event.Retracted {
				sources = append(sources, reading.Event.Source)
			}
		}
		add(slices.MaxFunc(readings, compareReadings), sources)
	}
	for _, record := range records {
		if kind := record.Event.Kind; kind == schemas.KindPull || kind == schemas.KindText {
			add(record, []string{record.Event.Source})
		}
	}
	return sightings
}

// compareReadings puts git's reading of a commit above that of any other source, and then the later one.
func compareReadings(a, b *schemas.Record) int {
	return cmp.Or(compareBools(a.Event.Source == schemas.SourceGit, b.Event.Source == schemas.SourceGit), compareVersions(a, b))
}

// compareVersions is a total order of records, with the latest last.
func compareVersions(a, b *schemas.Record) int {
	if order := a.Event.AsOf.Truncate(time.Microsecond).Compare(b.Event.AsOf.Truncate(time.Microsecond)); order != 0 {
		return order
	}
	x, y := Row(a), Row(b)
	return cmp.Or(cmp.Compare(x.Parser, y.Parser), cmp.Compare(x.Digest, y.Digest), cmp.Compare(x.ID, y.ID), cmp.Compare(x.Repo, y.Repo))
}

// showsGerrit reports a sighting that only Gerrit's own merging leaves.
func (s *sighting) showsGerrit() bool {
	return s.Dialect == schemas.DialectGerrit && s.isMainline() && (s.commit.Parents > 1 || s.Number > 0)
}

// withoutStrayChangeIDs drops the commits inside merged branches that have only a
// Change-Id, unless Gerrit merges into that branch. Elsewhere a contributor's hook left it.
func withoutStrayChangeIDs(sightings []*sighting, others Census) []*sighting {
	usesGerrit := map[string]bool{}
	for _, s := range sightings {
		if s.showsGerrit() {
			usesGerrit[s.branch()] = true
		}
	}
	return slices.DeleteFunc(sightings, func(s *sighting) bool {
		return s.Dialect == schemas.DialectGerrit && s.Number == 0 && !s.isMainline() && !usesGerrit[s.branch()] && others.gerrit[s.branch()] == 0
	})
}

package fold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Repo is a repository under the name that the tables show.
type Repo struct {
	Name   string
	Family *Family
}

// Family is a set of names that renames have joined. Records are stored under the
// name that their source knew, and show under the latest name of their
// repository's id. A nil Family renames nothing.
type Family struct {
	// Names are those that records may be stored under, sorted.
	Names     []string
	sightings []schemas.NameRow
	renamed   map[storedName]string
	naming    uint64
}

// storedName has the id 0 for records that know none, as git's.
type storedName struct {
	name string
	id   uint64
}

// forgeID is a repository's id on its host.
type forgeID struct {
	host string
	id   uint64
}

func forgeIDOf(sighting schemas.NameRow) forgeID {
	host, _ := splitHost(sighting.Repo)
	return forgeID{host, sighting.RepoID}
}

// splitHost gives no host for a name on GitHub, whose owners have no dot.
func splitHost(repo string) (host, path string) {
	if host, path, _ = strings.Cut(repo, "/"); strings.Contains(host, ".") {
		return host, path
	}
	return "", repo
}

// Families returns the family of each name, once. sightings must have the latest
// row for each name and id that any of the names is joined to.
func Families(names []string, sightings []schemas.NameRow) (families []*Family) {
	byName, byID := map[string][]schemas.NameRow{}, map[forgeID][]schemas.NameRow{}
	for _, sighting := range sightings {
		byName[sighting.Repo] = append(byName[sighting.Repo], sighting)
		byID[forgeIDOf(sighting)] = append(byID[forgeIDOf(sighting)], sighting)
	}
	placed := map[string]bool{}
	for _, name := range names {
		if placed[name] {
			continue
		}
		family := &Family{Names: []string{name}}
		placed[name] = true
		for i := 0; i < len(family.Names); i++ {
			for _, sighting := range byName[family.Names[i]] {
				family.sightings = append(family.sightings, sighting)
				for _, other := range byID[forgeIDOf(sighting)] {
					if !placed[other.Repo] {
						placed[other.Repo], family.Names = true, append(family.Names, other.Repo)
					}
				}
			}
		}
		slices.Sort(family.Names)
		if len(family.sightings) > 1 {
			family.rename()
		}
		families = append(families, family)
	}
	return families
}

func (f *Family) rename() {
	slices.SortFunc(f.sightings, func(a, b schemas.NameRow) int {
		return cmp.Or(cmp.Compare(a.NamedAt, b.NamedAt), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.RepoID, b.RepoID))
	})
	holder, lastSeen := map[string]uint64{}, map[uint64]schemas.NameRow{}
	for _, sighting := range f.sightings {
		holder[sighting.Repo], lastSeen[sighting.RepoID] = sighting.RepoID, sighting
	}
	f.renamed = map[storedName]string{}
	for _, sighting := range f.sightings {
		last := lastSeen[sighting.RepoID]
		shown := last.Repo
		if holder[last.Repo] != last.RepoID {
			shown = setApart(last)
		}
		f.renamed[storedName{sighting.Repo, sighting.RepoID}] = shown
		if holder[sighting.Repo] == sighting.RepoID {
			f.renamed[storedName{sighting.Repo, 0}] = shown
		}
	}
	for stored, shown := range f.renamed {
		f.naming += hash(hash(0, shown, 0), stored.name, stored.id)
	}
}

// setApart names a repository whose last known name has passed to another.
func setApart(last schemas.NameRow) string { return fmt.Sprint(last.Repo, "~", last.RepoID) }

// Current returns the name under which a record shows.
func (f *Family) Current(name string, id uint64) string {
	if f == nil {
		return name
	}
	return cmp.Or(f.renamed[storedName{name, id}], name)
}

// Naming is a hash that changes whenever Current does. It is 0 where nothing was ever renamed.
func (f *Family) Naming() uint64 {
	if f == nil {
		return 0
	}
	return f.naming
}

// Shown returns the names that the family's records show under.
func (f *Family) Shown() []string {
	if f.renamed == nil {
		return f.Names
	}
	return slices.Compact(slices.Sorted(maps.Values(f.renamed)))
}

// EverShown returns all names that the family's records may have shown under.
func (f *Family) EverShown() []string {
	names := slices.Clone(f.Names)
	for _, sighting := range f.sightings {
		names = append(names, setApart(sighting))
	}
	return names
}

// Members returns the names and ids whose records show under a name. The id is 0 for records that know none.
func (f *Family) Members(shown string) (members []schemas.NameRow) {
	candidates := slices.Clone(f.sightings)
	for _, name := range f.Names {
		candidates = append(candidates, schemas.NameRow{Repo: name})
	}
	return slices.DeleteFunc(candidates, func(member schemas.NameRow) bool { return f.Current(member.Repo, member.RepoID) != shown })
}

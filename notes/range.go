package notes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Repository is what is known of a repository before its changes are read.
type Repository struct {
	Name string
	// Loaded names, unless Swept, the repositories that there are, this one included if anything of it is stored.
	Loaded []string
	// Swept says that a scan of the whole history has arrived in full.
	Swept bool
	// Cursor is the git source's. A load through Kafka leaves it zero.
	Cursor struct {
		Edges      uint64 `json:"edges"`
		Unfinished bool   `json:"unfinished"`
	}
	// Tags are in order of time.
	Tags []Tag
}

// Tag is a row of `releases`.
type Tag struct {
	Name     string     `ch:"tag"`
	SHA      string     `ch:"sha"`
	TaggedAt *time.Time `ch:"tagged_at"`
	Parents  []string   `ch:"parents"`
	Base     uint32     `ch:"reach"`
}

// Range is FROM..TO as git means it: what TO contains and FROM does not.
type Range struct {
	Repo     string
	from, to Tag
	tags     map[string]Tag
	// before has the commits of FROM and of the tags in its history, and upTo those of TO.
	before, upTo map[string]bool
}

// Range finds two tags, and refuses them unless all that lies between is loaded.
// An empty from is the start of history.
func (r *Repository) Range(from, to string) (*Range, error) {
	if err := r.checkLoaded(); err != nil {
		return nil, err
	}
	span := &Range{Repo: r.Name, tags: map[string]Tag{}}
	for _, tag := range r.Tags {
		span.tags[tag.Name] = tag
	}
	var err error
	if from != "" {
		if span.from, span.before, err = span.history(from); err != nil {
			return nil, err
		}
	}
	if span.to, span.upTo, err = span.history(to); err != nil {
		return nil, err
	}
	if span.before[span.to.SHA] && span.from.SHA != span.to.SHA {
		return nil, fmt.Errorf("%[1]s comes after %[2]s; did you mean %[2]s..%[1]s?", from, to)
	}
	return span, nil
}

func (r *Repository) checkLoaded() error {
	switch {
	case r.Cursor.Edges != 0:
		return fmt.Errorf("%s was loaded from a shallow clone, which cannot tell what a release contains; run `git fetch --unshallow` and load it again", r.Name)
	case r.Cursor.Unfinished:
		return unfinished(r.Name, "its last load has not ended")
	case r.Swept:
		return nil
	case slices.Contains(r.Loaded, r.Name):
		return fmt.Errorf("the git history of %s is not fully loaded; wait for a load that is under way, in Kafka too, or run `mergehouse backfill` on a clone that is not shallow", r.Name)
	}
	return fmt.Errorf("nothing is stored for %s; %s", r.Name, suggest(r.Name, r.Loaded, "load it with `mergehouse backfill`"))
}

func unfinished(repo, sign string) error {
	return fmt.Errorf("%s is not fully loaded: %s; wait for a load that is under way, in Kafka too, or run `mergehouse backfill` again", repo, sign)
}

// history returns a tag, and the commits of it and of the tags that it descends from.
func (r *Range) history(name string) (Tag, map[string]bool, error) {
	tip, found := r.tags[strings.TrimPrefix(name, "refs/tags/")]
	if !found {
		advice := "if it is new, run `git fetch --tags` and `mergehouse backfill` again; a branch or commit must be tagged first"
		return tip, nil, fmt.Errorf("%s has no loaded tag %s; %s", r.Repo, name, suggest(name, slices.Collect(maps.Keys(r.tags)), advice))
	}
	commits := map[string]bool{tip.SHA: true}
	for queue := slices.Clone(tip.Parents); len(queue) > 0; queue = queue[1:] {
		tag, found := r.tags[queue[0]]
		if !found {
			return tip, nil, unfinished(r.Repo, "the tag "+queue[0]+" has not arrived")
		}
		if !commits[tag.SHA] {
			commits[tag.SHA], queue = true, append(queue, tag.Parents...)
		}
	}
	return tip, commits, nil
}

// suggest puts the names that are closest to what was typed before the advice.
func suggest(typed string, names []string, advice string) string {
	const maxNames, maxTyped = 3, 200
	typed = strings.ToLower(typed[:min(len(typed), maxTyped)])
	distances := map[string]int{}
	for _, name := range names {
		lower := strings.ToLower(name)
		if strings.HasSuffix(lower, typed) {
			distances[name] = 0 // only the "v" or the owner was left out
		} else if distance := levenshtein.ComputeDistance(typed, lower); distance <= max(2, len(typed)/4) || strings.HasPrefix(lower, typed) {
			distances[name] = distance
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(len(a), len(b)), cmp.Compare(b, a))
	})
	if len(near) == 0 {
		return advice
	}
	return "did you mean " + strings.Join(near[:min(len(near), maxNames)], " or ") + "? Otherwise, " + advice
}

func (r *Range) holds(commit Commit) bool {
	contains := func(end Tag, history map[string]bool) bool {
		return r.reaches(history, commit) || commit.HeldFrom > 0 && end.Base >= commit.HeldFrom
	}
	return contains(r.to, r.upTo) && !contains(r.from, r.before)
}

func (r *Range) reaches(history map[string]bool, commit Commit) bool {
	return slices.ContainsFunc(commit.Tags, func(name string) bool { return history[r.tags[name].SHA] })
}

// checkArrived looks for a later scan of which only the commits have come, since its tags follow them.
func (r *Range) checkArrived(commit Commit) error {
	for _, name := range commit.Tags {
		if _, found := r.tags[name]; !found {
			return unfinished(r.Repo, "the tag "+name+" has not arrived")
		}
	}
	for _, end := range []Tag{r.from, r.to} {
		if commit.SHA == end.SHA && !r.reaches(map[string]bool{end.SHA: true}, commit) {
			return unfinished(r.Repo, "the tag "+end.Name+" is being moved or deleted")
		}
	}
	return nil
}

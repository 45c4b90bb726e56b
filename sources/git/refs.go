package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ref is a branch or a tag, peeled to its commit.
type ref struct {
	Name string `json:"name"`
	SHA  string `json:"sha"`
	// Time is when a tag was made.
	Time int64 `json:"time,omitempty"`
}

// refs are the tips of the history to load.
type refs struct {
	// Branches has the default branch first, then the others by name.
	Branches []ref `json:"branches"`
	// Tags are in order of time.
	Tags []ref `json:"tags"`
}

func (r refs) equal(other refs) bool {
	return slices.Equal(r.Branches, other.Branches) && slices.Equal(r.Tags, other.Tags)
}

func (r refs) tips() []string {
	var tips []string
	for _, ref := range slices.Concat(r.Branches, r.Tags) {
		tips = append(tips, ref.SHA)
	}
	return tips
}

// listing is every ref that could be loaded.
type listing struct {
	local, remote map[string]string // branch name to commit
	tags          []ref
	// head and remoteHead name the checked-out branch and the origin's default.
	head, remoteHead string
}

func (r *repository) list(ctx context.Context) (*listing, error) {
	const format = "%(refname)%00%(objecttype)%00%(objectname)%00%(type)%00%(object)%00%(creatordate:unix)%00%(symref)%00%(HEAD)"
	text, err := r.output(ctx, nil, "for-each-ref", "--format="+format, "refs/heads", "refs/remotes/origin", "refs/tags")
	if err != nil {
		return nil, err
	}
	found := &listing{local: map[string]string{}, remote: map[string]string{}}
	for line := range strings.Lines(validText(text)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		name, kind, sha, target := fields[0], cmp.Or(fields[3], fields[1]), cmp.Or(fields[4], fields[2]), fields[6]
		if kind == "tag" { // a tag of a tag
			if peeled, err := r.output(ctx, nil, "rev-parse", "--verify", sha+"^{commit}"); err == nil {
				kind, sha = "commit", peeled
			}
		}
		if kind != "commit" {
			continue
		}
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			made, _ := strconv.ParseInt(fields[5], 10, 64)
			found.tags = append(found.tags, ref{Name: tag, SHA: sha, Time: made})
		} else if branch, isLocal := strings.CutPrefix(name, "refs/heads/"); isLocal {
			if found.local[branch] = sha; fields[7] == "*" {
				found.head = branch
			}
		} else if name == "refs/remotes/origin/HEAD" {
			found.remoteHead = strings.TrimPrefix(target, "refs/remotes/origin/")
		} else {
			found.remote[strings.TrimPrefix(name, "refs/remotes/origin/")] = sha
		}
	}
	return found, nil
}

// refs picks the default branch, and the branches and tags that the selection asks for.
func (r *repository) refs(ctx context.Context, selection Selection) (refs, error) {
	found, err := r.list(ctx)
	if err != nil {
		return refs{}, err
	}
	all := maps.Clone(found.remote)
	maps.Copy(all, found.local)
	names := slices.Sorted(maps.Keys(all))

	// In a work tree, HEAD is only the branch that someone is working on.
	candidates := []string{found.remoteHead, "main", "master", found.head}
	if r.bare {
		candidates = []string{found.head, found.remoteHead, "main", "master"}
	}
	var chosen refs
	first := slices.IndexFunc(candidates, func(name string) bool { return all[name] != "" })
	switch {
	case first >= 0:
		chosen.Branches = []ref{{Name: candidates[first]}}
	case len(names) == 1:
		chosen.Branches = []ref{{Name: names[0]}}
	default:
		if detached, err := r.output(ctx, nil, "rev-parse", "--verify", "HEAD^{commit}"); err == nil {
			chosen.Branches = []ref{{Name: "HEAD", SHA: detached}}
		} else if len(names) > 0 {
			return refs{}, fmt.Errorf("it has %d branches and no default: set one with `git symbolic-ref HEAD refs/heads/NAME`", len(names))
		}
	}
	for _, name := range names {
		if name != chosen.Branches[0].Name && matchesAny(selection.Branches, name) {
			chosen.Branches = append(chosen.Branches, ref{Name: name})
		}
	}
	for i, branch := range chosen.Branches {
		chosen.Branches[i].SHA = cmp.Or(branch.SHA, r.furtherTip(ctx, found.local[branch.Name], found.remote[branch.Name]))
	}
	chosen.Tags = slices.DeleteFunc(found.tags, func(tag ref) bool { return !selection.keeps(tag.Name) })
	slices.SortFunc(chosen.Tags, func(a, b ref) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Name, b.Name)) })
	return chosen, nil
}

// furtherTip prefers the origin's copy of a branch, unless the local one has gone on from it.
func (r *repository) furtherTip(ctx context.Context, local, remote string) string {
	if local == "" || remote == "" || local == remote {
		return cmp.Or(local, remote)
	}
	if _, err := r.output(ctx, nil, "merge-base", "--is-ancestor", remote, local); err == nil {
		return local
	}
	return remote
}

var prerelease = regexp.MustCompile(`(?i)(^|[^a-z])(alpha|beta|rc|pre|preview|dev|snapshot|nightly|canary)([^a-z]|$)|\d[ab]\d+$`)

// matchesAny matches as git's own globs do, with * taking slashes too.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matched
	})
}

// holds reports whether the repository has all of these commits.
func (r *repository) holds(ctx context.Context, commits []string) bool {
	_, err := r.output(ctx, commits, "rev-list", "--no-walk", "--quiet", "--stdin")
	return len(commits) == 0 || err == nil
}

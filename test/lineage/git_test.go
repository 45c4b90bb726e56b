package lineage_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/notes"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/sample"
)

var (
	clone   = flag.String("clone", "", "compare with git on this clone, not on a generated history")
	changes = flag.Int("changes", 40, "how many changes to sample")
	ranges  = flag.Int("ranges", 4, "how many ranges to sample")
)

// comparison holds one loaded clone, and asks git the questions that the tables answer.
type comparison struct {
	program
	dir    string
	random *rand.Rand
	// landings has the commits of each change.
	landings map[string][]string
}

func (c comparison) git(args ...string) []string {
	return strings.Fields(gitrepo.Git(c.t, "", append([]string{"-C", c.dir}, args...)...))
}

func (c comparison) rows(query string) (rows [][]string) {
	for line := range strings.Lines(c.run("query", query)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows
}

func newComparison(t *testing.T, dir string) comparison {
	c := comparison{newProgram(t), dir, rand.New(rand.NewPCG(1, 1)), map[string][]string{}}
	c.run("backfill", "--repo", "example/clone", c.dir)
	for _, row := range c.rows("SELECT change_id, sha FROM landings") {
		c.landings[row[0]] = append(c.landings[row[0]], row[1])
	}
	return c
}

func TestAgreesWithGit(t *testing.T) {
	t.Parallel()
	dir := *clone
	if dir == "" {
		dir = filepath.Join(t.TempDir(), "sample.git")
		if _, err := sample.Repository(dir, sample.Options{Changes: 1500}); err != nil {
			t.Fatal(err)
		}
	}
	c := newComparison(t, dir)
	c.compareTags()
	c.compareRanges()
}

func (c comparison) compareTags() {
	sampled := c.rows("SELECT change_id, first_tag FROM merges ORDER BY cityHash64(sha, pr) LIMIT " + strconv.Itoa(*changes))
	var ids []string
	for _, row := range sampled {
		ids = append(ids, row[0])
	}
	released := map[string][]string{}
	for _, row := range c.rows("SELECT change_id, tag FROM merge_releases WHERE repo = 'example/clone' AND tag != '' AND change_id IN (" + strings.Join(ids, ",") + ")") {
		released[row[0]] = append(released[row[0]], row[1])
	}
	// Backports add releases that git cannot find from the change's own commits.
	copies := map[string][]string{}
	for _, row := range c.rows("SELECT change_id, by_sha FROM lineage WHERE change_id IN (" + strings.Join(ids, ",") + ")") {
		copies[row[0]] = append(copies[row[0]], row[1])
	}

	oldest, unreleased := 0, 0
	for _, row := range sampled {
		id, got := row[0], row[1]
		tags := c.containing(c.landings[id])
		if want := c.first(c.landings[id]); got != want {
			c.t.Errorf("%s: first_tag is %q, and git says %q", c.landings[id], got, want)
		}
		switch {
		case len(tags) == 0:
			unreleased++
		case got == tags[0]:
			oldest++
		default:
			c.t.Logf("%s: first_tag is %s, though %s, which descends from it, is dated no later", c.landings[id], got, tags[0])
		}
		if !slices.Equal(copies[id], c.landings[id]) {
			tags = c.containing(copies[id])
		}
		if slices.Sort(tags); !slices.Equal(tags, slices.Sorted(slices.Values(released[id]))) {
			c.t.Errorf("%s: merge_releases has %s, and git says %s", c.landings[id], released[id], tags)
		}
	}
	c.t.Logf("%d changes: %d in no release, and %d whose first_tag is also the oldest tag that contains them", len(sampled), unreleased, oldest)
}

// byDate lists tags as "NAME:DATE:COMMIT".
var byDate = []string{"tag", "--sort=refname", "--sort=creatordate", "--format=%(refname:strip=2):%(creatordate:unix):%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"}

func (c comparison) containing(commits []string) (tags []string) {
	args := slices.Clone(byDate)
	for _, commit := range commits {
		args = append(args, "--contains", commit)
	}
	for _, tag := range c.git(args...) {
		tags = append(tags, strings.Split(tag, ":")[0])
	}
	return tags
}

// first is the oldest tag that contains one of the commits while no tag on an ancestor of it does.
func (c comparison) first(commits []string) string {
	var firsts [][]string
	for _, commit := range commits {
		var tags [][]string
		tagged := map[string]bool{}
		for _, tag := range c.git(append(slices.Clone(byDate), "--contains", commit)...) {
			fields := strings.Split(tag, ":")
			tags, tagged[fields[2]] = append(tags, fields), true
		}
		for _, tag := range tags {
			between := append(c.git("rev-list", tag[2], "^"+commit), commit)
			if !slices.ContainsFunc(between, func(other string) bool { return other != tag[2] && tagged[other] }) {
				firsts = append(firsts, tag)
				break
			}
		}
	}
	if len(firsts) == 0 {
		return ""
	}
	return slices.MinFunc(firsts, func(a, b []string) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) })[0]
}

// compareRanges takes tags that are close in time, so many are on different branches.
func (c comparison) compareRanges() {
	var tags []string
	for _, tag := range slices.CompactFunc(c.git(byDate...), func(a, b string) bool { return strings.Split(a, ":")[2] == strings.Split(b, ":")[2] }) {
		tags = append(tags, strings.Split(tag, ":")[0])
	}
	done, total, crossing := 0, 0, 0
	for _, i := range c.random.Perm(len(tags)) {
		if done == *ranges {
			break
		}
		from, to := "refs/tags/"+tags[i], "refs/tags/"+tags[min(i+1+c.random.IntN(3), len(tags)-1)]
		inRange := c.git("rev-list", from+".."+to)
		if len(inRange) == 0 {
			continue
		}
		done++
		if len(c.git("rev-list", "-1", to+".."+from)) > 0 {
			crossing++
		}
		total += c.compareRange(from+".."+to, inRange)
	}
	if total == 0 {
		c.t.Error("no range had a change to compare")
	}
	c.t.Logf("%d ranges, %d of them across branches, with %d changes", done, crossing, total)
}

func (c comparison) compareRange(span string, commits []string) int {
	var got notes.Notes
	if err := json.Unmarshal([]byte(c.run("notes", "--format", "json", "example/clone", span)), &got); err != nil {
		c.t.Fatal(err)
	}
	inRange, named := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		inRange[commit] = true
	}
	for _, section := range got.Sections {
		for _, entry := range section.Entries {
			named[entry.SHA] = true
		}
	}
	for _, omitted := range got.Omitted {
		named[omitted.SHA] = true
	}
	want := 0
	for landed := range maps.Values(c.landings) {
		if slices.ContainsFunc(landed, func(commit string) bool { return inRange[commit] }) {
			if want++; !slices.ContainsFunc(landed, func(commit string) bool { return named[commit] }) {
				c.t.Errorf("%s lacks %s", span, landed)
			}
		}
	}
	for commit := range named {
		if !inRange[commit] {
			c.t.Errorf("%s has %s, and git does not", span, commit)
		}
	}
	if got.Changes != want {
		c.t.Errorf("%s has %d changes, and git finds %d", span, got.Changes, want)
	}
	return want
}

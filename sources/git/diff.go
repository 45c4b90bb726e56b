package git

import (
	"context"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// maxFiles bounds the paths listed for one commit. Its totals stay exact.
	maxFiles = 20000
	// After this many failures in a row the clone plainly has no files, and a git
	// for every further commit would only waste time.
	maxFailuresInARow = 50
	// diffEnd is no commit id, so diff-tree echoes it: all before it is complete.
	diffEnd = "/"
)

// differ measures commits against their first parents.
type differ struct {
	repo     *repository
	failures int
	// unknown counts the commits whose objects the clone lacks.
	unknown int
}

// diffRequest is a commit to measure, with its first parent if it has one.
type diffRequest struct {
	commit *schemas.Commit
	parent string
}

// measure fills in each commit's Diff. Git dies at a missing object, so that
// commit is left unknown and another git takes the rest.
func (d *differ) measure(ctx context.Context, requests []diffRequest) error {
	for len(requests) > 0 && d.failures < maxFailuresInARow {
		var input []string
		for _, request := range requests {
			input = append(input, strings.TrimSpace(request.commit.SHA+" "+request.parent), diffEnd)
		}
		text, _ := d.repo.command(ctx, input, "diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--numstat",
			"--find-renames", "-l1000", "--diff-algorithm=myers", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none").Output()
		if err := ctx.Err(); err != nil {
			return err
		}
		diffs := parseDiffs(validText(string(text)))
		for i, diff := range diffs {
			requests[i].commit.Diff, d.failures = diff, 0
		}
		if requests = requests[len(diffs):]; len(requests) > 0 {
			requests, d.failures, d.unknown = requests[1:], d.failures+1, d.unknown+1
		}
	}
	d.unknown += len(requests)
	return nil
}

// parseDiffs reads `--numstat -z` output: "ADDED\tREMOVED\tPATH\0", where a rename
// has no PATH and is followed by "OLD\0NEW\0", and a binary file has "-" for counts.
func parseDiffs(text string) []*schemas.Diff {
	var diffs []*schemas.Diff
	diff := new(schemas.Diff)
	next := func(end string) (field string) {
		field, text, _ = strings.Cut(text, end)
		return field
	}
	for text != "" {
		if strings.HasPrefix(text, diffEnd) {
			next("\n")
			diffs, diff = append(diffs, diff), new(schemas.Diff)
			continue
		}
		added, err := strconv.ParseUint(next("\t"), 10, 32)
		removed, _ := strconv.ParseUint(next("\t"), 10, 32)
		file := schemas.File{Path: next("\x00"), Additions: uint32(added), Deletions: uint32(removed), Binary: err != nil}
		if file.Path == "" {
			next("\x00")
			file.Path = next("\x00")
		}
		diff.Additions, diff.Deletions, diff.ChangedFiles = diff.Additions+file.Additions, diff.Deletions+file.Deletions, diff.ChangedFiles+1
		if len(diff.Files) < maxFiles {
			diff.Files = append(diff.Files, file)
		}
	}
	return diffs
}

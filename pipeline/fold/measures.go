package fold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// earliest leaves out a time that is unknown.
func earliest(a, b schemas.Time) schemas.Time {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

func (c *change) fuseTimes() {
	// A trimmed report, as from GH Archive, may have only the time of its event.
	merged := c.best(func(s *sighting) bool { return s.isPull() && s.isDescribed() && schemas.TimeOf(s.pull.MergedAt) > 0 })
	if merged != nobody {
		c.MergedAt = schemas.TimeOf(merged.pull.MergedAt)
	}
	for _, s := range c.sightings {
		if p := s.pull; p != nil {
			c.MergedAt, c.CreatedAt = cmp.Or(c.MergedAt, schemas.TimeOf(p.MergedAt)), cmp.Or(c.CreatedAt, schemas.TimeOf(p.CreatedAt))
			c.EnqueuedAt, c.FirstCommitAt = cmp.Or(c.EnqueuedAt, schemas.TimeOf(p.EnqueuedAt)), cmp.Or(c.FirstCommitAt, schemas.TimeOf(p.FirstCommitAt))
		} else if s.isCommit() && s.commit.Merged != nil {
			c.FirstCommitAt = cmp.Or(c.FirstCommitAt, schemas.TimeOf(s.commit.Merged.FirstCommitAt))
		}
	}
	if landed := c.best((*sighting).isCommit); c.MergedAt == 0 && landed != nobody {
		c.MergedAt = schemas.TimeOf(landed.commit.CommittedAt)
	}
	// A squash hides when the work began, but a change of several commits shows it.
	if c.FirstCommitAt == 0 && c.countCommits(func(commit *schemas.Commit) bool { return !commit.OffDefault && commit.Parents == 1 }) > 1 {
		first := slices.MinFunc(c.commits, func(a, b *schemas.Commit) int { return a.AuthoredAt.Compare(b.AuthoredAt) })
		c.FirstCommitAt = schemas.TimeOf(first.AuthoredAt)
	}

	_, reviewed := c.bestPull(func(p *schemas.Pull) bool { return p.Reviews != nil })
	for _, review := range reviewed.Reviews {
		if strings.EqualFold(review.Author, reviewed.Author) {
			continue
		}
		if !strings.HasSuffix(review.Author, "[bot]") {
			c.FirstReviewAt = earliest(c.FirstReviewAt, schemas.TimeOf(review.At))
		}
		if review.Approved {
			c.ApprovedAt = earliest(c.ApprovedAt, schemas.TimeOf(review.At))
		}
	}
}

func (c *change) countCommits(meets func(*schemas.Commit) bool) (count int) {
	for _, commit := range c.commits {
		if meets(commit) {
			count++
		}
	}
	return count
}

// fuseSize takes a forge's figures, else the sums over the change's commits.
func (c *change) fuseSize() {
	c.Commits = c.commitCount()
	landed := c.landedDiffs()
	files := sumFiles(landed)
	if _, pull := c.bestPull(func(p *schemas.Pull) bool { return p.Diff != nil }); pull.Diff != nil {
		c.Additions, c.Deletions = &pull.Diff.Additions, &pull.Diff.Deletions
	} else if len(landed) > 0 {
		c.Additions, c.Deletions = new(uint32), new(uint32)
		for _, diff := range landed {
			*c.Additions += diff.Additions
			*c.Deletions += diff.Deletions
		}
	}

	if _, pull := c.bestPull(func(p *schemas.Pull) bool { return countsFiles(p.Diff) }); pull.Diff != nil {
		c.ChangedFiles = &pull.Diff.ChangedFiles
	} else {
		for _, commit := range c.commits {
			if countsFiles(commit.Diff) {
				c.ChangedFiles = cmp.Or(c.ChangedFiles, new(uint32(len(files))))
				*c.ChangedFiles = max(*c.ChangedFiles, commit.Diff.ChangedFiles)
			}
		}
	}
	if _, pull := c.bestPull(func(p *schemas.Pull) bool { return p.Diff != nil && len(p.Diff.Files) > 0 }); pull.Diff != nil && len(files) == 0 {
		files = sumFiles([]*schemas.Diff{pull.Diff})
	}
	for i := range files {
		files[i].SHA = c.SHA
		c.adopt(&files[i])
	}
}

// countsFiles is false for an export that has the lines of a change and not its files.
func countsFiles(diff *schemas.Diff) bool {
	return diff != nil && (diff.ChangedFiles > 0 || diff.Additions == 0 && diff.Deletions == 0)
}

func (c *change) commitCount() schemas.Number {
	for _, s := range c.sightings {
		if s.isPull() && s.pull.Commits > 0 {
			return schemas.Number(s.pull.Commits)
		} else if s.isCommit() && s.commit.Merged != nil && s.commit.Merged.Commits > 0 {
			return schemas.Number(s.commit.Merged.Commits)
		}
	}
	if count := c.countCommits(func(commit *schemas.Commit) bool { return !commit.OffDefault }); count > 1 {
		return schemas.Number(count)
	}
	if c.has(func(s *sighting) bool { return s.Dialect == schemas.DialectDirect }) {
		return 1
	}
	return 0
}

// landedDiffs are those of its commits on the default branch or, if it has none
// there, that of its last commit elsewhere. A backport must not count twice.
func (c *change) landedDiffs() (diffs []*schemas.Diff) {
	for _, commit := range c.commits {
		if commit.Diff != nil && !commit.OffDefault {
			diffs = append(diffs, commit.Diff)
		}
	}
	if last := c.best(func(s *sighting) bool { return s.isCommit() && s.commit.Diff != nil }); diffs == nil && last != nobody {
		return []*schemas.Diff{last.commit.Diff}
	}
	return diffs
}

func sumFiles(diffs []*schemas.Diff) (rows []schemas.FileRow) {
	var files []schemas.File
	for _, diff := range diffs {
		files = append(files, diff.Files...)
	}
	slices.SortFunc(files, func(a, b schemas.File) int { return cmp.Compare(a.Path, b.Path) })
	for i := range files {
		if i == 0 || files[i].Path != files[i-1].Path {
			rows = append(rows, schemas.FileRow{Path: files[i].Path})
		}
		switch row, file := &rows[len(rows)-1], &files[i]; {
		case file.Binary:
		case row.Additions == nil:
			row.Additions, row.Deletions = &file.Additions, &file.Deletions
		default:
			*row.Additions += file.Additions
			*row.Deletions += file.Deletions
		}
	}
	return rows
}

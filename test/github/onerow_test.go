package github_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	fake "github.com/mergehouse/mergehouse/test/fakegithub"
	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// landed returns a pull request that was merged at the time as the commit.
func landed(number int, commit string, at int64) fake.Pull {
	pull := fake.Merged(number)
	pull.MergeSHA, pull.MergedAt = commit, time.Unix(at, 0).UTC()
	pull.CreatedAt, pull.UpdatedAt = pull.MergedAt.Add(-time.Hour), pull.MergedAt
	return pull
}

func TestARebaseMergeOwnsAllItsCommits(t *testing.T) {
	w := newWorld(t)
	const at, github = gitrepo.Start + 86400, "GitHub <noreply@example.com>"
	history := gitrepo.New(t, "a/x")
	history.Commit("Start")
	first := history.Add("main", gitrepo.Commit{Message: "Add the part", Committer: github, Time: at})
	last := history.Add("main", gitrepo.Commit{Message: "Use the part", Committer: github, Time: at})
	pull := landed(7, last, at)
	pull.Commits = 2
	w.github.AddRepo("a/x", 0).Add(pull)

	w.backfill(history.Dir, "github:a/x")
	w.want("SELECT pr, title FROM merges ORDER BY pr", "7 Change part 7\n\\N Start")
	w.want(fmt.Sprintf("SELECT count(), countIf(sha IN ('%s', '%s')) FROM landings WHERE pr = 7", first, last), "2 2")
}

func TestClosedThenReopenedAndMerged(t *testing.T) {
	w := newWorld(t)
	for name, token := range map[string]string{"a/graphql": fake.Token, "a/rest": ""} {
		w.token = token
		repo := w.github.AddRepo(name, 4)
		repo.Edit(3, func(pull *fake.Pull) { pull.MergedAt, pull.Closed = time.Time{}, true })
		w.github.Advance(time.Hour)
		rows := "SELECT arraySort(groupArray(pr)), count(merged_at) FROM merges WHERE repo = '" + name + "'"
		w.backfill("github:" + name)
		w.want(rows, "[1,2,4] 3")
		repo.Edit(3, func(pull *fake.Pull) { pull.Closed = false })
		repo.Edit(3, fake.Merge)
		w.backfill("github:" + name)
		w.want(rows, "[1,2,3,4] 4")
	}
}

func TestRenamesAndAReusedName(t *testing.T) {
	w := newWorld(t)
	const rows = "SELECT repo, pr, sources FROM merges WHERE pr > 0 ORDER BY 1"
	history := gitrepo.New(t, "a/x")
	history.Commit("Start")
	pull := landed(1, history.Merge("Merge pull request #1 from a/topic\n\nChange part 1", "Work"), gitrepo.Start+7200)
	repo := w.github.AddRepo("A/X", 0)
	repo.Add(pull)
	early := repo.PullWebhook("closed", pull)

	// The API is first asked after the transfer, so only the redirect ties git's name to it.
	repo.Rename("B/X")
	w.backfill(history.Dir, "github:a/x")
	w.want(rows, "b/x 1 ['api','git']")

	f := w.follow()
	w.github.Advance(2 * time.Second)
	repo.Rename("B/Y")
	f.deliver("repository", repo.MovedWebhook("B/X"))
	f.deliver("pull_request", early)
	w.want(rows, "b/y 1 ['api','git','webhook']")

	w.github.Advance(2 * time.Second)
	successor := w.github.AddRepo("b/x", 1)
	successor.Rename("b/x") // dates it
	f.deliver("pull_request", successor.PullWebhook("closed", fake.Merged(1)))
	w.want(rows, "b/x 1 ['webhook']\nb/y 1 ['api','git','webhook']")
}

func TestRepeatsFromEverySourceAreOneRow(t *testing.T) {
	w := newWorld(t)
	history := gitrepo.New(t, "a/x")
	history.Commit("Start")
	commit := history.Merge("Merge pull request #5 from a/topic\n\nChange part 5", "Work")
	pull := landed(5, commit, gitrepo.Start+7200)
	pull.Body, pull.Closes = "Fixes #2\n\n/sig node", []int{2}
	repo := w.github.AddRepo("a/x", 0)
	repo.Add(pull)
	stale := pull
	stale.MergeSHA = strings.Repeat("a", 40)
	line := repo.ArchivedPull(fake.Full, stale)

	w.backfill(w.file("2023-11-15-0.json.gz", fake.Gzip(line, line)), history.Dir, "github:a/x")
	w.follow().deliver("pull_request", repo.PullWebhook("closed", pull))
	w.want("SELECT sha, sources FROM merges WHERE title != 'Start'", commit+" ['api','archive','git','webhook']")
	w.want(`SELECT (SELECT count() FROM merge_refs), (SELECT count() FROM merge_commands), (SELECT count() FROM landings WHERE pr = 5)`, "1 1 1")
}

func TestAMissingHourAndATrimmedEvent(t *testing.T) {
	w := newWorld(t)
	repo, other := &fake.Repo{ID: 1, Name: "a/x"}, &fake.Repo{ID: 2, Name: "b/x"}
	later := fake.Merged(1)
	later.UpdatedAt = later.UpdatedAt.Add(2 * time.Hour)
	w.archive.Put("2025-10-07-1", fake.Gzip(repo.ArchivedPull(fake.Full, fake.Merged(1)), other.ArchivedPull(fake.Full, fake.Merged(1))))
	w.archive.Put("2025-10-07-3", fake.Gzip(repo.ArchivedPull(fake.Trimmed, later), repo.ArchivedPull(fake.Trimmed, fake.Merged(3))))
	args := []string{"gharchive:2025-10-07-1..2025-10-07-3", "--gharchive-only", "A"}
	const rows = "SELECT repo, pr, note_state, body, merged_at, additions FROM merges ORDER BY pr"
	const first, third = "a/x 1 absent Explains part 1. 2020-01-01 03:10:00 1\n", "a/x 3 unknown  2020-01-01 03:30:00 \\N"

	if summary := w.backfill(args...); !strings.Contains(summary, "missing") || !strings.Contains(summary, ": 2025-10-07-2") {
		t.Errorf("the gap is not reported:\n%s", summary)
	}
	w.want(rows, first+third)
	w.archive.TakeFetched()
	w.archive.Put("2025-10-07-2", fake.Gzip(repo.ArchivedPull(fake.Timeline, fake.Merged(2))))
	w.backfill(args...)
	w.want(rows, first+"a/x 2 absent Explains part 2. 2020-01-01 03:20:00 2\n"+third)
	if fetched := w.archive.TakeFetched(); len(fetched) != 1 {
		t.Errorf("the second run fetched %v", fetched)
	}

	hour := w.file("hour.json.gz", fake.Gzip(other.ArchivedPull(fake.Full, fake.Merged(8)), repo.ArchivedPull(fake.Full, fake.Merged(9))))
	w.backfill(hour, "--gharchive-only", "a/x")
	w.want("SELECT repo, pr FROM merges WHERE pr > 3", "a/x 9")
	w.backfill(hour)
	w.want("SELECT repo, pr FROM merges WHERE pr > 3 ORDER BY pr", "b/x 8\na/x 9")
}

func TestLongListsAndRefusedPages(t *testing.T) {
	w := newWorld(t)
	repo := w.github.AddRepo("a/x", 100)
	repo.Edit(95, func(pull *fake.Pull) {
		for pull.Commits = 251; len(pull.Labels) < 101; {
			pull.Labels = append(pull.Labels, fmt.Sprint("label-", len(pull.Labels)))
		}
	})
	var cursors []any
	w.github.Intercept(func(r fake.Request) http.HandlerFunc {
		if r.Operation != "Pulls" {
			return nil
		}
		cursors = append(cursors, r.Variables["after"])
		return map[int]http.HandlerFunc{2: fake.SecondaryLimit(http.StatusForbidden), 3: fake.BadGateway}[len(cursors)]
	})
	if log := w.backfill("github:a/x"); !strings.Contains(log, "waiting for GitHub's rate limit") {
		t.Errorf("the wait is not visible:\n%s", log)
	}
	if cursors[1] == nil || cursors[2] != cursors[1] || cursors[3] != cursors[1] {
		t.Errorf("pages were asked for after %v", cursors)
	}
	w.want("SELECT count(), max(commits), max(length(labels)), count(first_commit_at) FROM merges", "100 251 101 100")
}

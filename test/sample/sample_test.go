package sample_test

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

func write(t *testing.T, options sample.Options) (sample.Answers, func(args ...string) string) {
	t.Helper()
	dir := t.TempDir()
	answers, err := sample.Repository(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return answers, func(args ...string) string {
		t.Helper()
		out, err := exec.Command("git", append([]string{"--git-dir", dir}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
}

func TestGitAgreesWithTheAnswers(t *testing.T) {
	options := sample.Options{Seed: 1, Changes: 400, Files: true}
	answers, git := write(t, options)
	git("fsck", "--strict")
	if diff := cmp.Diff(sample.Expect(options), answers); diff != "" {
		t.Errorf("Expect differs from Repository:\n%s", diff)
	}
	messages := git("log", "--first-parent", "--format=%B", "main", "--tags")
	var additions, deletions int
	for line := range strings.Lines(git("log", "--first-parent", "--format=", "--numstat", "--no-renames", "main", "--tags")) {
		fields := strings.Fields(line)
		added, _ := strconv.Atoi(fields[0])
		deleted, _ := strconv.Atoi(fields[1])
		additions, deletions = additions+added, deletions+deleted
	}
	for name, counts := range map[string][2]int{
		"commits":   {strings.Count(git("rev-list", "--all"), "\n"), answers.Commits},
		"changes":   {strings.Count(git("rev-list", "--first-parent", "main", "--tags"), "\n"), options.Changes},
		"tags":      {strings.Count(git("tag"), "\n"), len(answers.Tags)},
		"banners":   {strings.Count(messages, "Automatic merge"), answers.Dialects["submit-queue"]},
		"batched":   {strings.Count(messages, "batch tested"), answers.Batched},
		"reverts":   {strings.Count(messages, "\nReverts "), answers.Reverts + answers.Relands},
		"picks":     {strings.Count(messages, "\nCherry pick of"), answers.CherryPicks},
		"additions": {additions, answers.Additions},
		"deletions": {deletions, answers.Deletions},
	} {
		if counts[0] != counts[1] || counts[0] == 0 {
			t.Errorf("%s: git has %d, the answer is %d", name, counts[0], counts[1])
		}
	}
}

func TestTheSeedDecidesTheHistory(t *testing.T) {
	refs := func(seed uint64) string {
		_, git := write(t, sample.Options{Seed: seed, Changes: 50})
		return git("show-ref")
	}
	if first := refs(1); first != refs(1) || first == refs(2) {
		t.Errorf("seed 1 must repeat and seed 2 must differ:\n%s", first)
	}
}

func TestEventsAreTheRepositorysChanges(t *testing.T) {
	options := sample.Options{Seed: 2, Changes: 300}
	_, git := write(t, options)
	want := strings.Split(strings.TrimSuffix(git("log", "-z", "--first-parent", "--format=%ct %ae %B", "main", "--tags"), "\x00"), "\x00")
	var got []string
	for event := range sample.Events(sample.EventOptions{Options: options}) {
		if c := event.Commit; c != nil {
			got = append(got, strconv.FormatInt(c.CommittedAt.Unix(), 10)+" "+c.Author.Email+" "+c.Message)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-git +events:\n%s", diff)
	}
}

func TestEventsOfManyRepositories(t *testing.T) {
	end := time.Date(2020, 5, 17, 9, 30, 0, 0, time.UTC)
	options := sample.EventOptions{Options: sample.Options{Changes: 3000, End: end}, Repositories: 40, Pulls: true}
	want := map[schemas.Kind]int{schemas.KindCommit: 3000}
	for _, history := range options.Histories() {
		answers := sample.Expect(history)
		want[schemas.KindPull] += len(answers.Numbers)
		want[schemas.KindTag] += len(answers.Tags)
	}
	got := map[schemas.Kind]int{}
	for event := range sample.Events(options) {
		got[event.Kind]++
		if err := event.Normalize(); err != nil {
			t.Fatal(err)
		}
		if event.Commit != nil && event.Commit.CommittedAt.After(end) {
			t.Fatalf("a commit at %v follows the end", event.Commit.CommittedAt)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

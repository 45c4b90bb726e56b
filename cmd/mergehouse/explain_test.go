package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig"
)

func runExplain(t *testing.T, input string, args ...string) rig.Result {
	command := rig.Command(t, append([]string{"explain"}, args...)...)
	command.Stdin = strings.NewReader(input)
	return rig.Finish(t, command)
}

func TestExplainReadsEachForm(t *testing.T) {
	const banner = "Automatic merge from submit-queue\n"
	for input, want := range map[string][]string{
		"Merge pull request #7 from a/b\n\n" + banner + "\nOne\n": {"submit-queue: One"},
		"\ufeffOne (#7)\r\n\r\nText\r\n":                          {"squash: One"},
		"Merge branch 'x'":                                        {"git: Merge branch 'x'"},
		"stray text\n" + banner + "One\n" + banner + "Two":        {"submit-queue: One", "submit-queue: Two"},
		"commit " + strings.Repeat("ab12", 10) + "\nAuthor: One <one@example.com>\nDate:   Mon Jan 1 00:00:00 2024 +0000\n\n    One (#7)\n": {"squash: One"},
	} {
		result := runExplain(t, input)
		var changes []schemas.Change
		if err := json.Unmarshal([]byte(result.Stdout), &changes); err != nil || result.Status != 0 {
			t.Fatalf("%q: %v, %+v", input, err, result)
		}
		var got []string
		for _, change := range changes {
			got = append(got, change.Dialect+": "+change.Title)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", input, got, want)
		}
	}
}

func TestExplainNamesWhatIsWrong(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(config, []byte("parser:\n  tracker_patterns: ['(']\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		result rig.Result
		status int
		want   string
	}{
		{runExplain(t, " \n"), 1, "standard input: it is empty"},
		{runExplain(t, strings.Repeat("x", schemas.MaxEventBytes+1)), 1, "over the limit of 8 MiB"},
		{runExplain(t, "Title", "--config", config), 2, "config.yaml: parser: tracker_patterns"},
	} {
		if test.result.Status != test.status || !strings.Contains(test.result.Stderr, test.want) {
			t.Errorf("got %+v, want status %d and %q", test.result, test.status, test.want)
		}
	}
}

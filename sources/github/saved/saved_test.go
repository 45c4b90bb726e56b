package saved

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/schemas"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

type file struct {
	Format
	text, repo string
}

func (file) Name() string { return "file" }

func (f file) Read(ctx context.Context, feed *pipeline.Feed) error {
	return f.Format.Read(ctx, strings.NewReader(f.text), "file", f.repo, feed)
}

func read(t testing.TB, f file) ([]schemas.Event, pipeline.Totals) {
	t.Helper()
	var destination pipelinetest.Destination
	events, err := destination.Read(t, f)
	if err != nil {
		t.Fatal(err)
	}
	return events, destination.Tally.Totals()
}

// outline lists pull requests as repo#number, and dead letters by their origin.
func outline(events []schemas.Event) string {
	var items []string
	for _, event := range events {
		switch event.Kind {
		case schemas.KindPull:
			items = append(items, fmt.Sprint(event.Repo, "#", event.Pull.Number))
		case schemas.KindDeadLetter:
			items = append(items, event.DeadLetter.Origin)
		default:
			items = append(items, event.Repo)
		}
	}
	return strings.Join(items, " ")
}

var repo = &fake.Repo{ID: 42, Name: "A/X"}

func open(number int) fake.Pull {
	pull := fake.Merged(number)
	pull.MergedAt = time.Time{}
	return pull
}

func compact(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func indented(text string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(text), "", "  ")
	return out.String()
}

func line(era fake.Era, pull fake.Pull) string { return string(repo.ArchivedPull(era, pull)) }

func TestForms(t *testing.T) {
	one, two := fake.Merged(1), fake.Merged(2)
	first, second := compact([]any{repo.ListedPull(one), repo.ListedPull(open(3))}), compact([]any{repo.ListedPull(two)})
	deep := `{"type":"PullRequestEvent","payload":{"x":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}}\n"
	const push = `{"id":"1","type":"PushEvent","public":true,"payload":{"message":"a PullRequestEvent","number":"x"}}` + "\n"
	for name, test := range map[string]struct{ text, want string }{
		"Timeline":              {line(fake.Timeline, one) + line(fake.Timeline, open(3)) + line(fake.Timeline, two), "a/x#1 a/x#2"},
		"no line ends":          {strings.ReplaceAll(line(fake.Timeline, open(3))+line(fake.Timeline, one)+push+line(fake.Timeline, two), "\n", ""), "a/x#1 a/x#2"},
		"NULs for a line end":   {strings.Replace(line(fake.Full, one)+line(fake.Full, two), "\n", "\x00\x00", 1), "a/x#1 a/x#2"},
		"full":                  {push + line(fake.Full, one) + "\r\n" + line(fake.Full, open(3)), "a/x#1"},
		"trimmed":               {line(fake.Trimmed, one) + line(fake.Trimmed, open(3)), "a/x#1"},
		"events in an array":    {indented("[" + push + "," + line(fake.Full, one) + "]"), "a/x#1"},
		"bad lines":             {line(fake.Full, one)[:500] + "\n" + line(fake.Full, one) + "junk\n{junk}\n" + deep + line(fake.Full, two), "file:1 a/x#1 file:3 file:4 file:5 a/x#2"},
		"one object":            {indented(compact(repo.FullPull(one))), "a/x#1"},
		"pages":                 {first + second, "a/x#1 a/x#2"},
		"slurped pages":         {indented("[" + first + "," + second + "]"), "a/x#1 a/x#2"},
		"a title":               {"Merged this year\n" + first, "file:1 a/x#1"},
		"a value of wrong type": {strings.Replace(first, `"number":1`, `"number":"one"`, 1) + second, "file:1 a/x#2"},
		"cut short":             {strings.TrimSuffix(second, "]"), "a/x#2 file"},
		"webhook":               {indented(string(repo.PullWebhook("closed", one))), "a/x#1"},
		"rename":                {string(repo.MovedWebhook("A/Old")), "a/old a/x"},
		"transfer":              {string(repo.MovedWebhook("B/X")), "b/x a/x"},
		"gh":                    {`[{"mergedAt":null,"number":1},{"number":2,"state":"MERGED","url":"https://git.example.com/A/X/pull/2"}]`, "git.example.com/a/x#2"},
		"gh with no results":    {"[]\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if !(Format{}).Recognize([]byte(test.text[:min(len(test.text), headBytes)])) {
				t.Error("not recognized")
			}
			if events, totals := read(t, file{text: test.text}); outline(events) != test.want {
				t.Errorf("got %q, want %q; %q", outline(events), test.want, totals.Refusals)
			}
		})
	}
}

func TestOtherFilesAreNotRecognized(t *testing.T) {
	for _, text := range []string{
		"", "[skip ci] Fix the build\n", `{"name":"widgets","version":"1.0.0"}`,
		`{"v":1,"kind":"pull","source":"api","repo":"a/x","pull":{"number":1}}`,
		"Accept this answer from the server, which used to crash the client:\n\n{\"number\":1,\"title\":\"x\"}\n",
	} {
		if (Format{}).Recognize([]byte(text)) {
			t.Errorf("%q was recognized", text)
		}
	}
}

func TestEras(t *testing.T) {
	in := fake.Merged(7)
	in.Body, in.Author = "", ""
	rich := &schemas.Pull{
		Number: 7, Title: in.Title, Body: new(string), MergedBy: in.MergedBy, MergeSHA: in.MergeSHA, Base: "main", Head: "A/topic-7",
		CreatedAt: in.CreatedAt, MergedAt: in.MergedAt, Commits: 2, Diff: &schemas.Diff{Additions: 7, ChangedFiles: 3}, Labels: in.Labels, Assignees: []string{},
	}
	for era, pull := range map[fake.Era]*schemas.Pull{fake.Timeline: rich, fake.Full: rich, fake.Trimmed: {Number: 7, Base: "main", MergedAt: in.MergedAt}} {
		got, _ := read(t, file{text: line(era, in)})
		want := []schemas.Event{{Format: 1, Kind: schemas.KindPull, Source: "archive", Repo: "a/x", RepoID: 42, AsOf: in.UpdatedAt, NamedAt: in.UpdatedAt, Pull: pull}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("era %d: %s", era, diff)
		}
	}
}

func TestExport(t *testing.T) {
	const text = `[{"additions":3,"assignees":[{"login":"owner-one"}],"author":{"is_bot":true,"login":"app/updater"},"body":"caf` + "\xe9" + `",
		"changedFiles":1,"closingIssuesReferences":[{"number":4,"url":"https://github.com/B/Y/issues/4"}],
		"commits":[{"authoredDate":"2020-01-01T02:00:00+02:00"},{}],"deletions":0,"labels":[],"mergedAt":"2020-01-02T00:00:00Z","number":5,
		"reviews":[{"author":{"login":"reviewer-one"},"state":"APPROVED","submittedAt":"2020-01-01T00:00:00Z"}]}]`
	events, _ := read(t, file{text: text, repo: "a/x"})
	want := &schemas.Pull{
		Number: 5, Body: new("caf\uFFFD"), Author: "updater[bot]", MergedAt: fake.Epoch.AddDate(0, 0, 1), FirstCommitAt: fake.Epoch,
		Commits: 2, Diff: &schemas.Diff{Additions: 3, ChangedFiles: 1}, Labels: []string{}, Assignees: []string{"owner-one"},
		Reviews: []schemas.Review{{Author: "reviewer-one", Approved: true, At: fake.Epoch}}, Closes: []schemas.Issue{{Repo: "b/y", Number: 4}},
	}
	if diff := cmp.Diff(want, events[0].Pull); diff != "" || outline(events) != "a/x#5" {
		t.Error(outline(events), diff)
	}
	for text, advice := range map[string]string{text: "pass --repo", `[{"number":1,"title":"Fix"}]`: "add mergedAt"} {
		if _, totals := read(t, file{text: text}); len(totals.Refusals) != 1 || !strings.Contains(totals.Refusals[0], advice) {
			t.Errorf("got %q, want %q", totals.Refusals, advice)
		}
	}
}

func TestAnEventTooLargeForKafkaIsRefused(t *testing.T) {
	huge := fake.Merged(9)
	huge.Body = strings.Repeat("x", schemas.MaxEventBytes)
	if _, err := (Format{}).convert([]byte(line(fake.Full, huge)), ""); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
}

func TestFilter(t *testing.T) {
	var f file
	for _, name := range []string{"A", "https://github.com/b/Y"} {
		if err := f.Only.Add(name); err != nil {
			t.Fatal(err)
		}
	}
	for i, name := range []string{"a/x", "ab/x", "b/x", "B/y"} {
		f.text += string((&fake.Repo{ID: i + 1, Name: name}).ArchivedPull(fake.Full, fake.Merged(1)))
	}
	if events, totals := read(t, f); outline(events) != "a/x#1 b/y#1" || totals.Skipped["repository not selected"] != 2 {
		t.Errorf("got %q, skipped %v", outline(events), totals.Skipped)
	}
}

// An hour's lines are mostly skipped at a glance, while an array's values are all decoded.
func TestGlancingAgreesWithDecoding(t *testing.T) {
	lines, merges := fake.GenerateHour(1, 1000)
	glanced, glancedTotals := read(t, file{text: string(lines)})
	decoded, decodedTotals := read(t, file{text: "[" + string(lines) + "]"})
	if len(glanced) != merges || !cmp.Equal(glanced, decoded) || !cmp.Equal(glancedTotals, decodedTotals) {
		t.Errorf("%d merges; glancing found %d, %v; decoding found %d, %v", merges, len(glanced), glancedTotals, len(decoded), decodedTotals)
	}
}

// The destination checks that every event is valid and survives Kafka's encoding.
func FuzzRead(f *testing.F) {
	f.Add(`[{"number":2,"state":"MERGED","url":"https://github.com/a/x/pull/2","commits":[{}],"labels":{"nodes":[null]}}]`)
	f.Add(`{"action":"renamed","changes":{"repository":{"name":{"from":"y"}}},"repository":{"id":1,"full_name":"a/x","updated_at":1}}`)
	f.Add(line(fake.Trimmed, fake.Merged(1)))
	f.Fuzz(func(t *testing.T, text string) {
		(Format{}).Recognize([]byte(text))
		read(t, file{text: text})
	})
}

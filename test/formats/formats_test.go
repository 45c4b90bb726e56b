// Package formats_test opens what released versions have stored. A fixture is
// written once, by the version whose format it holds, and never again.
package formats_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

var write = flag.Bool("write", false, "write the fixture of the current format, if there is none")

// repository has the same commit ids each time, so a stored cursor fits it.
func repository(t *testing.T) *gitrepo.Repo {
	repo := gitrepo.New(t, "example/old-name")
	repo.Add("main", gitrepo.Commit{Message: "Start", Files: map[string]string{"a.txt": "one\n"}})
	repo.Tag("v1", repo.Merge("Merge pull request #2 from two/cache\n\nAutomatic merge from submit-queue (batch tested with PRs 3, 2)\n\nAdd a cache\n\n"+
		"**What this PR does**: Caches.\n\nFixes #1\n/sig node\n```release-note\nA cache.\n```\n", "Work"))
	repo.Commit("Mend the cache (#4)")
	return repo
}

const events = `{"v":1,"kind":"name","source":"api","repo":"example/old-name","repo_id":7,"named_at":"2024-01-01T00:00:00Z"}
{"v":1,"kind":"pull","source":"api","repo":"example/new-name","repo_id":7,"as_of":"2024-02-01T00:00:00Z","pull":{"number":4,"title":"Mend the cache","body":"Closes #5","labels":["kind/bug"],"reviews":[{"author":"three","approved":true}]}}
{"v":1,"kind":"text","source":"dump","repo":"dumps","text":"Automatic merge from submit-queue\nFrom a dump"}
{"v":1,"kind":"nonsense","source":"test","repo":"a/b"}
`

var answers = map[string]string{
	"SELECT repo, pr, title, batch, release_note, labels, reviewers, additions, first_tag, sources FROM merges ORDER BY title": `
example/new-name 2 Add a cache [3,2] A cache. ['sig/node'] [] 0 v1 ['git']
dumps \N From a dump []  [] [] \N  ['dump']
example/new-name 4 Mend the cache []  ['kind/bug'] ['three'] 0  ['api','git']
example/new-name \N Start []  [] [] 1 v1 ['git']`,
	"SELECT startsWith(body, '**What'), length(sections) FROM merges WHERE pr = 2": "1 1",
	"SELECT pr, relation, target_number FROM merge_refs ORDER BY pr":               "2 closes 1\n4 closes 5",
	"SELECT path, sum(additions), sum(deletions) FROM merge_files GROUP BY path":   "a.txt 1 1",
	"SELECT repo, tag FROM releases":                                               "example/new-name v1",
	"SELECT countIf(payload LIKE '%nonsense%') FROM dead_letters":                  "1",
}

func checkAnswers(t *testing.T, flags ...string) {
	t.Helper()
	for query, want := range answers {
		got := strings.ReplaceAll(rig.MustRun(t, append([]string{"query", query}, flags...)...), "\t", " ")
		if strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s gives\n%swant\n%s", query, got, want)
		}
	}
}

func checkCursor(t *testing.T, flags ...string) {
	t.Helper()
	if result := rig.Run(t, append([]string{"backfill", repository(t).Dir}, flags...)...); !strings.Contains(result.Stderr, "Nothing new") {
		t.Errorf("the stored cursor was not used: %s", result.Stderr)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tar(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.Command("tar", args...).CombinedOutput(); err != nil {
		t.Fatalf("tar: %v\n%s", err, output)
	}
}

// topics holds the messages of each topic, by its name less the prefix.
type topics map[string][]struct{ Key, Value []byte }

func fixtures(t *testing.T) []string {
	folders, _ := filepath.Glob("testdata/*")
	// The newest format may still change until it is released, and gets its fixture then.
	if len(folders) < schemas.Version-1 {
		t.Fatalf("there are fixtures for %d of %d schema versions: run this test with -write at the last release", len(folders), schemas.Version)
	}
	return folders
}

func TestWrite(t *testing.T) {
	folder := fmt.Sprint("testdata/", schemas.Version)
	if _, err := os.Stat(folder); err == nil || !*write {
		fixtures(t)
		return
	}
	must(t, os.MkdirAll(folder, 0o755))
	broker, prefix, data := kafkarig.Brokers(t), kafkarig.Prefix(), rig.DataDir(t)
	onKafka := []string{"--kafka", broker, "--topic-prefix", prefix}
	for _, flags := range [][]string{{"--data", data}, onKafka} {
		// By a URL and from standard input, so that no cursor names this machine.
		command := rig.Command(t, append([]string{"backfill", "--files", "https://git.example.com/project", "-", "--repo", "example/old-name"}, flags...)...)
		command.Env = append(command.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+repository(t).Dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://git.example.com/project")
		command.Stdin = strings.NewReader(events)
		if result := rig.Finish(t, command); result.Status != 3 {
			t.Fatalf("%+v", result)
		}
	}
	rig.MustRun(t, append([]string{"parse", "--drain"}, onKafka...)...)
	must(t, engine.AwaitExit(t.Context(), data))
	tar(t, "-czf", filepath.Join(folder, "data.tar.gz"), "--owner=0", "--group=0", "--numeric-owner", "-C", data, "--exclude=preprocessed_configs", "--exclude=status", "clickhouse/store")

	saved := topics{}
	for _, name := range []string{"events", "records", "cursors"} {
		partitions, err := kafkago.LookupPartitions(t.Context(), "tcp", broker, prefix+"."+name)
		must(t, err)
		for _, partition := range partitions {
			conn, err := kafkago.DialLeader(t.Context(), "tcp", broker, partition.Topic, partition.ID)
			must(t, err)
			end, err := conn.ReadLastOffset()
			must(t, err)
			must(t, conn.Close())
			reader := kafkago.NewReader(kafkago.ReaderConfig{Brokers: []string{broker}, Topic: partition.Topic, Partition: partition.ID, MaxWait: 1e8})
			for range end {
				message, err := reader.FetchMessage(t.Context())
				must(t, err)
				saved[name] = append(saved[name], struct{ Key, Value []byte }{bytes.Clone(message.Key), bytes.Clone(message.Value)})
			}
			must(t, reader.Close())
		}
	}
	text, err := json.MarshalIndent(saved, "", " ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "topics.json"), text, 0o644))
}

func TestDataDirectoriesOpen(t *testing.T) {
	t.Parallel()
	for _, folder := range fixtures(t) {
		data := rig.DataDir(t)
		tar(t, "-xzf", filepath.Join(folder, "data.tar.gz"), "-C", data)
		checkAnswers(t, "--data", data)
		checkCursor(t, "--data", data)
		rig.MustRun(t, "reparse", "--data", data)
		checkAnswers(t, "--data", data)
	}
}

func TestTopicsOpen(t *testing.T) {
	t.Parallel()
	broker, server := kafkarig.Brokers(t), rig.ClickHouse(t)
	for _, folder := range fixtures(t) {
		var saved topics
		text, err := os.ReadFile(filepath.Join(folder, "topics.json"))
		must(t, err)
		must(t, json.Unmarshal(text, &saved))
		// Events and records must each be enough by themselves.
		for _, topic := range []string{"events", "records"} {
			prefix := kafkarig.Prefix()
			flags := []string{"--kafka", broker, "--topic-prefix", prefix, "--clickhouse", server.DSN + "/" + topic + filepath.Base(folder)}
			rig.MustRun(t, append([]string{"backfill", "-"}, flags...)...) // makes the topics
			for _, name := range []string{topic, "cursors"} {
				writer := kafkago.Writer{Addr: kafkago.TCP(broker), Topic: prefix + "." + name, RequiredAcks: kafkago.RequireAll, BatchSize: 1, Transport: &kafkago.Transport{}}
				for _, message := range saved[name] {
					must(t, writer.WriteMessages(t.Context(), kafkago.Message{Key: message.Key, Value: message.Value}))
				}
				must(t, writer.Close())
			}
			for _, worker := range []string{"parse", "sink"} {
				rig.MustRun(t, append([]string{worker, "--drain"}, flags...)...)
			}
			checkAnswers(t, flags...)
			if topic == "events" { // beside an events topic that never held anything, cursors are void
				checkCursor(t, flags...)
			}
		}
	}
}

// Package commands_test runs the real program as its users do.
package commands_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

// warehouse is the flags that choose a database.
type warehouse struct {
	t     *testing.T
	flags []string
}

func onServer(t *testing.T) warehouse {
	return warehouse{t, []string{"--clickhouse", rig.ClickHouse(t).DSN}}
}

// run requires an exit status, and returns both outputs.
func (w warehouse) run(status int, args ...string) string {
	w.t.Helper()
	result := rig.Run(w.t, append(args, w.flags...)...)
	if result.Status != status {
		w.t.Fatalf("%q ended with status %d, want %d:\n%s%s", args, result.Status, status, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

func (w warehouse) says(status int, want string, args ...string) {
	w.t.Helper()
	if output := w.run(status, args...); !regexp.MustCompile(want).MatchString(output) {
		w.t.Errorf("%q printed:\n%s\nwant a match of %q", args, output, want)
	}
}

func (w warehouse) query(sql string) string {
	w.t.Helper()
	return strings.TrimSpace(w.run(0, "query", sql))
}

func (w warehouse) expect(sql string, want ...any) {
	w.t.Helper()
	if got, want := strings.Join(strings.Fields(w.query(sql)), " "), strings.TrimSpace(fmt.Sprintln(want...)); got != want {
		w.t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (w warehouse) await(sql, want string) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); w.query(sql) != want; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("%s gives %q, and never %q", sql, w.query(sql), want)
		}
	}
}

func (w warehouse) contents() string {
	w.t.Helper()
	var sums []string
	for _, table := range []string{"merges", "merge_refs", "landings", "releases"} {
		sums = append(sums, fmt.Sprintf("(SELECT (count(), sum(cityHash64(toString(tuple(* EXCEPT updated_at))))) FROM %s)", table))
	}
	return w.query("SELECT " + strings.Join(sums, ", "))
}

func sampleRepository(t *testing.T, options sample.Options) (string, sample.Answers) {
	dir := filepath.Join(t.TempDir(), "sample.git")
	answers, err := sample.Repository(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return dir, answers
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFirstAnswerWithNothingSetUp(t *testing.T) {
	t.Parallel()
	w := warehouse{t, []string{"--data", rig.DataDir(t)}}
	dir, want := sampleRepository(t, sample.Options{Seed: 3, Changes: 800, Weeks: 60, Files: true})
	summary := w.run(0, "backfill", dir, "--files", "--branch", "*")
	for _, part := range []string{"Read 800 changes", fmt.Sprint(want.Dialects["submit-queue"], " submit-queue"), "mergehouse backfill github:example/orchestrator"} {
		if !strings.Contains(summary, part) {
			t.Errorf("the summary lacks %q:\n%s", part, summary)
		}
	}
	w.query(regexp.MustCompile(`query "(.*)"`).FindStringSubmatch(summary)[1])
	w.expect("SELECT count(), count(pr), countIf(notEmpty(batch)), countIf(dialect = 'submit-queue' AND note_state = 'text'), countIf(is_bot), sum(additions), sum(deletions) FROM merges",
		want.Changes, len(want.Numbers), want.Batched, want.Notes["text"], want.Bots, want.Additions, want.Deletions)
	w.expect("SELECT (SELECT count() FROM batches), (SELECT count() FROM releases), (SELECT count() FROM merge_refs WHERE relation = 'closes'), (SELECT sum(additions) FROM merge_files)",
		want.Batches, len(want.Tags), want.Closes, want.Additions)
	w.says(0, "Nothing new", "backfill", dir)
	w.says(0, `example/orchestrator +800 +git[\s\S]*git:example/orchestrator +main at \w{12}`, "status")
}

func TestKilledLoadsEndLikeACleanOne(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	clean, killed := warehouse{t, []string{"--clickhouse", server.DSN}}, warehouse{t, []string{"--clickhouse", server.DSN + "/killed"}}
	dir, _ := sampleRepository(t, sample.Options{Seed: 4, Changes: 4000})
	began := time.Now()
	clean.run(0, "backfill", dir)
	took, want := time.Since(began), clean.contents()

	for tenth := range time.Duration(10) {
		command := rig.Command(t, append([]string{"backfill", dir}, killed.flags...)...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(took * tenth / 10)
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	for _, args := range [][]string{{"backfill", dir}, {"backfill", "--full", dir}, {"reparse"}} {
		if killed.run(0, args...); killed.contents() != want {
			t.Errorf("after %q the tables differ from a clean load's", args)
		}
	}
}

func TestVerifyReparseAndForget(t *testing.T) {
	t.Parallel()
	w := onServer(t)
	repo, other := gitrepo.New(t, "Example/Upkeep"), gitrepo.New(t, "example/other")
	other.Commit("Start")
	first := repo.Commit("Start")
	dropped := repo.Merge("Merge pull request #1 from helper/topic\n\nA change", "work")
	w.says(1, "failed: absent/folder: no such file[^\n]*\n.*1 of 3 sources failed", "backfill", repo.Dir, "absent/folder", other.Dir)
	w.says(0, "example/upkeep: complete, with 2 commits", "verify", repo.Dir)

	repo.Move("main", first)
	added := repo.Merge("Merge pull request #2 from helper/topic\n\nAnother change", "work")
	repo.Tag("v1", added)
	w.says(1, fmt.Sprintf(`3 differences\n  extra   commit %s.*\n  missing commit %s.*\n  missing tag v1`, dropped, added), "verify", repo.Dir)
	w.says(0, "retracted +2 commits", "backfill", repo.Dir)
	w.run(0, "verify", repo.Dir, other.Dir)

	if err := os.RemoveAll(repo.Dir); err != nil {
		t.Fatal(err)
	}
	w.run(0, "reparse", "https://github.com/Example/Upkeep/", "--config", writeFile(t, "config.yml", "parser:\n  bots: [helper]\n"))
	w.expect("SELECT pr, is_bot, first_tag FROM merges WHERE pr > 0", 2, true, "v1")

	w.says(0, "Forgot example/other", "forget", "git@github.com:example/other.git")
	w.says(1, "nothing is stored for example/other", "forget", "example/other")
	w.expect("SELECT DISTINCT repo FROM merges", "example/upkeep")
	w.says(1, "example/other: none of its history is stored", "verify", other.Dir)
	w.says(0, `^\{.*"msg":"loaded".*"changes":1,.*\}\n$`, "backfill", "--log-format", "json", other.Dir)
}

func TestConfigPathsMayStartAtHome(t *testing.T) {
	t.Parallel()
	w, empty := onServer(t), writeFile(t, "empty", "")
	w.run(0, "backfill", "-")
	command := rig.Command(t, "status", "--config", writeFile(t, "config.yml", "log-level:\nkafka: 127.0.0.1:1\nkafka-ca: ~/empty\n"), "--clickhouse", w.flags[1])
	command.Env = append(command.Env, "HOME="+filepath.Dir(empty))
	if result := rig.Finish(t, command); !strings.Contains(result.Stderr, empty) {
		t.Errorf("want a complaint about %s, got: %s", empty, result.Stderr)
	}
}

func TestOnlyLoadsCreateADatabase(t *testing.T) {
	t.Parallel()
	server, folder := rig.ClickHouse(t), t.TempDir()
	server.Query("CREATE DATABASE other", nil)
	repo := gitrepo.New(t, "example/app")
	repo.Commit("A")
	for _, database := range []string{"typo", "other"} {
		w := warehouse{t, []string{"--clickhouse", server.DSN + "/" + database}}
		for _, args := range [][]string{
			{"status"}, {"verify", repo.Dir}, {"verify", "--fold"}, {"notes", "example/app", "v1..v2"}, {"report", "--out", filepath.Join(folder, "report.html")},
			{"forget", "example/app"}, {"dead-letters"}, {"reparse"}, {"backup", filepath.Join(folder, "backup")},
		} {
			w.says(1, "nothing was ever loaded into database "+database+": check its name", args...)
		}
	}
	if made := server.Query("SELECT name FROM system.databases WHERE name = 'typo' UNION ALL SELECT name FROM system.tables WHERE database = 'other'", nil); made != "" {
		t.Errorf("%s was created", made)
	}
}

func TestDeadLetters(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	w := warehouse{t, []string{"--clickhouse", server.DSN}}
	const good = `{"v":1,"kind":"pull","source":"test","repo":"a/b","pull":{"number":%d}}`
	file := writeFile(t, "events.jsonl", fmt.Sprintf(good+"\n{\"v\":2}\n"+good+"\n", 1, 2))
	w.says(3, "events.jsonl:2", "backfill", file)
	w.expect("SELECT count() FROM merges", 2)
	w.says(0, `events.jsonl:2 +.*format 2`, "dead-letters")
	id := w.query("SELECT id FROM dead_letters")
	w.says(0, `^\{"v":2\}\n$`, "dead-letters", "show", id)

	// As if an older version had refused an event that this one reads.
	response, err := http.Post(server.HTTP, "text/plain", strings.NewReader(fmt.Sprintf("INSERT INTO mergehouse.stored_dead_letters (id, payload) VALUES ('old', '"+good+"')", 3)))
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	w.says(3, "Loaded 1 dead letter.\n.*1 dead letter still", "dead-letters", "replay")
	w.expect("SELECT (SELECT count() FROM merges), groupArray(id) FROM dead_letters", 3, "['"+id+"']")
	w.says(1, "no dead letter has the id", "dead-letters", "drop", "old")
	w.run(0, "dead-letters", "drop", id)
	w.says(0, "No dead letters", "dead-letters")
}

func TestFollow(t *testing.T) {
	t.Parallel()
	w := onServer(t)
	w.run(0, "backfill", "-")
	w.says(0, "Nothing is loaded yet", "status")
	repo := gitrepo.New(t, "example/followed")
	first := repo.Commit("A")
	repo.Commit("B")
	config := writeFile(t, "config.yml", fmt.Sprintf("\uFEFFinterval: 50ms\r\nlog-format: json\r\nsources:\r\n  - source: %s\r\n    repo: Named/Here\r\n", repo.Dir))
	command := rig.Command(t, append([]string{"follow", "--config", config}, w.flags...)...)
	command.Env = append(command.Env, "MERGEHOUSE_METRICS_LISTEN=127.0.0.1:0")
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if command.Stderr = log; command.Start() != nil {
		t.Fatal("follow did not start")
	}
	const titles = "SELECT arrayStringConcat(arraySort(groupArray(title))) FROM merges WHERE repo = 'named/here'"
	w.await(titles, "AB")
	repo.Move("main", repo.Write(gitrepo.Commit{Message: "C", Parents: []string{first}}))
	w.await(titles, "AC")

	logged, _ := os.ReadFile(log.Name())
	address := regexp.MustCompile(`"address":"(.*?)"`).FindSubmatch(logged)[1]
	for path, want := range map[string]string{"/healthz": "ok", "/readyz": "ok", "/metrics": `mergehouse_events_out_total{stage="local"}`} {
		response, err := http.Get("http://" + string(address) + path)
		if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("%s answers %d: %.200s", path, response.StatusCode, body)
		}
		_ = response.Body.Close()
	}
	_ = command.Process.Signal(syscall.SIGTERM)
	if err := command.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	w := onServer(t)
	w.says(2, "name a SOURCE", "backfill")
	w.says(2, "unknown flag: --fules", "backfill", "--fules", ".")
	w.says(2, `got 3 arguments; write mergehouse notes REPO FROM\.\.TO`, "notes", "a/b", "v1", "v2")
	w.says(1, `^\{.*"level":"ERROR".*"status":1,"error":"absent: no such file.*\}\n$`, "backfill", "--log-format", "json", "absent")
	w.says(2, "Did you mean", "backfil")
	w.says(2, "not a valid glob", "backfill", "--branch", "[", ".")
	w.says(2, "cannot both be named a/b", "backfill", "--repo", "a/b", ".", "..")
	w.says(2, "no such file", "follow", "absent")
	w.says(1, "write https://github.com/owner/name", "backfill", "owner/name")
	w.says(1, "not a git repository", "backfill", t.TempDir())
	w.says(1, `^mergehouse: example.com/a: no such`, "backfill", "htps://user:secret@example.com/a")
	for text, want := range map[string]string{
		"sources: [.]\nkafak: x\n":                   `line 2: unknown key "kafak"`,
		"sources:\n  - source: .\n    branch: [a]\n": "source at line 2: field branch not found",
		"sources:\n  - repo: a/b\n":                  `line 2 has no "source"`,
		"parser:\n  robots: [a]\n":                   "line 2: field robots not found",
		"sources: .\n":                               "line 1: expected a list",
		"sources:\n  - source: .\n    files: [a]\n":  "source at line 2: expected true or false",
		"parser: [a]\n":                              `line 1: expected lines of "key: value"`,
		"files: perhaps\n":                           "line 1: files is not a valid bool",
		"sources: [.]\n---\nsources: [..]\n":         "more than one YAML document",
		"sources: " + strings.Repeat("[", 1_000_000): "depth",
	} {
		w.says(2, "config.yml: (?s:.*)"+want, "backfill", "--config", writeFile(t, "config.yml", text))
	}

	command := rig.Command(t, append([]string{"backfill", "."}, w.flags...)...)
	command.Env = append(command.Env, "PATH="+t.TempDir())
	if result := rig.Finish(t, command); !strings.Contains(result.Stderr, "git is not installed") {
		t.Errorf("with no git: %s", result.Stderr)
	}
}

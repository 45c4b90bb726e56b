//go:build unix

package faults

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

// run runs a command that needs both the database and the topics.
func (w *world) run(args ...string) *process {
	return launch(w.t, rig.Command(w.t, append(args, "--clickhouse", w.clickhouse.DSN, "--kafka", w.broker.Addr, "--topic-prefix", w.prefix)...))
}

// gitRepo returns the name of the input's git repository, once it has been published.
func (w *world) gitRepo() string {
	w.t.Helper()
	cursors, err := w.topics.CursorStore().Peek(w.t.Context())
	must(w.t, err)
	for _, cursor := range cursors {
		if strings.HasPrefix(cursor.Key, "git:") {
			return cursor.Repo
		}
	}
	w.t.Fatal("no git repository was published")
	return ""
}

func (w *world) requireNoneOf(repo string) {
	w.t.Helper()
	for _, table := range []string{"merges", "stored_records"} {
		if rows := w.sql(fmt.Sprintf("SELECT count() FROM mergehouse.%s WHERE repo = '%s'", table, repo)); rows != "0" {
			w.t.Fatalf("%s has %s rows of the forgotten %s", table, rows, repo)
		}
	}
}

func forgetAndReplay(w *world) {
	w.loadAll()
	repo := w.gitRepo()
	launch(w.t, rig.Command(w.t, "forget", repo, "--clickhouse", w.clickhouse.DSN)).exits(2, w.prefix+".records")
	w.check()
	w.run("forget", repo).exits(0)

	w.rewind("parse", "events")
	w.rewind("sink", "records")
	w.drain("parse")
	w.drain("sink")
	w.requireNoneOf(repo)
	w.sql("DROP DATABASE mergehouse SYNC")
	w.catchUp()
	w.requireNoneOf(repo)

	// Now under running workers.
	w.publish()
	w.settle()
	w.run("forget", repo).exits(0)
	w.requireNoneOf(repo)
	w.publish()
	w.settle()
}

// copyDatabase returns what puts the tables back as they are now, under the same id.
func (w *world) copyDatabase() (restore func()) {
	for _, table := range schemas.Tables {
		w.sql(fmt.Sprintf("CREATE TABLE default.%[1]s CLONE AS mergehouse.%[1]s", table.Name))
	}
	return func() {
		for _, table := range schemas.Tables {
			w.sql(fmt.Sprintf("EXCHANGE TABLES default.%[1]s AND mergehouse.%[1]s", table.Name))
		}
	}
}

func (w *world) loadWithCopy() (restore func()) {
	w.finish(launch(w.t, w.command("source", w.input[0])))
	w.drain("parse")
	w.drain("sink")
	restore = w.copyDatabase()
	w.loadAll()
	return restore
}

func restored(w *world) {
	w.loadWithCopy()()
	status := w.run("status", "--json")
	if status.exits(0, `"sink":`); strings.Contains(status.log(), `"sink":0`) {
		w.t.Errorf("status shows no lag: %s", status.log())
	}
	w.start("sink", "--drain").exits(0, "read again")
	w.check()
}

func restoredUnderASink(w *world) {
	restore := w.loadWithCopy()
	sink := w.start("sink")
	await(w.t, "the sink is ready", func() bool { status, _ := sink.get("/readyz"); return status == 200 })
	sink.signal(syscall.SIGSTOP)
	restore()
	sink.signal(syscall.SIGCONT)
	sink.awaitLog("read again")
	await(w.t, "the sink has caught up", func() bool { return len(differences(w.t, w.clean, read(w.t, w.clickhouse))) == 0 })
}

// damagedRecords has a batch cut short, in place of all the records of a repository.
func damagedRecords(w *world) {
	w.backlog("sink")
	repo := w.gitRepo()
	w.drain("sink")
	w.sql("ALTER TABLE mergehouse.stored_records DELETE WHERE repo = '" + repo + "' SETTINGS mutations_sync = 1")
	reply, err := w.admin.Produce(w.t.Context(), &kafkago.ProduceRequest{Topic: w.prefix + ".records", RequiredAcks: kafkago.RequireAll,
		Records: kafkago.NewRecordReader(kafkago.Record{Key: kafkago.NewBytes([]byte("other/private\n" + repo)), Value: kafkago.NewBytes([]byte("\x08\x02\x1a\x7fA secret"))})})
	must(w.t, err)
	must(w.t, reply.Error)
	w.start("sink", "--drain").exits(3, "other/private, "+repo)

	w.run("forget", "other/private").exits(0, "Forgot other/private.")
	w.publish()
	w.settle() // which allows no further dead letter
	if w.sql("SELECT count() FROM mergehouse.stored_records WHERE repo = '"+repo+"'") == "0" {
		w.t.Errorf("%s was not loaded again", repo)
	}
}

func futureSweep(w *world) {
	older := filepath.Join(w.t.TempDir(), "older.git")
	gitrepo.Git(w.t, "", "clone", "--quiet", "--bare", "--no-tags", "--single-branch", w.input[0], older)
	gitrepo.Git(w.t, "", "--git-dir", older, "update-ref", "HEAD", "HEAD~20")
	w.publish()
	repo := w.gitRepo()
	w.finish(launch(w.t, w.command("source", older, "--repo", repo, "--full")))
	w.produce(0, `{"v":1,"kind":"sweep","source":"git","repo":"`+repo+`","as_of":"2140-01-01T00:00:00Z"}`)
	w.publish()
	w.catchUp()
	w.run("dead-letters", "drop", w.sql("SELECT id FROM mergehouse.dead_letters WHERE reason LIKE '%in the future%'")).exits(0)
	w.check()
}

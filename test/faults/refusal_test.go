//go:build unix

package faults

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const wrongSecret = "wrong-password"

// requireUntouched checks that a failed worker has committed and refused nothing.
func (w *world) requireUntouched(worker *process) {
	w.t.Helper()
	if kind := worker.command.Args[1]; w.committed(kind) > 0 {
		w.t.Errorf("%s committed offsets", kind)
	}
	if log := worker.log(); strings.Contains(log, wrongSecret) || strings.Contains(log, "dead letter") {
		w.t.Errorf("a password or a dead letter is in the log:\n%s", log)
	}
}

func wrongPassword(w *world) {
	w.backlog("sink")
	dsn := w.dsn()
	dsn.User = url.UserPassword(dsn.User.Username(), wrongSecret)
	sink := w.start("sink", "--clickhouse", dsn.String())
	sink.exits(1, "check the user and password")
	w.requireUntouched(sink)
	w.settle()
}

func wrongKafkaPassword(w *world) {
	w.backlog("parse")
	login := []string{"--kafka", w.broker.Addrs["LOGIN"], "--kafka-sasl", "plain", "--kafka-user", "worker"}
	command := w.command("parse", login...)
	command.Env = append(command.Env, "MERGEHOUSE_KAFKA_PASSWORD="+wrongSecret)
	parser := w.adopt(command)
	parser.exits(1, "Authentication failed")
	w.requireUntouched(parser)

	passwordFile := filepath.Join(w.t.TempDir(), "password")
	must(w.t, os.WriteFile(passwordFile, []byte("\uFEFF"+kafkaPassword+"\r\n"), 0o600))
	w.start("parse", append(login, "--kafka-password-file", passwordFile)...)
	w.settle()
}

func tableDropped(w *world) {
	sink := w.start("sink")
	sink.awaitLog("joined")
	w.sql("DROP TABLE mergehouse.stored_records SYNC")
	w.backlog("sink")
	sink.exits(1, "stored_records", "DROP DATABASE mergehouse")
	w.requireUntouched(sink)
	w.start("sink").exits(1, "stored_records is missing")
	w.sql("DROP DATABASE mergehouse SYNC")
	w.settle()
}

// deadLetter checks that a bad message stays uncommitted while its dead letter
// cannot be written, and arrives after the repair.
func (w *world) deadLetter(kind, complaint string, repair func()) {
	w.t.Helper()
	const payload = "this is no event"
	w.produce(2, payload)
	if kind == "sink" {
		w.start("parse", "--drain").exits(3, "1 dead letter")
	}
	w.start(kind).exits(1, complaint)
	if committed := w.committed(kind); committed > 0 {
		w.t.Errorf("%s committed %d messages", kind, committed)
	}
	repair()
	w.catchUp()
	if got, want := w.sql("SELECT origin, payload, reason LIKE 'not JSON%' FROM mergehouse.dead_letters"), w.prefix+".events/2@0\t"+payload+"\t1"; got != want {
		w.t.Fatalf("dead letters: got %q, want %q", got, want)
	}
	w.sql("TRUNCATE TABLE mergehouse.stored_dead_letters") // the clean run has no such message
	w.publish()
	w.settle()
}

func deadLetterRefusedByKafka(w *world) {
	w.drain("parse")
	w.configureTopic("records", "max.message.bytes", "70")
	w.deadLetter("parse", "max.message.bytes", func() { w.configureTopic("records", "max.message.bytes", strconv.Itoa(33<<20)) })
}

func deadLetterRefusedByClickHouse(w *world) {
	w.drain("sink")
	w.sql("ALTER TABLE mergehouse.stored_dead_letters ADD CONSTRAINT closed CHECK origin = ''")
	w.deadLetter("sink", "stored_dead_letters", func() { w.sql("ALTER TABLE mergehouse.stored_dead_letters DROP CONSTRAINT closed") })
}

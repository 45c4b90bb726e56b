//go:build unix

package faults

import (
	"regexp"
	"strings"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"
)

// partitions is how many a new topic has.
const partitions = 12

func (w *world) loadAll() {
	w.t.Helper()
	w.backlog("sink")
	w.drain("sink")
}

func rewound(w *world) {
	w.loadAll()
	w.rewind("parse", "events")
	w.rewind("sink", "records")
	w.settle()
}

// rewind sets the offsets of a group that has no member to zero.
func (w *world) rewind(kind, topic string) {
	w.t.Helper()
	zeros := make([]kafkago.OffsetCommit, partitions)
	for i := range zeros {
		zeros[i].Partition = i
	}
	await(w.t, "the offsets are zero", func() bool {
		_, err := w.admin.OffsetCommit(w.t.Context(), &kafkago.OffsetCommitRequest{GroupID: w.group(kind), GenerationID: -1,
			Topics: map[string][]kafkago.OffsetCommit{w.prefix + "." + topic: zeros}})
		return err == nil && w.committed(kind) == 0
	})
}

func wiped(w *world) {
	w.loadAll()
	w.sql("DROP DATABASE mergehouse SYNC")
	w.settle()
}

// replaced has another command make the database anew behind an idle sink's back.
func replaced(w *world) {
	w.backlog("sink")
	sink := w.start("sink")
	sink.awaitLog("joined")
	w.settle()
	sink.signal(syscall.SIGSTOP)
	w.sql("DROP DATABASE mergehouse SYNC")
	loadCleanly(w.t, w.clickhouse, w.input[0])
	sink.signal(syscall.SIGCONT)
	sink.exits(1, "start it again")
	w.settle()
}

// expire has the broker's retention delete all that a topic holds.
func (w *world) expire(topic string) {
	w.t.Helper()
	w.configureTopic(topic, "retention.ms", "1")
	name := w.prefix + "." + topic
	var asks []kafkago.OffsetRequest
	for partition := range partitions {
		asks = append(asks, kafkago.FirstOffsetOf(partition), kafkago.LastOffsetOf(partition))
	}
	await(w.t, "retention has emptied "+topic, func() bool {
		reply, err := w.admin.ListOffsets(w.t.Context(), &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{name: asks}})
		must(w.t, err)
		for _, partition := range reply.Topics[name] {
			if partition.Error != nil || partition.FirstOffset < partition.LastOffset {
				return false
			}
		}
		return true
	})
	w.configureTopic(topic, "retention.ms", "-1")
}

// recoverAsTold requires a worker to stop at a gap, and runs the commands that it names.
func (w *world) recoverAsTold(kind string) {
	w.t.Helper()
	w.start(kind, "--drain").exits(1, "were deleted before")
	worker := w.start(kind)
	worker.exits(1, "were deleted before", "`mergehouse backfill --full --kafka ...`")
	command := strings.Fields(regexp.MustCompile("`mergehouse (" + kind + " .*?)`").FindStringSubmatch(worker.log())[1])
	w.start(kind, command[1:]...).exits(0, "skipping lost messages")
	w.publish("--full")
	w.settle()
}

func retentionPassesParse(w *world) {
	w.finish(launch(w.t, w.command("source", w.input[0])))
	w.drain("parse")
	w.publish()
	w.expire("events")
	w.recoverAsTold("parse")
}

func retentionCutsReplay(w *world) {
	w.loadAll()
	w.expire("records")
	w.drain("sink") // it had read all of that
	w.sql("DROP DATABASE mergehouse SYNC")
	w.recoverAsTold("sink")
}

//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"sync"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"
)

func clickHouseKilled(w *world) {
	sink := w.trapped("sink", inserting, after)
	w.clickhouse.Kill()
	w.storeDoor.heal(w.t)
	sink.awaitLog("retrying")
	w.clickhouse.Restart()
	w.settle()
}

// clickHouseStalled has the group rebalance while a sink cannot finish its insert.
func clickHouseStalled(w *world) {
	const checked = `holds all that is committed.* generation=`
	stuck := w.start("sink")
	stuck.awaitLog(checked)
	leaving := w.start("sink")
	stuck.awaitLog(checked + leaving.awaitLog(checked + `(\d+\n)`)[1])
	w.clickhouse.Pause()
	w.backlog("sink")
	await(w.t, "the lag shows", func() bool { return stuck.metric("mergehouse_consumer_lag") > 0 })
	leaving.stop()
	stuck.awaitLog(`(?s)will be read again.*joined`)
	await(w.t, "the lag shows after rejoining", func() bool { return stuck.metric("mergehouse_consumer_lag") > 0 })
	if committed := w.committed("sink"); committed > 0 {
		w.t.Errorf("%d records were committed while nothing could be stored", committed)
	}
	w.clickhouse.Resume()
	w.settle()
}

func brokerKilled(w *world) {
	w.start("sink").awaitLog("joined")
	parser := w.trapped("parse", publishing("records"), after)
	w.broker.Kill()
	w.healDoors()
	parser.awaitLog("retrying")
	must(w.t, w.broker.Restart())
	w.settle()
}

func workersFirst(w *world) {
	w.clickhouse.Kill()
	w.doors["parse"].shut()
	w.doors["sink"].shut()
	workers := []*process{w.start("parse"), w.start("sink")}
	for _, worker := range workers {
		worker.awaitLog("retrying")
		if status, _ := worker.get("/readyz"); status != http.StatusServiceUnavailable {
			w.t.Errorf("/readyz gave %d with no server", status)
		}
	}
	w.clickhouse.Restart()
	w.healDoors()
	for _, worker := range workers {
		await(w.t, "/readyz passes", func() bool { status, _ := worker.get("/readyz"); return status == http.StatusOK })
	}
	w.publish()
	w.settle()
}

func partitionsAdded(w *world) {
	w.catchUp()
	w.addPartitions(60)
	w.publish()
	w.settle()
}

// tinyBatches is the backlog that costs most memory: the client unpacks each batch into 64 KiB.
func tinyBatches(w *world) {
	const count, spread = 30_000, 500
	w.drain("sink")
	w.addPartitions(spread)
	for i := range count {
		w.produce(i%spread, fmt.Sprintf(`{"v":1,"kind":"pull","source":"test","repo":"example/%d","pull":{"number":%d}}`, i%spread, i+1))
	}
	w.catchUp()
	if got := w.sql("SELECT count(), uniqExact(pr) FROM mergehouse.merges"); got != fmt.Sprint(count, "\t", count) {
		w.t.Errorf("rows and numbers: %s", got)
	}
	for _, worker := range w.workers[1:] {
		worker.stop()
		peak := worker.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10 // Linux counts KiB
		if w.t.Logf("%s took %d MiB", worker.command.Args[1], peak>>20); int(peak) > workerMemory[worker.command.Args[1]] {
			w.t.Fail()
		}
	}
}

func (w *world) addPartitions(total int32) {
	w.t.Helper()
	reply, err := w.admin.CreatePartitions(w.t.Context(), &kafkago.CreatePartitionsRequest{Topics: []kafkago.TopicPartitionsConfig{
		{Name: w.prefix + ".events", Count: total}, {Name: w.prefix + ".records", Count: total},
	}})
	must(w.t, err)
	for _, err := range reply.Errors {
		must(w.t, err)
	}
	w.topics.Close() // drops what it knows of the partitions
}

// stopDuringOutage sends SIGTERM to workers whose servers have stopped answering.
func stopDuringOutage(w *world) {
	sink := w.trapped("sink", inserting, before)
	trap := w.doors["parse"].arm(publishing("records"), before)
	parser := w.start("parse", "--session-timeout", "10s")
	w.publish("--full")
	await(w.t, "parse is publishing", trap.done)
	var stops sync.WaitGroup
	stops.Go(sink.stop)
	stops.Go(parser.stop)
	stops.Wait()
	if committed := w.committed("sink"); committed > 0 {
		w.t.Errorf("%d records were committed but not stored", committed)
	}
	w.healDoors()
	w.settle()
}

// stopWhileStarting sends SIGTERM to workers that are stuck in each step of their start.
func stopWhileStarting(w *world) {
	stopIn := func(door *door, step handOver, kind string) {
		trap := door.arm(step, before)
		worker := w.start(kind)
		await(w.t, kind+" is "+step.name, trap.done)
		worker.stop()
		w.healDoors()
	}
	stopIn(w.doors["parse"], kafkaRequest("asking for metadata", 3, ""), "parse")
	stopIn(w.doors["parse"], kafkaRequest("creating topics", 19, ""), "parse")
	stopIn(w.doors["parse"], kafkaRequest("joining", 11, ""), "parse")
	for _, text := range []string{"clickhouse-go", "CREATE DATABASE", "CREATE TABLE", "CREATE OR REPLACE VIEW", "INSERT INTO stored_migrations", "database_id"} {
		stopIn(w.storeDoor, sending(text), "sink")
	}
	w.publish()
	w.settle()
}

func silence(w *world) {
	w.catchUp()
	w.produce(0, `{"v":1,"kind":"pull","source":"test","repo":"example/quiet","pull":{"number":1,"title":"Alone","merged_at":"2026-01-31T09:30:00Z"}}`)
	await(w.t, "the row is there", func() bool { return w.sql("SELECT title FROM mergehouse.merges") == "Alone" })
	for _, worker := range w.workers {
		if worker.command.Args[1] == "sink" {
			await(w.t, "its delay is measured", func() bool { return worker.metric("mergehouse_event_delay_seconds_count") == 1 })
		}
		worker.stop()
	}
	if parse, sink := w.lags(); parse+sink > 0 {
		w.t.Errorf("SIGTERM left %d events and %d records uncommitted", parse, sink)
	}
}

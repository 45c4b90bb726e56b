//go:build unix

package faults

import (
	"strings"
	"syscall"

	kafkago "github.com/segmentio/kafka-go"
)

// mistypedPrefix requires that commands which publish nothing fail, and leave no topics behind.
func mistypedPrefix(w *world) {
	w.loadAll()
	typo := w.prefix + "x"
	for _, args := range [][]string{{"parse", "--drain"}, {"sink", "--drain"}, {"status"}, {"verify", w.input[0]}, {"forget", "example/service-1"}} {
		command := w.command("sink", append(args[1:], "--topic-prefix", typo)...)
		command.Args[1] = args[0]
		launch(w.t, command).exits(1, "has no topic "+typo+".events", "--topic-prefix")
	}
	conn, err := kafkago.DialContext(w.t.Context(), "tcp", w.broker.Addr)
	must(w.t, err)
	defer conn.Close()
	all, err := conn.ReadPartitions()
	must(w.t, err)
	for _, partition := range all {
		if strings.HasPrefix(partition.Topic, typo) {
			w.t.Fatalf("%s was created", partition.Topic)
		}
	}
	w.check()
}

// smallTopics requires the tables of a clean run at the least limit, and a count of what is over it.
func smallTopics(w *world) {
	must(w.t, w.topics.CreateTopics(w.t.Context()))
	for _, topic := range []string{"events", "records"} {
		w.configureTopic(topic, "max.message.bytes", "65536")
	}
	w.publish()
	w.settle()
	source := w.command("source", "-")
	source.Stdin = strings.NewReader(`{"v":1,"kind":"text","source":"test","repo":"example/large","text":"` + strings.Repeat("x", 4<<20) + `"}` + "\n")
	launch(w.t, source).exits(3, "loaded with 1 dead letter")
	w.catchUp()
	if got := w.sql("SELECT reason LIKE '%max.message.bytes is 65536', size > 4194304 FROM mergehouse.dead_letters WHERE repo = 'example/large'"); got != "1\t1" {
		w.t.Errorf("the dead letter gives %q", got)
	}
}

func (w *world) deleteEvents() {
	w.t.Helper()
	topic := w.prefix + ".events"
	reply, err := w.admin.DeleteTopics(w.t.Context(), &kafkago.DeleteTopicsRequest{Topics: []string{topic}})
	must(w.t, err)
	must(w.t, reply.Errors[topic])
	await(w.t, "the events topic is gone", func() bool {
		w.topics.Close() // drops what it knows of the topics
		return w.topics.RequireTopics(w.t.Context()) != nil
	})
}

// eventsMadeAgain loses every event before it is parsed, and keeps the cursors.
func eventsMadeAgain(w *world) {
	w.publish()
	w.deleteEvents()
	w.publish()
	w.settle()
}

// eventsMadeAgainUnderWorkers has a parser wake to a new topic that has grown past its offsets.
func eventsMadeAgainUnderWorkers(w *world) {
	follower := w.command("source", w.input[0], "--interval", "100ms")
	follower.Args[1] = "follow"
	parser := w.start("parse", "--session-timeout", "1m")
	parser.awaitLog("joined")
	w.publish()
	source := launch(w.t, follower)
	source.awaitLog("following")
	w.catchUp()
	w.deleteEvents()
	parser.awaitLog("Unknown Topic")
	parser.signal(syscall.SIGSTOP)
	must(w.t, w.topics.CreateTopics(w.t.Context()))
	source.exits(1, "no longer holds what was published")
	w.publish()
	events, _ := w.lags()
	parser.signal(syscall.SIGCONT)
	w.settle()
	if got := parser.metric("mergehouse_events_in_total"); got < float64(2*events) {
		w.t.Errorf("the parser read %.0f events from two topics of %d", got, events)
	}
}

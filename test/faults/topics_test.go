//go:build unix

package faults

import (
	"strings"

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

//go:build unix

package faults

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// kcatFromTheManual runs the commands of docs/events.md, and publishes its other examples.
func kcatFromTheManual(w *world) {
	page, err := os.ReadFile("../../docs/events.md")
	must(w.t, err)
	w.publish()
	script := regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1]
	here := strings.NewReplacer("localhost:9092", w.broker.Addr, "mergehouse.events", w.prefix+".events")
	topic, err := exec.Command("bash", "-e", "-c", here.Replace(string(script))).Output()
	must(w.t, err)
	if events, _ := w.lags(); int64(strings.Count("\n"+string(topic), "\n"+`{"v":1,`)) != events {
		w.t.Errorf("kcat did not print the topic's %d events, one to a line:\n%.1000s", events, topic)
	}
	for _, example := range regexp.MustCompile(`(?m)^\{"v".*$`).FindAll(page, -1) {
		w.produce(0, string(example))
	}
	w.catchUp()
	got := w.sql("SELECT repo, pr, title, sigs FROM mergehouse.merges WHERE has(sources, 'export') AND (pr IS NULL OR sha LIKE '0123456789%') ORDER BY repo") +
		"\n" + w.sql("SELECT count() FROM mergehouse.dead_letters WHERE source = 'kafka'")
	if want := "dumps\t\\N\tRetry mounts\t[]\nexample/manual\t7\tRetry mounts\t['storage']\n0"; got != want {
		w.t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

//go:build deploy

package deploy

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/test/rig"
)

// demoChanges is what the Dockerfile asks the generator for.
const demoChanges = "6000"

func TestDeployStack(t *testing.T) {
	services := composeServices(t, newEnvFile(t))
	h := newHost(t, services)
	services["follow"].Environment["MERGEHOUSE_INTERVAL"] = "500ms"
	workers := map[string]worker{}
	for _, name := range []string{"follow", "parse", "sink"} {
		workers[name] = h.run(t, services[name].container(t))
	}
	monitor := startPrometheus(t, services["prometheus"], workers)
	grafanaDSN := h.grafanaLogin(t, services["grafana"])

	var panels []string
	for _, target := range dashboardTargets(t, services["grafana"]) {
		if target.Datasource.Type == "prometheus" {
			panels = append(panels, target.Expr)
		}
	}
	// publish loads one more repository through the port that is open to the host.
	published := 0
	publish := func(t *testing.T) {
		published++
		rig.MustRun(t, "backfill", eventFile(t, history(fmt.Sprint("host/project-", published), 5)), "--kafka", h.local("127.0.0.1:9092"))
	}

	step(t, "Grafana's login sees the demo data", func(t *testing.T) {
		monitor.await(t, "mergehouse_source_last_success_timestamp_seconds")
		awaitDemo(t, h, grafanaDSN)
		monitor.await(t, `count(count by (worker) (up{job="mergehouse"} == 1)) == 3`, `absent(ALERTS{alertname=~"MergehouseWorkerMissing|MergehouseDeadLetters"})`)
	})
	step(t, "every health panel has an answer", func(t *testing.T) {
		if len(panels) == 0 {
			t.Fatal("found no health panel")
		}
		// Rates need events that pass between two scrapes.
		eventually(t, func() error {
			publish(t)
			return monitor.answers(panels...)
		})
	})
	step(t, "faults raise their alerts", func(t *testing.T) {
		demo, err := os.ReadFile(h.demo)
		must(t, err)
		must(t, os.WriteFile(h.demo, append(demo, "{\"v\":1,\"kind\":\"commit\"}\n"...), 0o600))
		monitor.await(t, `ALERTS{alertname="MergehouseDeadLetters", stage="source", alertstate="firing"}`)

		must(t, os.Remove(h.demo))
		monitor.await(t, "increase(mergehouse_source_errors_total[15m]) > 0")
		must(t, os.WriteFile(h.demo, demo, 0o600))

		h.clickhouse.Kill()
		publish(t)
		monitor.await(t, `ALERTS{alertname="MergehouseRetrying", worker="sink"}`)
		h.clickhouse.Restart()
	})
	step(t, "panels and alerts name only metrics that exist", func(t *testing.T) {
		// No source here waits for GitHub, so that one is looked up in this process.
		waiting := metrics.RateLimitWait.WithLabelValues("primary").Desc().String()
		for _, name := range regexp.MustCompile(`\b(mergehouse|process)_\w+`).FindAllString(strings.Join(append(monitor.rules(t), panels...), " "), -1) {
			if !strings.Contains(waiting, `"`+name+`"`) {
				monitor.await(t, "count_over_time("+name+"[1h])")
			}
		}
	})
	step(t, "workers stop cleanly, and are missed", func(t *testing.T) {
		for name, worker := range workers {
			worker.stop(t)
			monitor.await(t, `ALERTS{alertname="MergehouseWorkerMissing", worker="`+name+`"}`)
		}
	})
	step(t, "the Kubernetes workers load the demo data too", func(t *testing.T) {
		sql(t, h.clickhouse.HTTP, "DROP DATABASE mergehouse SYNC")
		h.renames = append(h.renames, "kafka:9092", h.local("kafka:19092"))
		secret := map[string]string{"clickhouse": services["sink"].Environment["MERGEHOUSE_CLICKHOUSE"]}
		for _, c := range kubernetesContainers(t, secret) {
			c.environment["MERGEHOUSE_TOPIC_PREFIX"] = "kubernetes" // apart from what compose has published
			h.run(t, c)
		}
		awaitDemo(t, h, grafanaDSN)
	})
}

// grafanaLogin returns the DSN that Grafana makes of its provisioning file and its environment.
func (h *host) grafanaLogin(t *testing.T, grafana service) string {
	source := dataSources(t, grafana)[0]
	password := os.Expand(source.Secrets.Password, func(variable string) string { return grafana.Environment[variable] })
	dsn := url.URL{Scheme: "clickhouse", User: url.UserPassword(source.Settings.Username, password), Host: source.Settings.Host + ":" + source.Settings.Port, Path: source.Settings.Database}
	return h.local(dsn.String())
}

func awaitDemo(t *testing.T, h *host, dsn string) {
	demo, err := os.ReadFile(h.demo)
	must(t, err)
	events := strings.Count(string(demo), `"kind":"commit"`) + strings.Count(string(demo), `"kind":"pull"`)
	eventually(t, func() error {
		_, err := trySQL(h.clickhouse.HTTP, fmt.Sprintf("SELECT throwIf(count() < %d) FROM mergehouse.stored_records FINAL WHERE kind IN ('commit', 'pull')", events))
		if err == nil {
			_, err = trySQL(h.clickhouse.HTTP, "SELECT throwIf(count() > 0) FROM mergehouse.stored_leases FINAL WHERE is_released = 0")
		}
		return err
	})
	if got := rig.MustRun(t, "query", "--clickhouse", dsn, "--format", "tsv", "SELECT count() AS changes FROM merges"); !strings.HasSuffix("\n"+got, "\n"+demoChanges+"\n") {
		t.Fatalf("merges has %q, want %s rows", got, demoChanges)
	}
}

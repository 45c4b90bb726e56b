package grafana

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const healthUID = "pipeline-health"

var prometheusSource = common.DataSourceRef{Type: cog.ToPtr("prometheus"), Uid: cog.ToPtr("mergehouse-prometheus")}

type healthPanel struct{ title, description, unit, legend, expr string }

// orZero completes a counter that is not exported until it first rises. It gives
// zero only while workers are being scraped, so that silence does not look healthy.
func orZero(expr string) string { return expr + " or on() 0 * count(mergehouse_events_in_total)" }

const needsKafka = " Needs --kafka."

var healthPanels = []healthPanel{
	{"Events in", "What each stage takes in. The stage is local where one process does all the work.", "cps", "{{stage}}",
		"sum by (stage) (rate(mergehouse_events_in_total[5m]))"},
	{"Events out", "What the next hop has durably accepted from each stage.", "cps", "{{stage}}",
		"sum by (stage) (rate(mergehouse_events_out_total[5m]))"},
	{"Consumer lag", "Messages that a stage has not committed yet. If it keeps rising, add workers." + needsKafka, "short", "{{stage}}",
		"sum by (stage) (max by (stage, partition) (mergehouse_consumer_lag))"},
	{"Delay from event to row", "The 95th percentile of the time from publishing an event until its row is stored." + needsKafka, "s", "p95",
		"histogram_quantile(0.95, sum by (le) (rate(mergehouse_event_delay_seconds_bucket[5m])))"},
	{"Write time", "The 95th percentile of one insert or publish, retries included.", "s", "{{stage}}",
		"histogram_quantile(0.95, sum by (stage, le) (rate(mergehouse_write_seconds_bucket[5m])))"},
	{"Batch size", "The mean number of events or records in one write.", "short", "{{stage}}",
		"sum by (stage) (rate(mergehouse_batch_size_sum[5m])) / sum by (stage) (rate(mergehouse_batch_size_count[5m]))"},
	{"Time since each source was read", "The ten sources whose last complete pass is oldest.", "s", "{{source}}",
		"topk(10, time() - max by (source) (mergehouse_source_last_success_timestamp_seconds))"},
	{"Source errors", "Failed passes since each worker started. The worker's log gives the cause.", "short", "{{source}}",
		orZero("topk(10, sum by (source) (mergehouse_source_errors_total))")},
	{"Dead letters", "Input refused since each worker started. `mergehouse dead-letters` lists it.", "short", "{{stage}}",
		orZero("sum by (stage) (mergehouse_dead_letters_total)")},
	{"Retries", "Calls that failed and were tried again.", "cps", "{{step}}",
		orZero("sum by (step) (rate(mergehouse_retries_total[5m]))")},
	{"Skipped input", "Input left out by a stated rule since each worker started.", "short", "{{reason}}",
		orZero("sum by (reason) (mergehouse_skipped_total)")},
	{"Waiting for GitHub", "Time spent waiting out rate limits in the last hour.", "s", "{{limit}}",
		orZero("sum by (limit) (increase(mergehouse_rate_limit_wait_seconds_total[1h]))")},
}

func healthDashboard() *builder {
	board := newDashboard(healthUID, "Pipeline health", "Whether the workers keep up, and what they refuse.").Time("now-3h", "now").Refresh("30s")
	for i, panel := range healthPanels {
		board.WithPanel(timeseries.NewPanelBuilder().
			Id(uint32(i + 1)).Title(panel.title).Description(panel.description).Span(12).Height(8).
			Datasource(prometheusSource).Unit(panel.unit).Min(0).FillOpacity(10).NoValue("No worker reports this").
			Legend(legend(true)).Tooltip(tooltip()).
			WithTarget(prometheus.NewDataqueryBuilder().RefId("A").Datasource(prometheusSource).Expr(panel.expr).LegendFormat(panel.legend).Range()))
	}
	return board
}

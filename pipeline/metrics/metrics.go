// Package metrics declares every Prometheus metric of mergehouse.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The stage label is "source", "parse" or "sink" for a Kafka worker, and
// "local" where one process does all three.
var (
	EventsIn     = counter("events_in_total", "Events or records that a stage took in.", "stage")
	EventsOut    = counter("events_out_total", "Events or records that the next hop durably accepted.", "stage")
	Skipped      = counter("skipped_total", "Input left out by a stated rule.", "reason")
	DeadLetters  = counter("dead_letters_total", "Input that was refused.", "stage")
	Retries      = counter("retries_total", "Calls that failed and were tried again.", "step")
	SourceErrors = counter("source_errors_total", "Passes over a source that failed.", "source")

	RateLimitWait = counter("rate_limit_wait_seconds_total", "Time spent waiting out GitHub's rate limits.", "limit")

	BatchSize    = histogram("batch_size", "Events or records in one write.", prometheus.ExponentialBuckets(1, 4, 9), "stage")
	WriteSeconds = histogram("write_seconds", "Time for one insert or publish, retries included.", prometheus.ExponentialBuckets(0.004, 2, 14), "stage")
	DelaySeconds = histogram("event_delay_seconds", "Time from publishing an event until its row is in the table.", prometheus.ExponentialBuckets(0.016, 2, 18))

	Lag           = gauge("consumer_lag", "Messages of a partition that this worker has not committed yet.", "stage", "partition")
	SourceSuccess = gauge("source_last_success_timestamp_seconds", "When a pass over a source last completed.", "source")
)

const namespace = "mergehouse"

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.NewGaugeVec(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, labels)
}

func histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return promauto.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, labels)
}

//go:build unix

package faults

import (
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline/kafka"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

const (
	sessionTimeout = 2 * time.Second
	kafkaPassword  = "right-password"
)

// cluster is the broker that all cases share, with a door for each kind of worker.
type cluster struct {
	broker *kafkarig.Broker
	doors  map[string]*door
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{doors: map[string]*door{}}
	options := kafkarig.Options{
		Listeners: []kafkarig.Listener{{Name: "LOGIN", Protocol: "SASL_PLAINTEXT"}},
		Properties: []string{
			"log.retention.check.interval.ms=200", "log.initial.task.delay.ms=0", "sasl.enabled.mechanisms=PLAIN",
			`listener.name.login.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_worker="` + kafkaPassword + `";`,
		},
	}
	for _, kind := range []string{"source", "parse", "sink"} {
		c.doors[kind] = newDoor(t, "")
		options.Listeners = append(options.Listeners, kafkarig.Listener{Name: strings.ToUpper(kind), Protocol: "PLAINTEXT", Advertise: c.doors[kind].addr()})
	}
	c.broker = kafkarig.Start(t, options)
	for kind, door := range c.doors {
		door.shut()
		door.proxy.Upstream = c.broker.Addrs[strings.ToUpper(kind)]
	}
	return c
}

// world is one case's topics, database and processes.
type world struct {
	*cluster
	t          *testing.T
	input      []string
	clean      contents
	clickhouse *rig.ClickHouseServer
	// storeDoor stands between the sinks and ClickHouse.
	storeDoor *door
	prefix    string
	admin     *kafkago.Client
	topics    *kafka.Cluster
	workers   []*process
}

func newWorld(t *testing.T, shared *cluster, input []string, clean contents) *world {
	t.Helper()
	w := &world{cluster: shared, t: t, input: input, clean: clean, clickhouse: rig.ClickHouse(t), prefix: kafkarig.Prefix()}
	w.storeDoor = newDoor(t, w.dsn().Host)
	w.healDoors()
	transport := &kafkago.Transport{MetadataTTL: time.Second}
	t.Cleanup(transport.CloseIdleConnections)
	w.admin = &kafkago.Client{Addr: kafkago.TCP(w.broker.Addr), Transport: transport, Timeout: patience}
	var err error
	w.topics, err = kafka.New(kafka.Config{Brokers: []string{w.broker.Addr}, TopicPrefix: w.prefix}, patience)
	must(t, err)
	t.Cleanup(w.topics.Close)
	return w
}

func (w *world) healDoors() {
	for _, door := range w.doors {
		door.heal(w.t)
	}
	w.storeDoor.heal(w.t)
}

// dsn returns the server's own address.
func (w *world) dsn() *url.URL {
	dsn, err := url.Parse(w.clickhouse.DSN)
	must(w.t, err)
	return dsn
}

// doorOf returns the door that a kind of worker makes a hand-over through.
func (w *world) doorOf(kind string, on handOver) *door {
	if on.name == inserting.name || on.name == folding.name {
		return w.storeDoor
	}
	return w.doors[kind]
}

// command prepares a "source", "parse" or "sink" process. Its environment holds
// the settings, so that args can override them.
func (w *world) command(kind string, args ...string) *exec.Cmd {
	dsn := w.dsn()
	dsn.Host = w.storeDoor.addr()
	command := rig.Command(w.t, append([]string{strings.Replace(kind, "source", "backfill", 1)}, args...)...)
	command.Env = append(command.Env, "MERGEHOUSE_KAFKA="+w.doors[kind].addr(), "MERGEHOUSE_TOPIC_PREFIX="+w.prefix,
		"MERGEHOUSE_SESSION_TIMEOUT="+sessionTimeout.String(), "MERGEHOUSE_METRICS_LISTEN=127.0.0.1:0")
	if kind == "sink" {
		command.Env = append(command.Env, "MERGEHOUSE_CLICKHOUSE="+dsn.String())
	}
	return command
}

// start runs a process. A source loads the whole input; a worker is from then on
// required to stay up, until the test ends it.
func (w *world) start(kind string, args ...string) *process {
	w.t.Helper()
	if kind == "source" {
		return launch(w.t, w.command(kind, append(args, w.input...)...))
	}
	return w.adopt(w.command(kind, args...))
}

func (w *world) adopt(command *exec.Cmd) *process {
	w.t.Helper()
	worker := launch(w.t, command)
	w.workers = append(w.workers, worker)
	return worker
}

// finish requires that a source reads everything.
func (w *world) finish(source *process) {
	w.t.Helper()
	if status := source.wait(); !loaded(status) {
		w.t.Fatalf("backfill exited with %d:\n%s", status, source.log())
	}
}

func (w *world) publish(args ...string) { w.t.Helper(); w.finish(w.start("source", args...)) }

func (w *world) drain(kind string) {
	w.t.Helper()
	must(w.t, w.topics.CreateTopics(w.t.Context()))
	w.start(kind, "--drain").exits(0)
}

// backlog leaves the whole input waiting for the given kind of process.
func (w *world) backlog(kind string) {
	w.t.Helper()
	if kind != "source" {
		w.publish()
	}
	if kind == "sink" {
		w.drain("parse")
	}
}

var sinkGroup = regexp.MustCompile(`group=\S+\.sink\.(\S+)`)

// databaseID returns the id under which a sink last joined, or "" if none has.
func (w *world) databaseID() string {
	for _, worker := range slices.Backward(w.workers) {
		if found := sinkGroup.FindStringSubmatch(worker.log()); found != nil {
			return found[1]
		}
	}
	return ""
}

func (w *world) lags() (parse, sink int64) {
	w.t.Helper()
	parse, sink, err := w.topics.Lags(w.t.Context(), w.databaseID())
	must(w.t, err)
	return parse, sink
}

// committed returns the sum of the offsets of the parse or the sink group.
func (w *world) committed(kind string) (sum int64) {
	w.t.Helper()
	reply, err := w.admin.OffsetFetch(w.t.Context(), &kafkago.OffsetFetchRequest{GroupID: w.group(kind)})
	must(w.t, err)
	must(w.t, reply.Error)
	for _, partitions := range reply.Topics {
		for _, partition := range partitions {
			sum += partition.CommittedOffset
		}
	}
	return sum
}

func (w *world) group(kind string) string {
	if kind == "sink" {
		return w.prefix + ".sink." + w.databaseID()
	}
	return w.prefix + ".parse"
}

// catchUp waits until both groups have committed everything, and all is folded. It starts a worker
// only for a kind that has none left, so survivors must recover by themselves.
func (w *world) catchUp() {
	w.t.Helper()
	for _, kind := range []string{"parse", "sink"} {
		if !slices.ContainsFunc(w.workers, func(p *process) bool { return !p.ending && p.command.Args[1] == kind }) {
			w.start(kind).awaitLog("joined")
		}
	}
	await(w.t, "the workers have caught up", func() bool {
		w.requireAlive()
		parse, sink := w.lags()
		return parse == 0 && sink == 0 && w.sql("SELECT count() FROM mergehouse.stored_leases FINAL WHERE is_released = 0") == "0"
	})
}

func (w *world) requireAlive() {
	w.t.Helper()
	for _, worker := range w.workers {
		if !worker.ending && !worker.running() {
			w.t.Fatalf("%s has exited", worker.command.Args[1])
		}
	}
}

// settle catches up, and requires the tables of the clean run.
func (w *world) settle() {
	w.t.Helper()
	w.catchUp()
	w.check()
}

func (w *world) check() {
	w.t.Helper()
	if report := differences(w.t, w.clean, read(w.t, w.clickhouse)); len(report) > 0 {
		w.t.Fatalf("the tables differ from a clean run's:\n%s", strings.Join(report, "\n"))
	}
}

func (w *world) sql(statement string) string {
	w.t.Helper()
	return query(w.t, w.clickhouse, statement)
}

func (w *world) configureTopic(topic, name, value string) {
	w.t.Helper()
	reply, err := w.admin.IncrementalAlterConfigs(w.t.Context(), &kafkago.IncrementalAlterConfigsRequest{
		Resources: []kafkago.IncrementalAlterConfigsRequestResource{{
			ResourceType: kafkago.ResourceTypeTopic, ResourceName: w.prefix + "." + topic,
			Configs: []kafkago.IncrementalAlterConfigsRequestConfig{{Name: name, Value: value, ConfigOperation: kafkago.ConfigOperationSet}},
		}},
	})
	must(w.t, err)
	must(w.t, reply.Resources[0].Error)
}

// produce publishes to the events topic as another program would.
func (w *world) produce(partition int, value string) {
	w.t.Helper()
	await(w.t, "a message is published", func() bool {
		reply, err := w.admin.Produce(w.t.Context(), &kafkago.ProduceRequest{Topic: w.prefix + ".events", Partition: partition,
			RequiredAcks: kafkago.RequireAll, Records: kafkago.NewRecordReader(kafkago.Record{Value: kafkago.NewBytes([]byte(value))})})
		return err == nil && reply.Error == nil
	})
}

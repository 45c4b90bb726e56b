// Package streaming times the Kafka workers, as real processes between real servers.
package streaming

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/kafka"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

type bench struct {
	*testing.B
	broker     *kafkarig.Broker
	clickhouse *rig.ClickHouseServer
	prefix     string
	cluster    *kafka.Cluster
}

func newBench(b *testing.B) *bench {
	return &bench{B: b, broker: kafkarig.Start(b, kafkarig.Options{}), clickhouse: rig.ClickHouse(b)}
}

// reset gives empty topics and tables.
func (s *bench) reset() {
	s.query("DROP DATABASE IF EXISTS mergehouse SYNC")
	s.prefix = kafkarig.Prefix()
	var err error
	s.cluster, err = kafka.New(kafka.Config{Brokers: []string{s.broker.Addr}, TopicPrefix: s.prefix}, time.Minute)
	s.must(err)
	s.Cleanup(s.cluster.Close)
	s.must(s.cluster.CreateTopics(s.Context()))
	// Makes the tables, and wakes the broker's group coordinator.
	s.finish(s.start("sink", "--drain"))
}

func (s *bench) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *bench) start(args ...string) *exec.Cmd {
	command := rig.Command(s, append(args, "--kafka", s.broker.Addr, "--topic-prefix", s.prefix, "--clickhouse", s.clickhouse.DSN)...)
	command.Stderr = new(strings.Builder)
	s.must(command.Start())
	return command
}

func (s *bench) finish(command *exec.Cmd) {
	s.Helper()
	if err := command.Wait(); err != nil {
		s.Fatalf("%s: %v\n%s", command.Args[1], err, command.Stderr)
	}
}

func (s *bench) query(sql string) string { return s.clickhouse.Query(sql, nil) }

// Package kafkarig runs Apache Kafka's own broker on loopback, for tests,
// benchmarks and `make kafka`. It needs Java and Maven, but no Docker or root.
package kafkarig

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

// Listener is a port beside the broker's plain one.
type Listener struct {
	Name     string // upper case
	Protocol string // PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL
	// Advertise is where clients are sent, such as a proxy. It defaults to the port itself.
	Advertise string
}

// Options shape a broker. The zero value gives one plain listener on a free port.
type Options struct {
	Addr      string
	Listeners []Listener
	// Properties are lines of server.properties, and override the rig's.
	Properties []string
	// FormatArgs are added to `kafka-storage format`, such as --add-scram.
	FormatArgs []string
	// MaxMessageBytes, unless it is 0, has the broker refuse to create a topic
	// with a larger max.message.bytes, as hosted services do.
	MaxMessageBytes int
	// Join is the first broker of a cluster to add this one to.
	Join *Broker
}

// Broker is one node. The first of a cluster is also its controller.
type Broker struct {
	// Addr is the plain listener, and Addrs has the others by name.
	Addr  string
	Addrs map[string]string

	dir, classPath string
	clusterID      string
	nodes          int
	pid            int
	leash          io.Closer
	exited         chan struct{}
}

var baseProperties = []string{
	"controller.listener.names=CONTROLLER",
	"inter.broker.listener.name=PLAIN",
	"auto.create.topics.enable=false",
	"offsets.topic.replication.factor=1",
	"offsets.topic.num.partitions=1",
	"transaction.state.log.replication.factor=1",
	"transaction.state.log.min.isr=1",
	"transaction.state.log.num.partitions=1",
	"group.initial.rebalance.delay.ms=0",
	"group.min.session.timeout.ms=1000",
	// A killed broker cannot register again until its old session has run out.
	"broker.session.timeout.ms=3000",
	"broker.heartbeat.interval.ms=250",
	"log.cleaner.dedupe.buffer.size=4194304",
	"log.index.size.max.bytes=1048576",
	"num.network.threads=2",
	"num.io.threads=4",
}

// Launch starts a broker that keeps its data in dir, and returns once it
// answers. The broker ends with this process, however that ends.
func Launch(dir string, options Options) (*Broker, error) {
	jars, err := classPath()
	if err != nil {
		return nil, err
	}
	broker := &Broker{Addr: options.Addr, Addrs: map[string]string{}, dir: dir, classPath: jars, clusterID: rand.Text()[:21] + "A"}
	if options.MaxMessageBytes > 0 {
		if err := broker.compilePolicy(); err != nil {
			return nil, err
		}
		options.Properties = append([]string{"create.topic.policy.class.name=MessageCap", fmt.Sprint("message.cap=", options.MaxMessageBytes)}, options.Properties...)
	}
	if err := broker.configure(options); err != nil {
		return nil, err
	}
	format := append(broker.java("kafka.tools.StorageTool"), "format", "--config", broker.configPath(), "--cluster-id", broker.clusterID)
	if output, err := exec.Command("java", append(format, options.FormatArgs...)...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("format Kafka's storage, which needs Java 17 or later: %w\n%s", err, output)
	}
	return broker, broker.Restart()
}

func (b *Broker) configure(options Options) error {
	first, roles := cmp.Or(options.Join, b), "broker"
	wanted := slices.Concat(options.Listeners, []Listener{{Name: "PLAIN", Protocol: "PLAINTEXT"}})
	if first == b {
		roles, wanted = "broker,controller", append(wanted, Listener{Name: "CONTROLLER", Protocol: "PLAINTEXT"})
	}
	first.nodes++
	b.clusterID = first.clusterID
	var listeners, advertised []string
	protocols := []string{"CONTROLLER:PLAINTEXT"}
	for _, listener := range wanted {
		addr := "127.0.0.1:0"
		if listener.Name == "PLAIN" && b.Addr != "" {
			addr = b.Addr
		}
		// Held until all are chosen, so that no port is chosen twice.
		port, err := net.Listen("tcp", addr)
		if err != nil {
			return err
		}
		defer port.Close()
		addr = port.Addr().String()
		if listener.Advertise == "" {
			listener.Advertise = addr
		}
		b.Addrs[listener.Name] = addr
		listeners = append(listeners, listener.Name+"://"+addr)
		advertised = append(advertised, listener.Name+"://"+listener.Advertise)
		if listener.Name != "CONTROLLER" {
			protocols = append(protocols, listener.Name+":"+listener.Protocol)
		}
	}
	b.Addr = b.Addrs["PLAIN"]
	lines := append([]string{
		"log.dirs=" + filepath.ToSlash(filepath.Join(b.dir, "data")),
		"process.roles=" + roles,
		fmt.Sprint("node.id=", first.nodes),
		"controller.quorum.voters=1@" + first.Addrs["CONTROLLER"],
		"listeners=" + strings.Join(listeners, ","),
		"advertised.listeners=" + strings.Join(advertised, ","),
		"listener.security.protocol.map=" + strings.Join(protocols, ","),
	}, baseProperties...)
	return os.WriteFile(b.configPath(), []byte(strings.Join(append(lines, options.Properties...), "\n")), 0o600)
}

func (b *Broker) configPath() string { return filepath.Join(b.dir, "server.properties") }

// java returns the arguments of a JVM that is tuned to start quickly.
func (b *Broker) java(class string) []string {
	return []string{"-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", b.classPath, class}
}

// leashed becomes its arguments, and kills them when standard input closes.
const leashed = `exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec "$@"`

// Restart starts a killed broker again, with the same data and ports.
func (b *Broker) Restart() error {
	logPath := filepath.Join(b.dir, "broker.log")
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command("sh", append(append([]string{"-c", leashed, "kafka", "java"}, b.java("kafka.Kafka")...), b.configPath())...)
	command.Stdout, command.Stderr = log, log
	if b.leash, err = command.StdinPipe(); err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	b.pid, b.exited = command.Process.Pid, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	if err := b.await(); err != nil {
		b.Kill()
		output, _ := os.ReadFile(logPath)
		return fmt.Errorf("start Kafka: %w\n%s", err, output)
	}
	return nil
}

func (b *Broker) await() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	for !b.answers(ctx) {
		select {
		case <-b.exited:
			return errors.New("the broker exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func (b *Broker) answers(ctx context.Context) bool {
	conn, err := kafka.DialContext(ctx, "tcp", b.Addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	brokers, err := conn.Brokers()
	return err == nil && len(brokers) > 0
}

// PID returns the id of the broker's process.
func (b *Broker) PID() int { return b.pid }

// Kill ends the broker with SIGKILL and waits until it has gone.
func (b *Broker) Kill() {
	_ = b.leash.Close()
	<-b.exited
}

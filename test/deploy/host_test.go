//go:build deploy

package deploy

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/rig/kafkarig"
)

// host stands in for a container engine. It runs the compose file's services as
// local processes, and changes only their addresses and paths.
type host struct {
	clickhouse *rig.ClickHouseServer
	// demo is the image's history, made as the Dockerfile makes it.
	demo string
	// renames pairs an address or path in a container with the one here.
	renames []string
}

func newHost(t *testing.T, services map[string]service) *host {
	h := &host{}
	h.makeDemo(t)
	h.startKafka(t, services["kafka"])
	h.startClickHouse(t, services["clickhouse"])
	return h
}

// local rewrites a container's setting, with more renames that hold for that container alone.
func (h *host) local(setting string, renames ...string) string {
	return strings.NewReplacer(slices.Concat(renames, h.renames)...).Replace(setting)
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func (h *host) makeDemo(t *testing.T) {
	found := regexp.MustCompile(`(?s)RUN go (run [^>]+) > (\S+)\n.*COPY --from=build (\S+\.jsonl) (\S+)`).FindStringSubmatch(readFile(t, "deploy/Dockerfile"))
	if found == nil || found[2] != found[3] {
		t.Fatalf("the Dockerfile does not make and copy the demo history: %q", found)
	}
	generator := exec.Command("go", strings.Fields(found[1])...)
	generator.Dir = root
	h.demo = filepath.Join(t.TempDir(), "demo.jsonl")
	must(t, os.WriteFile(h.demo, output(t, generator), 0o600))
	h.renames = append(h.renames, found[4], h.demo)
}

// startKafka turns variables into properties, as the image does.
func (h *host) startKafka(t *testing.T, kafka service) {
	workers, published, controller := freeAddress(t), freeAddress(t), freeAddress(t)
	h.renames = append(h.renames, "kafka:19092", workers, "127.0.0.1:9092", published)
	own := []string{":19092", workers, ":9092", published, "localhost:9093", controller}
	for _, volume := range kafka.Volumes {
		own = append(own, volume.Target, t.TempDir())
	}
	var properties []string
	for variable, value := range kafka.Environment {
		name := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(variable, "KAFKA_"), "_", "."))
		properties = append(properties, name+"="+h.local(value, own...))
	}
	kafkarig.Start(t, kafkarig.Options{Addr: workers, Properties: properties})
}

// startClickHouse makes the user that the image would, and loads the mounted users file.
func (h *host) startClickHouse(t *testing.T, clickhouse service) {
	h.clickhouse = rig.ClickHouse(t)
	h.clickhouse.AddUsers("default-user.xml", fmt.Sprintf("<clickhouse><users><%[1]s><password>%[2]s</password></%[1]s></users></clickhouse>",
		clickhouse.Environment["CLICKHOUSE_USER"], clickhouse.Environment["CLICKHOUSE_PASSWORD"]))
	document, err := os.ReadFile(clickhouse.hostPath(t, "/etc/clickhouse-server/users.d/readonly.xml"))
	must(t, err)
	h.clickhouse.AddUsers("readonly.xml", withPasswords(string(document), clickhouse.Environment))
	h.renames = append(h.renames, "clickhouse:9000", parseURL(t, h.clickhouse.DSN).Host)
}

// container is a worker as compose or Kubernetes declares it.
type container struct {
	args        []string
	environment map[string]string
	// files maps the paths of mounted files to their text, and folders are writable mounts.
	files   map[string]string
	folders []string
	// probes are URLs, as seen from inside.
	probes []string
}

func (s service) container(t *testing.T) container {
	c := container{args: s.Command, environment: s.Environment, files: map[string]string{}, probes: s.Healthcheck.Test[len(s.Healthcheck.Test)-1:]}
	for _, mount := range s.Volumes {
		if mount.Type == "volume" {
			c.folders = append(c.folders, mount.Target)
			continue
		}
		text, err := os.ReadFile(mount.Source)
		must(t, err)
		c.files[mount.Target] = string(text)
	}
	return c
}

// workerPort is where every worker must listen, since Prometheus is told to look there.
const workerPort = "9100"

type worker struct {
	process *exec.Cmd
	address string
}

// run starts a worker and waits until its probes pass.
func (h *host) run(t *testing.T, c container) worker {
	w := worker{process: rig.Command(t), address: freeAddress(t)}
	own := []string{"127.0.0.1:" + workerPort, w.address, ":" + workerPort, w.address}
	for _, folder := range c.folders {
		own = append(own, folder, t.TempDir())
	}
	for path, text := range c.files {
		file := filepath.Join(t.TempDir(), filepath.Base(path))
		must(t, os.WriteFile(file, []byte(h.local(text)), 0o600))
		own = append(own, path, file)
	}
	for _, arg := range c.args {
		w.process.Args = append(w.process.Args, h.local(arg, own...))
	}
	for variable, value := range c.environment {
		w.process.Env = append(w.process.Env, variable+"="+h.local(value, own...))
	}
	start(t, w.process)
	for _, probe := range c.probes {
		eventually(t, func() error {
			_, err := answer(http.Get(h.local(probe, own...))) //nolint:bodyclose // answer closes it
			return err
		})
	}
	return w
}

// stop ends a worker as a container engine does, and requires a clean exit.
func (w worker) stop(t *testing.T) {
	t.Helper()
	must(t, w.process.Process.Signal(syscall.SIGTERM))
	must(t, w.process.Wait())
}

// start runs a server until the test ends, and shows its log if the test fails.
func start(t *testing.T, server *exec.Cmd) {
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
}

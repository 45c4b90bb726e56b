//go:build deploy

package deploy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// service is what `docker-compose config` says of one.
type service struct {
	Image       string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes []mount
}

type mount struct{ Type, Source, Target string }

// tool prepares a program to run in the project's folder, with none of the caller's settings.
func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Fatalf("%v; docs/deploy.md says how to install it", err)
	}
	command := exec.Command(name, args...)
	command.Dir, command.Env = root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	return command
}

func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var complaints strings.Builder
	command.Stderr = &complaints
	text, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, text, &complaints)
	}
	return text
}

// newEnvFile runs `make .env` in an empty folder.
func newEnvFile(t *testing.T) string {
	makefile, err := filepath.Abs(filepath.Join(root, "make/deploy.mk"))
	must(t, err)
	folder := t.TempDir()
	output(t, tool(t, "make", "-C", folder, "-f", makefile, ".env"))
	return filepath.Join(folder, ".env")
}

func composeServices(t *testing.T, envFile string) map[string]service {
	var project struct{ Services map[string]service }
	must(t, json.Unmarshal(output(t, tool(t, "docker-compose", "--env-file", envFile, "config", "--format", "json")), &project))
	return project.Services
}

// hostPath returns the project's file that a container sees at path.
func (s service) hostPath(t *testing.T, path string) string {
	t.Helper()
	for _, mount := range s.Volumes {
		if rest, inside := strings.CutPrefix(path, mount.Target); inside && mount.Type == "bind" {
			return mount.Source + rest
		}
	}
	t.Fatalf("nothing is mounted at %s", path)
	return ""
}

func readYAML(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, yaml.Unmarshal(text, into))
}

func TestDeployComposeIsSafeByDefault(t *testing.T) {
	envFile := newEnvFile(t)
	services, others := composeServices(t, envFile), composeServices(t, newEnvFile(t))
	if len(services) != 7 {
		t.Errorf("found %d services, want 7", len(services))
	}
	pinned := regexp.MustCompile(`^[a-z]+/[a-z-]+:v?\d+\.\d+\.\d+`)
	for name, service := range services {
		if service.Image != "" && !pinned.MatchString(service.Image) {
			t.Errorf("%s: image %s is not pinned", name, service.Image)
		}
		if service.Image != "" && !slices.ContainsFunc(service.Volumes, func(m mount) bool { return m.Type == "volume" }) {
			t.Errorf("%s keeps its data in no volume", name)
		}
		if len(service.Healthcheck.Test) == 0 {
			t.Errorf("%s has no health check", name)
		}
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.HostIP)
			}
		}
		for _, mount := range service.Volumes {
			if _, err := os.Stat(mount.Source); mount.Type == "bind" && err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for variable, value := range service.Environment {
			if strings.Contains(variable, "PASSWORD") && (len(value) < 32 || value == others[name].Environment[variable]) {
				t.Errorf("%s: %s is short or fixed", name, variable)
			}
		}
	}
	if info, err := os.Stat(envFile); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf(".env is not private: %v, %v", info, err)
	}
	if said, err := tool(t, "docker-compose", "--env-file", os.DevNull, "config").CombinedOutput(); err == nil || !strings.Contains(string(said), "make .env") {
		t.Errorf("with no passwords, docker-compose gave %v\n%s", err, said)
	}
}

// dataSource is an entry of Grafana's provisioning file.
type dataSource struct {
	UID, Type string
	Settings  struct {
		Host, Port, Username string
		Database             string `yaml:"defaultDatabase"`
	} `yaml:"jsonData"`
	Secrets struct{ Password string } `yaml:"secureJsonData"`
}

func dataSources(t *testing.T, grafana service) []dataSource {
	var file struct{ Datasources []dataSource }
	readYAML(t, grafana.hostPath(t, "/etc/grafana/provisioning/datasources/mergehouse.yml"), &file)
	return file.Datasources
}

// target is one query of a dashboard.
type target struct {
	Expr       string
	Datasource struct{ UID, Type string }
}

// dashboardTargets returns the queries of every dashboard that Grafana is told to load.
func dashboardTargets(t *testing.T, grafana service) (targets []target) {
	var file struct {
		Providers []struct{ Options struct{ Path string } }
	}
	readYAML(t, grafana.hostPath(t, "/etc/grafana/provisioning/dashboards/mergehouse.yml"), &file)
	paths, err := filepath.Glob(grafana.hostPath(t, file.Providers[0].Options.Path) + "/*.json")
	must(t, err)
	for _, path := range paths {
		var dashboard struct{ Panels []struct{ Targets []target } }
		readYAML(t, path, &dashboard)
		for _, panel := range dashboard.Panels {
			targets = append(targets, panel.Targets...)
		}
	}
	if len(targets) == 0 {
		t.Fatalf("no queries in %v", paths)
	}
	return targets
}

func TestDeployDashboardsFindTheirDataSources(t *testing.T) {
	grafana := composeServices(t, newEnvFile(t))["grafana"]
	_, err := os.Stat(grafana.hostPath(t, grafana.Environment["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]))
	must(t, err)
	types := map[string]string{}
	for _, source := range dataSources(t, grafana) {
		types[source.UID] = source.Type
	}
	for _, target := range dashboardTargets(t, grafana) {
		if kind, found := types[target.Datasource.UID]; !found || kind != target.Datasource.Type {
			t.Errorf("data source %+v is not provisioned", target.Datasource)
		}
	}
}

func TestDeployAlertRules(t *testing.T) {
	output(t, tool(t, "promtool", "check", "config", "deploy/prometheus/prometheus.yml"))
	output(t, tool(t, "promtool", "test", "rules", "deploy/prometheus/alerts_test.yml"))
}

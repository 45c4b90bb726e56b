//go:build deploy

package deploy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"
)

// prometheus is the address of a real server.
type prometheus string

// startPrometheus runs the mounted configuration, with quicker scrapes and with
// the answers of a container engine's DNS written in.
func startPrometheus(t *testing.T, mounted service, workers map[string]worker) prometheus {
	var config struct {
		Global    map[string]string
		RuleFiles []string `yaml:"rule_files"`
		Jobs      []struct {
			Lookups []struct {
				Names []string
				Port  string
			} `yaml:"dns_sd_configs,omitempty"`
			Targets []map[string]any `yaml:"static_configs"`
			Rest    map[string]any   `yaml:",inline"`
		} `yaml:"scrape_configs"`
	}
	readYAML(t, mounted.hostPath(t, "/etc/prometheus/prometheus.yml"), &config)
	config.Global["scrape_interval"], config.Global["evaluation_interval"] = "1s", "1s"
	for i, file := range config.RuleFiles {
		config.RuleFiles[i] = mounted.hostPath(t, "/etc/prometheus/"+file)
	}
	job := &config.Jobs[0]
	for _, name := range job.Lookups[0].Names {
		if _, found := workers[name]; !found || job.Lookups[0].Port != workerPort {
			t.Fatalf("no worker listens at %s:%s", name, job.Lookups[0].Port)
		}
		job.Targets = append(job.Targets, map[string]any{"targets": []string{workers[name].address}, "labels": map[string]string{"__meta_dns_name": name}})
	}
	job.Lookups = nil

	folder, address := t.TempDir(), freeAddress(t)
	text, err := yaml.Marshal(config)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "prometheus.yml"), text, 0o600))
	start(t, tool(t, "prometheus", "--config.file", filepath.Join(folder, "prometheus.yml"), "--storage.tsdb.path", folder, "--web.listen-address", address, "--log.level", "warn"))
	return prometheus(address)
}

func (p prometheus) get(path string, data any) error {
	body, err := answer(http.Get("http://" + string(p) + "/api/v1/" + path)) //nolint:bodyclose // answer closes it
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(body), &struct{ Data any }{data})
}

// answers reports an error unless every expression gives at least one number.
func (p prometheus) answers(expressions ...string) error {
	for _, expression := range expressions {
		var data struct{ Result []any }
		// NaN fails any comparison.
		if err := p.get("query?query="+url.QueryEscape("("+expression+") >= 0"), &data); err != nil {
			return fmt.Errorf("%s: %w", expression, err)
		}
		if len(data.Result) == 0 {
			return fmt.Errorf("no answer to %s", expression)
		}
	}
	return nil
}

func (p prometheus) await(t *testing.T, expressions ...string) {
	t.Helper()
	eventually(t, func() error { return p.answers(expressions...) })
}

// rules returns the expression of each alert, and requires that it has been evaluated without error.
func (p prometheus) rules(t *testing.T) (expressions []string) {
	var data struct {
		Groups []struct {
			Rules []struct{ Name, Query, Health, LastError string }
		}
	}
	must(t, p.get("rules", &data))
	for _, rule := range data.Groups[0].Rules {
		if expressions = append(expressions, rule.Query); rule.Health != "ok" {
			t.Errorf("rule %s is %s: %s", rule.Name, rule.Health, rule.LastError)
		}
	}
	return expressions
}

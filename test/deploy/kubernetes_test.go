//go:build deploy

package deploy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

// object has the fields of a manifest that the tests read.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Replicas *int
		Scales   struct{ Name string } `yaml:"scaleTargetRef"`
		Template struct{ Spec pod }
	}
}

type pod struct {
	Security struct {
		NonRoot bool `yaml:"runAsNonRoot"`
	} `yaml:"securityContext"`
	Containers []podContainer
	Volumes    []struct {
		Name      string
		ConfigMap struct{ Name string } `yaml:"configMap"`
	}
}

type podContainer struct {
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Secret struct {
				Key      string
				Optional bool
			} `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
	Resources struct{ Requests, Limits map[string]string }
	Security  struct {
		ReadOnly bool `yaml:"readOnlyRootFilesystem"`
	} `yaml:"securityContext"`
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// manifests returns what kustomize builds, by kind and name.
func manifests(t *testing.T) map[string]map[string]object {
	kinds := map[string]map[string]object{}
	decoder := yaml.NewDecoder(bytes.NewReader(output(t, tool(t, "kustomize", "build", "deploy/kubernetes"))))
	for {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return kinds
		}
		must(t, err)
		if kinds[next.Kind] == nil {
			kinds[next.Kind] = map[string]object{}
		}
		kinds[next.Kind][next.Metadata.Name] = next
	}
}

// kubernetesContainers resolves each Deployment's container, as a kubelet would.
func kubernetesContainers(t *testing.T, secret map[string]string) map[string]container {
	objects, containers := manifests(t), map[string]container{}
	for name, deployment := range objects["Deployment"] {
		pod := deployment.Spec.Template.Spec
		declared := pod.Containers[0]
		c := container{args: declared.Args, environment: map[string]string{}, files: map[string]string{}}
		for _, variable := range declared.Env {
			if from := variable.From.Secret; from.Key != "" && !from.Optional && secret[from.Key] == "" {
				t.Fatalf("%s needs the secret's key %s", name, from.Key)
			}
			c.environment[variable.Name] = variable.Value + secret[variable.From.Secret.Key]
		}
		ports := map[string]int{}
		for _, port := range declared.Ports {
			ports[port.Name] = port.Number
		}
		for _, probe := range []probe{declared.Liveness, declared.Readiness} {
			if ports[probe.Get.Port] == 0 {
				t.Fatalf("%s probes the port %q, which it does not declare", name, probe.Get.Port)
			}
			c.probes = append(c.probes, fmt.Sprintf("http://127.0.0.1:%d%s", ports[probe.Get.Port], probe.Get.Path))
		}
		maps := map[string]string{}
		for _, volume := range pod.Volumes {
			maps[volume.Name] = volume.ConfigMap.Name
		}
		for _, mount := range declared.Mounts {
			configMap, found := maps[mount.Name]
			if !found {
				t.Fatalf("%s mounts %s, which is no volume", name, mount.Name)
			}
			if configMap == "" {
				c.folders = append(c.folders, mount.Path)
			}
			for file, text := range objects["ConfigMap"][configMap].Data {
				c.files[path.Join(mount.Path, file)] = text
			}
		}
		containers[name] = c
	}
	return containers
}

func TestDeployKubernetesWorkersAreConfinedAndScale(t *testing.T) {
	objects := manifests(t)
	for _, name := range []string{"mergehouse-follow", "mergehouse-parse", "mergehouse-sink"} {
		deployment, found := objects["Deployment"][name]
		if !found {
			t.Fatalf("no Deployment %s", name)
		}
		pod := deployment.Spec.Template.Spec
		worker := pod.Containers[0]
		if !pod.Security.NonRoot || !worker.Security.ReadOnly {
			t.Errorf("%s may run as root or write to its image", name)
		}
		if worker.Resources.Limits["memory"] == "" || worker.Resources.Requests["cpu"] == "" {
			t.Errorf("%s lacks a memory limit or a CPU request", name)
		}
		// With both, each apply would undo the autoscaler's choice.
		scaled := objects["HorizontalPodAutoscaler"][name].Spec.Scales.Name == name
		if scaled == (name == "mergehouse-follow") || scaled == (deployment.Spec.Replicas != nil) {
			t.Errorf("%s: autoscaled is %t, and replicas is %v", name, scaled, deployment.Spec.Replicas)
		}
	}
	follow := kubernetesContainers(t, map[string]string{"clickhouse": "any"})["mergehouse-follow"]
	for _, folder := range []string{"/tmp", follow.args[slices.Index(follow.args, "--data")+1]} {
		if !slices.Contains(follow.folders, folder) {
			t.Errorf("git cannot write to %s", folder)
		}
	}
}

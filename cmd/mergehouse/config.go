package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mergehouse/mergehouse/pipeline/parser"
)

const maxConfigBytes = 16 << 20

// config is the --config file.
type config struct {
	Sources []sourceSpec  `yaml:"sources"`
	Parser  parser.Config `yaml:"parser"`
	// Flags holds every other key. Each must name a flag of some command.
	Flags map[string]yaml.Node `yaml:",inline"`
}

// applySettings fills the flags that the command line left out: from the
// environment, else from the config file.
func (a *app) applySettings(command *cobra.Command) error {
	var failures []error
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := "MERGEHOUSE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed {
			if flag.Changed = true; flag.Value.Set(value) != nil {
				failures = append(failures, usageErrorf("%s is not a valid %s", variable, flag.Value.Type()))
			}
		}
	})
	if len(failures) > 0 || a.configPath == "" {
		return errors.Join(failures...)
	}
	if err := a.applyConfig(command); err != nil {
		return usageErrorf("%s: %s", a.configPath, withoutGoTypes(err.Error()))
	}
	return nil
}

var (
	yamlNoise   = regexp.MustCompile(`yaml: (unmarshal errors:\s*)?| in type \S+`)
	yamlMistype = regexp.MustCompile("cannot unmarshal !!\\w+ (?:`[^`]*` )?into (\\S+)")
)

// withoutGoTypes rewords the YAML library's errors for someone who has only the file.
func withoutGoTypes(message string) string {
	return yamlMistype.ReplaceAllStringFunc(yamlNoise.ReplaceAllString(message, ""), func(mistype string) string {
		switch wanted := yamlMistype.FindStringSubmatch(mistype)[1]; {
		case strings.HasPrefix(wanted, "[]"):
			return "expected a list, such as [a, b]"
		case wanted == "bool":
			return "expected true or false"
		case wanted == "string":
			return "expected a single value"
		}
		return `expected lines of "key: value"`
	})
}

func (a *app) applyConfig(command *cobra.Command) error {
	file, err := os.Open(a.configPath)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(utf8Text(file), maxConfigBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxConfigBytes {
		return fmt.Errorf("over the limit of %d MiB", maxConfigBytes>>20)
	}
	decoder := yaml.NewDecoder(strings.NewReader(string(text)))
	decoder.KnownFields(true)
	if err := decoder.Decode(&a.config); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return errors.New(`holds more than one YAML document; remove the "---" after the first`)
	}
	for _, key := range slices.Sorted(maps.Keys(a.config.Flags)) {
		node, name := a.config.Flags[key], strings.ReplaceAll(key, "_", "-")
		if !hasFlag(command.Root(), name) {
			return fmt.Errorf("line %d: unknown key %q", node.Line, key)
		}
		if flag := command.Flags().Lookup(name); flag != nil && !flag.Changed && node.ShortTag() != "!!null" {
			if err := setFromYAML(flag, &node); err != nil {
				return fmt.Errorf("line %d: %s is not a valid %s", node.Line, key, flag.Value.Type())
			}
		}
	}
	return nil
}

func setFromYAML(flag *pflag.Flag, node *yaml.Node) error {
	flag.Changed = true
	if list, isList := flag.Value.(pflag.SliceValue); isList && node.Kind == yaml.SequenceNode {
		var values []string
		if err := node.Decode(&values); err != nil {
			return err
		}
		return list.Replace(values)
	}
	var value string
	if err := node.Decode(&value); err != nil {
		return err
	}
	return flag.Value.Set(expandHome(value))
}

// expandHome does for a path in the config file what a shell does on the command line.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

func hasFlag(command *cobra.Command, name string) bool {
	return command.Flag(name) != nil || slices.ContainsFunc(command.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}

// utf8Text decodes text as editors save it: UTF-8, or what a byte-order mark announces.
func utf8Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func defaultDataDir() string {
	base := os.Getenv("XDG_DATA_HOME")
	if base == "" && runtime.GOOS != "linux" {
		base, _ = os.UserConfigDir() // Application Support, or AppData
	}
	if base == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		base = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(base, "mergehouse")
}

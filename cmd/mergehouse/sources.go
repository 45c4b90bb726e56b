package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/git"
)

const sourceHelp = `A SOURCE is one of:
  PATH                 a git work tree or bare repository
  URL                  a git URL, cloned without files into the data directory
  github:OWNER/NAME    pull requests from GitHub's API; github:OWNER for all its repositories
  gharchive:FROM..TO   hours of GH Archive
  FILE or -            a text dump, saved git log, GitHub JSON or JSON Lines of events, maybe gzipped`

// sourceSpec is a SOURCE with its options, from the command line or the config file.
type sourceSpec struct {
	Source string `yaml:"source"`
	// Repo is empty or a name as schemas.RepoName returns it.
	Repo          string `yaml:"repo"`
	git.Selection `yaml:",inline"`
}

// UnmarshalYAML also takes a bare SOURCE.
func (s *sourceSpec) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&s.Source)
	}
	// Node.Decode would let unknown keys through.
	text, err := yaml.Marshal(node)
	if err != nil {
		return err
	}
	type sourceEntry sourceSpec
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode((*sourceEntry)(s)); err != nil {
		return fmt.Errorf("the source at line %d: %s", node.Line, yamlPreamble.ReplaceAllString(err.Error(), ""))
	}
	if s.Source == "" {
		return fmt.Errorf(`the source at line %d has no "source" key`, node.Line)
	}
	return nil
}

var yamlPreamble = regexp.MustCompile(`yaml: unmarshal errors:\s*|line \d+: | in type \S+`)

func (a *app) addSourceFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.load.Repo, "repo", "", "`NAME` for a source that cannot name itself")
	flags.StringArrayVar(&a.load.Branches, "branch", nil, "also load the branches that match `GLOB`; may be repeated")
	flags.StringArrayVar(&a.load.SkipTags, "skip-tag", nil, "do not count tags that match `GLOB` as releases; may be repeated")
	flags.BoolVar(&a.load.SkipPrereleases, "skip-prereleases", false, "do not count alpha, beta, rc and nightly tags as releases")
	flags.BoolVar(&a.load.Files, "files", false, "also load sizes and changed paths from git (slower; a URL is cloned in full)")
	a.github.addFlags(flags)
}

// sources returns those of the command line, or else those of the config file. One
// that cannot be opened fails when it is read, so that the others still load.
func (a *app) sources(args []string) ([]pipeline.Source, error) {
	var specs []sourceSpec
	for _, arg := range args {
		specs = append(specs, sourceSpec{Source: arg})
	}
	if len(specs) == 0 {
		specs = a.config.Sources
	}
	var sources []pipeline.Source
	gitNames := map[string]bool{}
	for _, spec := range specs {
		spec, err := a.withFlags(spec)
		if err != nil {
			return nil, err
		}
		source, err := a.source(spec)
		if err != nil {
			return nil, err
		}
		if _, isGit := source.(*git.Source); isGit && spec.Repo != "" {
			if gitNames[spec.Repo] {
				return nil, usageErrorf("two git repositories cannot both be named %s: each would replace the other", spec.Repo)
			}
			gitNames[spec.Repo] = true
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (a *app) withFlags(spec sourceSpec) (sourceSpec, error) {
	spec.Selection = spec.With(a.load.Selection)
	if spec.Repo == "" {
		spec.Repo = a.load.Repo
	}
	if spec.Repo == "" {
		return spec, nil
	}
	var err error
	if spec.Repo, err = schemas.RepoName(spec.Repo); err != nil {
		return spec, usageErrorf("--repo: %w", err)
	}
	return spec, nil
}

// hostAndPath is a repository's address as typed with no scheme.
var hostAndPath = regexp.MustCompile(`^(?i:(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org))/[^/]+/[^/]`)

func (a *app) source(spec sourceSpec) (pipeline.Source, error) {
	scheme, _, hasScheme := strings.Cut(spec.Source, ":")
	if hasScheme && slices.Contains([]string{"github", "gharchive"}, strings.ToLower(scheme)) {
		spec.Source = strings.ToLower(scheme) + spec.Source[len(scheme):]
		return a.githubSource(spec)
	}
	spec.Source = expandHome(spec.Source)
	info, err := os.Stat(spec.Source)
	switch {
	case spec.Source == "-" || (err == nil && !info.IsDir()):
		return a.fileSource(spec)
	case err != nil && hostAndPath.MatchString(spec.Source):
		spec.Source = "https://" + spec.Source
	case err != nil && !git.IsURL(spec.Source):
		return missingSource(spec.Source, err), nil
	}
	return a.gitSource(spec)
}

func (a *app) gitSource(spec sourceSpec) (*git.Source, error) {
	source, err := git.New(git.Config{Location: spec.Source, Repo: spec.Repo, Selection: spec.Selection, Cache: a.cloneCache()})
	if err != nil {
		return nil, exitError{err, exitUsage}
	}
	return source, nil
}

func (a *app) cloneCache() string { return filepath.Join(a.dataDir, "clones") }

func missingSource(typed string, err error) pipeline.Source {
	// It may be a mistyped URL with a password in it.
	name := typed[strings.LastIndexByte(typed, '@')+1:]
	err = errors.Unwrap(err)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no such file or folder, and it is not a git URL, github:OWNER/NAME or gharchive:FROM..TO")
		if strings.Count(name, "/") == 1 && !strings.ContainsAny(name, ":. ") && !strings.HasPrefix(name, "/") {
			err = fmt.Errorf("no such file or folder; for the repository on GitHub, write https://github.com/%s", name)
		}
	}
	return brokenSource{name, err}
}

// brokenSource only fails, so that it is reported like any other that does.
type brokenSource struct {
	name string
	err  error
}

func (b brokenSource) Name() string                               { return b.name }
func (b brokenSource) Read(context.Context, *pipeline.Feed) error { return b.err }

package parser_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/mergehouse/mergehouse/schemas"
)

// example is one entry of a file in testdata.
type example struct {
	Name string
	// Message is a commit's or a dump's. Description is a pull request's, numbered 500.
	Message       string
	Description   string
	Kind          schemas.Kind
	Repo          string
	Parents       int
	Side          bool // off the first-parent line
	Author        string
	Committer     string
	BranchAuthors []string `yaml:"branch_authors"`
	// Want has the fields to check in each change, by their JSON names. null means unset.
	Want []map[string]any
}

func loadExamples(t testing.TB) (examples []example) {
	t.Helper()
	general, _ := filepath.Glob("testdata/*.yaml")
	dialects, _ := filepath.Glob("testdata/dialects/*.yaml")
	if len(general) == 0 || len(dialects) == 0 {
		t.Fatal("testdata has no examples")
	}
	for _, path := range append(general, dialects...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("FENCE"), []byte("```"))))
		decoder.KnownFields(true)
		var inFile []example
		if err := decoder.Decode(&inFile); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, e := range inFile {
			e.Name = strings.TrimSuffix(filepath.Base(path), ".yaml") + "/" + e.Name
			examples = append(examples, e)
		}
	}
	return examples
}

func (e example) event() *schemas.Event {
	event := &schemas.Event{Kind: e.Kind, Repo: cmp.Or(e.Repo, "example/app")}
	switch {
	case e.Kind == schemas.KindText:
		event.Text = e.Message
	case e.Description != "":
		event.Kind, event.Pull = schemas.KindPull, &schemas.Pull{Number: 500, Title: "Title", Author: "author-one", Body: &e.Description}
	default:
		event.Kind, event.Commit = schemas.KindCommit, &schemas.Commit{
			SHA: "ffff0000", Message: e.Message, Parents: max(1, e.Parents), Mainline: !e.Side,
			Author: person(e.Author), Committer: person(cmp.Or(e.Committer, e.Author)),
		}
		if e.Parents > 1 {
			event.Commit.Merged = &schemas.MergedBranch{Head: "eeee0000"}
			for _, author := range e.BranchAuthors {
				event.Commit.Merged.Authors = append(event.Commit.Merged.Authors, person(author))
			}
		}
	}
	return event
}

func person(text string) schemas.Person {
	name, address, _ := strings.Cut(strings.TrimSuffix(text, ">"), " <")
	return schemas.Person{Name: name, Email: address}
}

// written gives a change's fields as examples write them: references as
// "relation repo#number commit title", and pairs as "key: value".
func written(t *testing.T, change schemas.Change) map[string]any {
	fields := throughJSON[map[string]any](t, change)
	for name, pairs := range map[string][]schemas.Pair{"sections": change.Sections, "commands": change.Commands, "trailers": change.Trailers} {
		var lines []string
		for _, pair := range pairs {
			lines = append(lines, pair.Key+": "+pair.Value)
		}
		fields[name] = lines
	}
	var refs []string
	for _, ref := range change.Refs {
		target := ref.Repo
		if ref.Number > 0 {
			target += fmt.Sprint("#", ref.Number)
		}
		refs = append(refs, strings.Join(strings.Fields(fmt.Sprintln(ref.Relation, target, ref.SHA, ref.Title)), " "))
	}
	fields["refs"] = refs
	return throughJSON[map[string]any](t, fields)
}

func throughJSON[T any](t *testing.T, value any) (decoded T) {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestExamples(t *testing.T) {
	p := newParser(t)
	for _, e := range loadExamples(t) {
		t.Run(e.Name, func(t *testing.T) {
			changes := p.Parse(e.event())
			if len(changes) != len(e.Want) {
				t.Fatalf("%d changes, want %d: %+v", len(changes), len(e.Want), changes)
			}
			for i, want := range e.Want {
				got, unset := written(t, changes[i]), map[string]any{}
				for name, value := range throughJSON[map[string]any](t, want) {
					if diff := gocmp.Diff(value, got[name]); diff != "" {
						t.Errorf("%s of change %d (-want +got):\n%s", name, i+1, diff)
					}
					unset[name] = nil
				}
				throughJSON[schemas.Change](t, unset) // a misspelt field would pass for unset
			}
			checkProperties(t, p, e)
		})
	}
}

package parser_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// checkProperties checks what holds for any message at all.
func checkProperties(t *testing.T, p *parser.Parser, e example) {
	t.Helper()
	text := e.Message + e.Description
	event := e.event()
	changes := p.Parse(event)
	if !reflect.DeepEqual(event, e.event()) {
		t.Errorf("the event was changed: %q", text)
	}
	for _, c := range changes {
		if fault := faultIn(c); fault != "" {
			t.Errorf("%s in %+v\nfrom %q", fault, c, text)
		}
	}
	if strings.Contains(text, "\r") {
		return
	}
	for _, count := range []int{-1, strings.Count(text, "\n") / 2} { // all CRLF, then mixed
		other := e
		other.Message = strings.Replace(e.Message, "\n", "\r\n", count)
		other.Description = strings.Replace(e.Description, "\n", "\r\n", count)
		if again := p.Parse(other.event()); !reflect.DeepEqual(changes, again) {
			t.Errorf("line ends matter in %q:\n%s", text, cmp.Diff(changes, again))
		}
	}
}

func faultIn(c schemas.Change) string {
	lines := []string{c.Title, c.Author, c.MergedBy, c.SourceBranch, c.NumberRepo, c.Scope}
	texts := []string{c.Body, c.ReleaseNote}
	for _, list := range [][]string{c.CoAuthors, c.Reviewers, c.Assignees, c.Mentions, c.Teams, c.Labels, c.TrackerKeys} {
		if slices.Contains(list, "") || len(slices.Compact(slices.Sorted(slices.Values(list)))) < len(list) {
			return "an empty or repeated item"
		}
		lines = append(lines, list...)
	}
	for _, pair := range slices.Concat(c.Commands, c.Trailers) {
		lines = append(lines, pair.Key, pair.Value)
	}
	for _, section := range c.Sections {
		lines, texts = append(lines, section.Key), append(texts, section.Value)
		if !strings.Contains(c.Body, section.Value) {
			return "an answer that is not in the description"
		}
	}
	relations := []schemas.Relation{
		schemas.Closes, schemas.Relates, schemas.DependsOn, schemas.Supersedes, schemas.Reverts, schemas.CherryPicks, schemas.Mentions,
	}
	for _, ref := range c.Refs {
		lines = append(lines, ref.Repo, ref.SHA, ref.Title)
		switch {
		case !slices.Contains(relations, ref.Relation):
			return "an unknown relation"
		case ref.Number == 0 && ref.SHA == "" && ref.Title == "":
			return "a reference to nothing"
		case c.Forge == schemas.ForgeGitHub && c.Number > 0 && ref.Number == c.Number && ref.Repo == c.NumberRepo:
			return "a reference to itself"
		case !isRepoName(ref.Repo):
			return "a repository's name in another spelling"
		}
	}
	switch {
	case slices.ContainsFunc(lines, func(line string) bool { return strings.ContainsAny(line, "\r\n") }):
		return "a line end in a name"
	case slices.ContainsFunc(append(lines, texts...), func(text string) bool { return !utf8.ValidString(text) }):
		return "invalid UTF-8"
	case !isRepoName(c.NumberRepo):
		return "a repository's name in another spelling"
	case c.Dialect == "" || c.NoteState == "":
		return "no dialect or note state"
	case (c.NoteState == schemas.NoteText) != (c.ReleaseNote != ""):
		return "a note at odds with its state"
	case slices.Contains(c.Batch, 0):
		return "a batch member 0"
	}
	return ""
}

func isRepoName(repo string) bool {
	name, _ := schemas.RepoName(repo + ".git") // which it drops again
	return name == repo
}

func FuzzMessage(f *testing.F) {
	for _, e := range loadExamples(f) {
		f.Add(e.Message+e.Description, uint8(e.Parents))
	}
	p := newParser(f)
	f.Fuzz(func(t *testing.T, text string, parents uint8) {
		text = strings.ToValidUTF8(text, "é")
		checkProperties(t, p, example{Message: text, Parents: int(parents % 3), Author: "Author One <one@example.com>"})
		checkProperties(t, p, example{Message: "Automatic merge from submit-queue\n" + text, Kind: schemas.KindText, Repo: "dumps"})
		checkProperties(t, p, example{Description: text})
	})
}

// TestSplicedExamples cuts the examples at random and joins the pieces.
func TestSplicedExamples(t *testing.T) {
	p, examples, dice := newParser(t), loadExamples(t), rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		e := examples[dice.IntN(len(examples))]
		text := []rune(e.Message + e.Description)
		for range 1 + dice.IntN(4) {
			other := examples[dice.IntN(len(examples))]
			piece := []rune(other.Message + other.Description)
			piece = piece[dice.IntN(len(piece)+1):]
			text = slices.Insert(text, dice.IntN(len(text)+1), piece[:dice.IntN(len(piece)+1)]...)
		}
		if e.Description != "" {
			e.Description = string(text)
		} else {
			e.Message = string(text)
		}
		if checkProperties(t, p, e); t.Failed() {
			return
		}
	}
}

// The parser reuses buffers, so a result must survive later calls, other
// goroutines and its neighbours' appends.
func TestResultsAreIndependent(t *testing.T) {
	p, examples := newParser(t), loadExamples(t)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			var results [][]schemas.Change
			for _, e := range examples {
				results = append(results, p.Parse(e.event()))
			}
			for _, c := range slices.Concat(results...) {
				_, _, _ = append(c.Mentions, "x"), append(c.Refs, schemas.Ref{}), append(c.Sections, schemas.Pair{})
			}
			for i, e := range examples {
				if diff := cmp.Diff(newParser(t).Parse(e.event()), results[i]); diff != "" {
					t.Errorf("%s (-alone +shared):\n%s", e.Name, diff)
				}
			}
		})
	}
	workers.Wait()
}

func TestUnifyLineEnds(t *testing.T) {
	random, plain := rand.New(rand.NewPCG(1, 2)), strings.NewReplacer("\r\n", "\n", "\r", "\n")
	for range 2000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = "\r\na"[random.IntN(3)]
		}
		if got, want := parser.UnifyLineEnds(string(text)), plain.Replace(string(text)); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}

package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// agreement counts the merges whose second parent is the head of a pull request.
type agreement struct {
	agree int
	// wrong ones got another number. unnumbered ones got none.
	wrong, unnumbered []string
}

// checkNumbers compares numbers with evidence that is not text.
func checkNumbers(out io.Writer, p *parser.Parser, cloneArgs []string) error {
	var total agreement
	fmt.Fprintln(out, "| Repository | Merges of a pull request's head | Agree | Other number | No number | Agree, of numbered | Agree, of all |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, arg := range cloneArgs {
		c, events, err := readClone(arg)
		if err != nil {
			return err
		}
		heads, err := c.pullHeads()
		if err != nil {
			return err
		}
		a := compareNumbers(p, events, heads)
		a.print(out, c.name)
		total.agree += a.agree
		total.wrong, total.unnumbered = append(total.wrong, a.wrong...), append(total.unnumbered, a.unnumbered...)
	}
	total.print(out, "All")
	for _, miss := range slices.Concat(total.wrong, total.unnumbered) {
		fmt.Fprintln(out, miss)
	}
	return nil
}

func compareNumbers(p *parser.Parser, events []schemas.Event, heads map[string][]uint32) (a agreement) {
	for i := range events {
		commit := events[i].Commit
		if commit.Merged == nil || heads[commit.Merged.Head] == nil {
			continue
		}
		pulls := heads[commit.Merged.Head]
		var numbers []uint32
		for _, change := range p.Parse(&events[i]) {
			if change.Number > 0 {
				numbers = append(numbers, change.Number)
			}
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		miss := fmt.Sprintf("%s %.12s: refs/pull has %v, parsed %v from %.80q", events[i].Repo, commit.SHA, pulls, numbers, subject)
		switch {
		case slices.ContainsFunc(numbers, func(n uint32) bool { return slices.Contains(pulls, n) }):
			a.agree++
		case numbers != nil:
			a.wrong = append(a.wrong, miss)
		case commit.Mainline: // elsewhere it is a contributor catching up with the base
			a.unnumbered = append(a.unnumbered, miss)
		}
	}
	return a
}

func (a agreement) print(out io.Writer, name string) {
	numbered := a.agree + len(a.wrong)
	all := numbered + len(a.unnumbered)
	fmt.Fprintf(out, "| %s | %d | %d | %d | %d | %s | %s |\n", name, all, a.agree, len(a.wrong), len(a.unnumbered),
		percent(a.agree, numbered), percent(a.agree, all))
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(whole))
}

// pullHeads returns the numbers of the pull requests that end at each commit.
func (c clone) pullHeads() (map[string][]uint32, error) {
	refs, err := c.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/pull/*/head")
	if err != nil {
		return nil, err
	}
	if refs == "" {
		return nil, fmt.Errorf("%s has no refs/pull; clone it from GitHub with --mirror", c.path)
	}
	heads := map[string][]uint32{}
	for line := range strings.Lines(refs) {
		sha, ref, _ := strings.Cut(line, " refs/pull/")
		if number, err := strconv.ParseUint(strings.TrimSuffix(ref, "/head\n"), 10, 32); err == nil {
			heads[sha] = append(heads[sha], uint32(number))
		}
	}
	return heads, nil
}

package notes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Markdown returns the notes as an announcement, in CommonMark that GitHub and GitLab also read.
func (n *Notes) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s %s\n\n%s\n", escape(n.Repo), escape(n.To), n.summary())
	for _, section := range n.Sections {
		// These can outnumber the notes, so they are folded away.
		folded := section.Title == headings[unnoted].title
		fmt.Fprintf(&out, "\n## %s\n", section.Title)
		if folded {
			fmt.Fprintf(&out, "\n<details><summary>%s</summary>\n", count(len(section.Entries), "change"))
		}
		for i, entry := range section.Entries {
			if i == 0 || entry.sig() != section.Entries[i-1].sig() {
				if out.WriteString("\n"); entry.sig() != "" {
					fmt.Fprintf(&out, "### SIG %s\n\n", sigName(entry.sig()))
				}
			}
			out.WriteString(entry.item())
		}
		if folded {
			out.WriteString("\n</details>\n")
		}
	}
	return out.String()
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func (n *Notes) summary() string {
	text := count(n.Changes, "change")
	if n.Authors > 0 {
		text += " by " + count(n.Authors, "author")
	}
	if n.From != "" {
		text += " since " + escape(n.From)
	}
	if n.TaggedAt != nil {
		text += ", tagged on " + n.TaggedAt.UTC().Format("2 January 2006")
	}
	text += fmt.Sprintf(". %s had no description.", count(n.NoDescription, "change"))

	omitted := map[Reason]int{}
	for _, change := range n.Omitted {
		omitted[change.Reason]++
	}
	var parts []string
	for _, kind := range []struct {
		reason Reason
		words  string
	}{
		{NoneNoted, "marked as needing no note"}, {Reverted, "reverted or reverting within this range"},
		{Duplicate, "repeating a listed one"}, {PlainSync, "only merging a branch"},
	} {
		if omitted[kind.reason] > 0 {
			parts = append(parts, count(omitted[kind.reason], "change")+" "+kind.words)
		}
	}
	if len(parts) > 0 {
		text += "\nLeft out: " + english.WordSeries(parts, "and") + "."
	}
	return text
}

var (
	// The prefixes say what an entry's heading and scope already do.
	kindPrefix   = regexp.MustCompile(`(?i)^(?:(?:build|chore|ci|docs|feat|fix|perf|refactor|style|test)(?:\([^)]*\))?!?: |(?:[⚠✨🐛📖🌱]\x{fe0f}?|:(?:warning|sparkles|bug|book|seedling):):? *)(\S)`)
	actionPrefix = regexp.MustCompile(`(?i)^[\s*[]*action[ -]required[\]*]*(?::[\]*]*\s|\]\s|\s-\s|\n)`)
	login        = regexp.MustCompile(`^[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*$`)
)

func (e Entry) item() string {
	lead, rest := blocks(actionPrefix.ReplaceAllString(e.Note, ""))
	if lead == "" {
		lead = cmp.Or(paragraph(kindPrefix.ReplaceAllString(withoutBranch(e.Title), "$1")), "Untitled")
	}
	if scope := escape(strings.Join(strings.Fields(e.Scope), " ")); scope != "" {
		lead = "**" + scope + ":** " + lead
	}
	credits := []string{e.link()}
	switch {
	case e.BackportOf != nil:
		credits = append(credits, "backport of "+e.BackportOf.link())
	case e.RelandOf != nil:
		credits = append(credits, "re-lands "+e.RelandOf.link())
	case e.RevertOf != nil:
		credits = append(credits, "reverts "+e.RevertOf.link())
	}
	if e.authorIsLogin && login.MatchString(e.Author) {
		credits = append(credits, "@"+e.Author)
	} else if e.Author != "" {
		credits = append(credits, paragraph(e.Author))
	}
	if len(e.SIGs) > 1 {
		others := slices.Clone(e.SIGs[1:])
		for i, sig := range others {
			others[i] = sigName(sig)
		}
		credits = append(credits, "also SIG "+english.WordSeries(others, "and"))
	}
	var item strings.Builder
	fmt.Fprintf(&item, "- %s (%s)\n", lead, strings.Join(credits, ", "))
	for _, line := range rest {
		item.WriteString(strings.TrimRight("  "+line, " ") + "\n")
	}
	return item.String()
}

func (m Mention) link() string {
	label := "`" + m.SHA[:min(len(m.SHA), 10)] + "`"
	if strings.Contains(m.URL, "/-/merge_requests/") {
		label = fmt.Sprintf("!%d", m.PR)
	} else if m.PR > 0 {
		label = fmt.Sprintf("#%d", m.PR)
	}
	if m.URL == "" {
		return label
	}
	return "[" + label + "](" + destination(m.URL) + ")"
}

// sigName turns "api-machinery" into "API Machinery".
func sigName(label string) string {
	words := strings.Fields(strings.ReplaceAll(label, "-", " "))
	for i, word := range words {
		if slices.Contains([]string{"api", "aws", "cli", "gcp", "ui"}, word) {
			words[i] = strings.ToUpper(word)
		} else if word[0] >= 'a' && word[0] <= 'z' {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return escape(strings.Join(words, " "))
}

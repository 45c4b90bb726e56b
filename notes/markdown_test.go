package notes

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestItem(t *testing.T) {
	const link = " ([#7](https://example.com/7))\n"
	for note, want := range map[string]string{
		"Adds `--max_pods` and MAX_PODS\nto *it*":         "- Adds `--max_pods` and MAX_PODS to \\*it\\*" + link,
		"Use **kubeadm upgrade**, not **/*.go":            "- Use kubeadm upgrade, not \\*\\*/\\*.go" + link,
		"ACTION REQUIRED: drop <name> & go":               "- drop \\<name\\> \\& go" + link,
		"[action required] 1. Stop":                       "- Stop" + link,
		"Action required before 1.2":                      "- Action required before 1.2" + link,
		"# Not a heading":                                 "- \\# Not a heading" + link,
		"See [the guide](https://example.com/a_b).":       "- See the guide (<https://example.com/a_b>)." + link,
		"See https://example.com/a_b_, or <http://b.c/>.": "- See <https://example.com/a_b_>, or <http://b.c/>." + link,
		"Ask @everyone or one@example.com":                "- Ask @&#8203;everyone or one@example.com" + link,
		"Two:\n* a\n  more\n* b\n\nEnd":                   "- Two:" + link + "  - a more\n  - b\n\n  End\n",
		"Run:\n~~~\nx ``` <y>":                            "- Run:" + link + "  ````\n  x ``` <y>\n  ````\n",
		"```\nonly code\n```":                             "- Title" + link + "  ```\n  only code\n  ```\n",
	} {
		entry := Entry{Mention: Mention{PR: 7, URL: "https://example.com/7", Title: "fix(x)!: Title"}, Note: note}
		if diff := cmp.Diff(want, entry.item()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", note, diff)
		}
	}
}

// checkContained puts a text in every field of an entry, and has a Markdown parser
// confirm that the page has the structure that it would have had with plain words.
func checkContained(t *testing.T, hostile string) {
	const home = "https://example.com/"
	line := strings.Join(strings.Fields(hostile), "") // names have no blanks
	page := Notes{Repo: "r" + line, From: line, To: line, Sections: []Section{{"Features", []Entry{
		{Mention: Mention{PR: 1, URL: home + hostile, Title: hostile}, Author: hostile, authorIsLogin: true, SIGs: []string{"x" + hostile, hostile}},
		{Mention: Mention{PR: 2, URL: home, Title: hostile}, Note: hostile, SIGs: []string{"x" + hostile}},
		{Mention: Mention{PR: 3, URL: home, Title: hostile}, Scope: hostile, SIGs: []string{"x" + hostile}},
		{Mention: Mention{PR: 4, URL: home, Title: "Last"}, SIGs: []string{"x" + hostile}},
	}}}}
	source := []byte(page.Markdown())
	document := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote)).Parser().Parse(text.NewReader(source))
	links, headings, emphases := 0, 0, 0
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			if strings.HasPrefix(string(node.Destination), home) {
				links++
			} else {
				t.Errorf("%q made a link to %s", hostile, node.Destination)
			}
		case *ast.AutoLink:
			if !strings.HasPrefix(string(node.URL(source)), "http") {
				t.Errorf("%q made a link to %s", hostile, node.URL(source))
			}
		case *ast.Heading:
			headings++
		case *ast.Emphasis:
			emphases++
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.Text, *ast.List, *ast.ListItem, *ast.CodeSpan, *ast.FencedCodeBlock:
		default:
			t.Errorf("%q made a %s:\n%s", hostile, node.Kind(), source)
		}
		return ast.WalkContinue, nil
	})
	if links != 4 || headings != 3 || emphases > 1 || document.ChildCount() != 5 || document.LastChild().ChildCount() != 4 {
		t.Fatalf("%q changed the page's structure:\n%s", hostile, source)
	}
}

var pieces = []string{
	"`", "``", "```", "~~~", "*", "**", "_", "__", "[", "]", "(", ")", "![", "](", "<", ">", "<script>", "<!--", "</details>", "&", "\\", "|", "#", "-", "---", "===",
	"+", "1.", "2)", ":", "[x]: ", "[^1]", "[ ] ", "@", "\n", "\n\n", "\r", " ", "    ", "\t", "a", "é", "https://evil.example/", "javascript:x", "\"", "\u2028",
}

func TestOtherPeoplesTextStaysInItsEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var hostile strings.Builder
		for range 1 + random.IntN(9) {
			hostile.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkContained(t, hostile.String())
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add("a `b` [c](https://d.example) **e**\n- f\n```\ng\n```")
	f.Fuzz(checkContained)
}

package notes

import (
	"fmt"
	"regexp"
	"strings"
)

// Other people's text keeps its code, its bullets and the addresses that it spells
// out. Any other markup shows as it was typed.

var (
	// markup takes an underscore inside a word with its neighbours, since it means nothing there.
	markup = regexp.MustCompile("[A-Za-z0-9](?:_+[A-Za-z0-9]+)+@?|[A-Za-z0-9]@|[\\\\`*_\\[\\]<>&~|$@]")
	// kept is a code span, a link with a plain label, a bare address, or bold words, which are kept plain.
	kept = regexp.MustCompile("(`+)([^`]+)(`+)|\\[([^\\[\\]`]+)\\]\\((https?://[^\\s()<>`]+)\\)|<?(https?://[^\\s<>`]*[^\\s<>`.,:;!?'\")\\]])>?|\\B\\*\\*([\\w-][\\w ,.:'-]*)\\*\\*\\B")
	// blockStart would begin a heading, a list or a rule.
	blockStart = regexp.MustCompile(`^(\d*)([-#+=]|\b[.)])`)
	bullet     = regexp.MustCompile(`^\s*(?:[-*+]|\d{1,3}[.)])\s+`)
	fence      = regexp.MustCompile("^\\s*(?:```+[^`]*|~~~+.*)$")
	backticks  = regexp.MustCompile("`+")
	notInURL   = regexp.MustCompile(`[^\w!#$%&'*+,./:;=?@~-]`)
)

// escape makes one line of text mean itself.
func escape(text string) string {
	return markup.ReplaceAllStringFunc(text, func(mark string) string {
		switch {
		case len(mark) > 1:
			return mark
		case mark == "@":
			return "@&#8203;" // a forge would notify whoever is named, even after a backslash
		}
		return `\` + mark
	})
}

// paragraph puts text on one line, fit to start a block.
func paragraph(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	var out strings.Builder
	end := 0
	for _, at := range kept.FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }
		out.WriteString(escape(text[end:at[0]]))
		switch end = at[1]; {
		case group(4) != "":
			// The address shows, so that a label cannot disguise it.
			out.WriteString(escape(group(4)) + " (<" + destination(group(5)) + ">)")
		case group(6) != "":
			out.WriteString("<" + destination(group(6)) + ">")
		case group(7) != "":
			out.WriteString(escape(group(7)))
		case group(1) == group(3):
			out.WriteString("`" + group(2) + "`")
		default:
			out.WriteString(escape(group(0)))
		}
	}
	out.WriteString(escape(text[end:]))
	return blockStart.ReplaceAllString(strings.TrimSpace(out.String()), `$1\$2`)
}

// destination percent-encodes whatever could end a link.
func destination(address string) string {
	return notInURL.ReplaceAllStringFunc(address, func(character string) string {
		return "%" + strings.ReplaceAll(fmt.Sprintf("% X", character), " ", "%")
	})
}

// blocks returns the opening words of a note, if it has any, and the lines of all that follows.
func blocks(note string) (lead string, rest []string) {
	var words []string
	inBullet := false
	flush := func() {
		switch text := paragraph(strings.Join(words, " ")); {
		case text == "":
		case lead == "" && len(rest) == 0:
			lead = text
		case inBullet:
			rest = append(rest, "- "+text)
		default:
			rest = append(rest, "", text)
		}
		words, inBullet = nil, false
	}
	lines := strings.Split(strings.ReplaceAll(note, "\r", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case fence.MatchString(line):
			flush()
			start := i + 1
			for i++; i < len(lines) && !fence.MatchString(lines[i]); {
				i++
			}
			rest = append(rest, codeBlock(lines[start:i])...)
		case strings.TrimSpace(line) == "":
			flush()
		case bullet.MatchString(line):
			flush()
			words, inBullet = []string{bullet.ReplaceAllString(line, "")}, true
		default:
			words = append(words, line)
		}
	}
	flush()
	return lead, rest
}

// codeBlock fences lines with more backticks than any of them has.
func codeBlock(lines []string) []string {
	marks := "```"
	for _, run := range backticks.FindAllString(strings.Join(lines, "\n"), -1) {
		marks = max(marks, run+"`")
	}
	return append(append([]string{marks}, lines...), marks)
}

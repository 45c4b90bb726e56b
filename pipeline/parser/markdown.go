package parser

import "strings"

// cutHeading reads "## Name", or a bold "**Name**:" with the answer after it.
// The name is empty for any other line.
func cutHeading(line string) (name, answer string) {
	if level := run(line, '#'); level > 0 {
		if level > 6 || at(line, level) != ' ' || isConflictList(line) || isDigit(at(line, level+1)) && level == 1 {
			return "", ""
		}
		name = line[level:]
		if comment := strings.Index(name, "<!--"); comment >= 0 {
			name, answer = name[:comment], name[comment:]
		}
		return headingName(strings.TrimRight(name, "# ")), answer
	}
	if !strings.HasPrefix(line, "**") && !strings.HasPrefix(line, "__") {
		return "", ""
	}
	end := 2 + strings.IndexByte(line[2:], line[0])
	if end < 2 || at(line, end+1) != line[0] {
		return "", ""
	}
	name, answer = line[2:end], line[end+2:]
	marked := strings.HasSuffix(name, ":") || strings.HasSuffix(name, "?")
	answer = skipBlanks(answer)
	for range 2 { // the colon stands before or after a hint in italics
		if hint := hintLength(answer); hint > 0 {
			answer, marked = skipBlanks(answer[hint:]), true
		}
		if at(answer, 0) == ':' {
			answer, marked = skipBlanks(answer[1:]), true
		}
	}
	if !marked && answer != "" && at(answer, 0) != '`' && at(answer, 0) != '<' {
		return "", ""
	}
	return headingName(name), answer
}

// hintLength measures the "*(hint)*" or "_(hint)_" that text starts with.
func hintLength(text string) int {
	mark := at(text, 0)
	if mark != '*' && mark != '_' || at(text, 1) != '(' {
		return 0
	}
	for end := 2; ; end++ {
		n := strings.IndexByte(text[end:], mark)
		if n < 0 {
			return 0
		}
		if end += n; text[end-1] == ')' {
			return end + 1
		}
	}
}

// headingName drops the emphasis and colon around a heading.
func headingName(heading string) string {
	isMarkup := func(c byte) bool { return isBlank(c) || c == '*' || c == '_' || c == ':' }
	if at(skipBlanks(heading), 0) != ':' { // which would open an emoji's name
		heading = heading[span(heading, isMarkup):]
	}
	return skipBlanks(heading[:len(heading)-spanBack(heading, isMarkup)])
}

func isRule(line string) bool {
	n := run(line, line[0])
	return n >= 3 && line[0] != '#' && skipBlanks(line[n:]) == ""
}

func isListItem(line string) bool {
	switch c := line[0]; {
	case c == '-' || c == '*' || c == '+':
		return at(line, 1) == ' '
	case isDigit(c):
		n := span(line, isDigit)
		return (at(line, n) == '.' || at(line, n) == ')') && at(line, n+1) == ' '
	}
	return false
}

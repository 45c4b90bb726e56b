package export

import (
	"regexp"
	"strconv"
	"strings"
)

// dataType is a ClickHouse type such as Map(String, Array(UInt8)), taken apart.
type dataType struct {
	// label is the name of a tuple's element, if it has one.
	label     string
	name      string
	arguments []dataType
}

// quotedPattern matches a name or a string as the server quotes it.
const quotedPattern = "`(?:[^`\\\\]|\\\\.)*`" + `|'(?:[^'\\]|\\.)*'`

var typeToken = regexp.MustCompile(quotedPattern + `|\w+|\S`)

var escapedCharacter = regexp.MustCompile(`\\(.)`)

// parseType reads a type as the server prints it.
func parseType(text string) dataType {
	parsed, _ := parseTokens(typeToken.FindAllString(text, -1))
	return parsed
}

// parseTokens reads one type and returns the tokens from the comma or bracket that ends it.
func parseTokens(tokens []string) (t dataType, rest []string) {
	for len(tokens) > 0 && tokens[0] != "," && tokens[0] != ")" {
		if tokens[0] != "(" {
			t.label, t.name = escapedCharacter.ReplaceAllString(strings.Trim(t.name, "`"), "$1"), tokens[0]
			tokens = tokens[1:]
			continue
		}
		for len(tokens) > 0 && tokens[0] != ")" {
			var argument dataType
			if argument, tokens = parseTokens(tokens[1:]); argument.name != "" {
				t.arguments = append(t.arguments, argument)
			}
		}
		tokens = tokens[min(1, len(tokens)):]
	}
	return t, tokens
}

// number returns an argument such as a precision.
func (t dataType) number(argument int) int {
	n, _ := strconv.Atoi(t.arguments[argument].name)
	return n
}

package split

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrCutShort is the end of input inside an array, between two of its values.
var ErrCutShort = errors.New("the file ends inside a JSON array, so it was cut short")

// maxArrays is how deep the values may lie: `gh api --slurp` gives an array of pages.
const maxArrays = 2

// chunkBytes is the most that is scanned at a time.
const chunkBytes = 16 << 10

// Values calls each for every JSON object, whether it stands alone or in an
// array. Other text is passed on too, a line at a time, for the decoder to refuse.
func Values(r io.Reader, each func(Piece) error) error {
	chunks := bufio.NewReaderSize(r, chunkBytes)
	s := scanner{each: each, line: 1, atMargin: true}
	for {
		chunk, readErr := chunks.ReadSlice('\n')
		if err := s.scan(chunk); err != nil {
			return err
		}
		switch {
		case readErr == nil || errors.Is(readErr, bufio.ErrBufferFull):
		case !errors.Is(readErr, io.EOF):
			return readErr
		case s.value.Size > 0:
			return s.finish()
		case s.arrays > 0:
			return ErrCutShort
		default:
			return nil
		}
	}
}

type scanner struct {
	each func(Piece) error

	line, indent int
	atMargin     bool // nothing but indentation has been seen on this line
	arrays       int  // open around the value

	value             Piece
	depth             int // 0 in text that is no JSON value
	inString, escaped bool
	// valueIndent is that of the value's first line, or -1 if its members are not indented.
	valueIndent int
}

// scan takes a line, or a part of a long one.
func (s *scanner) scan(chunk []byte) error {
	if s.atMargin {
		text := bytes.TrimLeft(chunk, " \t")
		if s.indent += len(chunk) - len(text); len(text) > 0 {
			s.atMargin = false
			if err := s.startLine(text[0]); err != nil {
				return err
			}
		}
	}
	for rest := chunk; len(rest) > 0; {
		if s.value.Size == 0 {
			if rest = s.skipSeparators(rest); len(rest) == 0 {
				break
			}
			s.value.Line, s.valueIndent = s.line, s.indent
		}
		length, ended := s.measure(rest)
		s.value.add(rest[:length])
		if rest = rest[length:]; ended {
			if err := s.finish(); err != nil {
				return err
			}
		}
	}
	if bytes.HasSuffix(chunk, []byte("\n")) {
		// No JSON string spans lines, so a lost quote spoils only its own value.
		s.line, s.indent, s.atMargin, s.inString, s.escaped = s.line+1, 0, true, false, false
	}
	return nil
}

// startLine ends a value that lost its closing brackets, where the next one visibly begins.
func (s *scanner) startLine(first byte) error {
	if s.value.Size == 0 || s.indent > s.valueIndent {
		return nil
	}
	switch first {
	case '"':
		s.valueIndent = -1
	case '{', '[':
		return s.finish()
	}
	return nil
}

func (s *scanner) skipSeparators(text []byte) []byte {
	for i, c := range text {
		switch {
		case c == '[' && s.arrays < maxArrays:
			s.arrays++
		case c == ']' && s.arrays > 0:
			s.arrays--
		case c != ',' && c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != 0:
			return text[i:]
		}
	}
	return nil
}

// measure returns how much of text belongs to the value, and whether that ends it.
func (s *scanner) measure(text []byte) (length int, ended bool) {
	if s.depth == 0 && (s.value.Size > 0 || (text[0] != '{' && text[0] != '[')) {
		if end := bytes.IndexAny(text, "{\n"); end >= 0 {
			return end, true
		}
		return len(text), false
	}
	for i := 0; i < len(text); i++ {
		if s.inString {
			i += s.skipString(text[i:])
			continue
		}
		switch text[i] {
		case '"':
			s.inString = true
		case '{', '[':
			s.depth++
		case '}', ']':
			if s.depth--; s.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}

// skipString returns the index of the next quote, or the length of text.
func (s *scanner) skipString(text []byte) int {
	end := bytes.IndexByte(text, '"')
	found := end >= 0
	if !found {
		end = len(text)
	}
	backslashes := end - len(bytes.TrimRight(text[:end], `\`))
	if backslashes == end && s.escaped {
		backslashes++
	}
	odd := backslashes%2 == 1
	s.inString, s.escaped = !found || odd, !found && odd
	return end
}

func (s *scanner) finish() error {
	value := s.value
	s.value, s.depth = Piece{Data: value.Data[:0]}, 0
	return s.each(value)
}

package git

import (
	"bytes"
	"encoding/hex"
)

// appendEntry appends to dst what rev-list prints for a commit's text, up to its NUL.
// It reports false unless the commit is plain. Git converts a declared encoding and has
// its own ways with malformed headers, so such a commit is left to git.
func appendEntry(dst, id, text []byte, edge bool) (_ []byte, plain bool) {
	parents, rest := cutParents(text, 2*len(id))
	author, rest, hasAuthor := cutIdent(rest, "author ")
	committer, rest, hasCommitter := cutIdent(rest, "committer ")
	message, hasMessage := skipHeaders(rest)
	if !hasAuthor || !hasCommitter || !hasMessage || bytes.IndexByte(text, 0) >= 0 {
		return dst, false
	}
	dst = hex.AppendEncode(append(dst, "commit "...), id)
	for ; len(parents) > 0 && !edge; parents = parents[len("parent \n")+2*len(id):] {
		dst = append(dst, parents[len("parent"):len("parent ")+2*len(id)]...)
	}
	for _, line := range [...][]byte{author.seconds, committer.seconds, author.name, author.email, committer.name, committer.email, message} {
		dst = append(append(dst, '\n'), line...)
	}
	return dst, true
}

// cutParents returns the parent lines that follow a commit's tree line, and what follows them.
func cutParents(text []byte, digits int) (parents, rest []byte) {
	start := idLine(text, "tree ", digits)
	if start == 0 {
		return nil, nil
	}
	end := start
	for length := 1; length > 0; end += length {
		length = idLine(text[end:], "parent ", digits)
	}
	return text[start:end], text[end:]
}

// idLine returns the length of text's first line if that is key and an id, else 0.
func idLine(text []byte, key string, digits int) int {
	end := len(key) + digits
	if len(text) <= end || string(text[:len(key)]) != key || text[end] != '\n' {
		return 0
	}
	for _, digit := range text[len(key):end] {
		if !isHexDigit[digit] {
			return 0
		}
	}
	return end + 1
}

// isHexDigit is a table because the digits of an id defeat branch prediction.
var isHexDigit = func() (table [256]bool) {
	for _, digit := range "0123456789abcdef" {
		table[digit] = true
	}
	return table
}()

// ident is an author or committer line.
type ident struct{ name, email, seconds []byte }

// cutIdent reads a line that is key and "NAME <EMAIL> SECONDS ZONE".
func cutIdent(text []byte, key string) (who ident, rest []byte, ok bool) {
	line, rest, _ := bytes.Cut(text, []byte("\n"))
	line, ok = bytes.CutPrefix(line, []byte(key))
	who.name, line, _ = bytes.Cut(line, []byte("<"))
	who.name = bytes.TrimRight(who.name, " \t\r")
	who.email, line, _ = bytes.Cut(line, []byte(">"))
	line, spaced := bytes.CutPrefix(line, []byte(" "))
	who.seconds, line, _ = bytes.Cut(line, []byte(" "))
	hasZone := len(line) > 0 && (line[0] == '+' || line[0] == '-') && isNumber(line[1:])
	return who, rest, ok && spaced && isNumber(who.seconds) && hasZone
}

func isNumber(text []byte) bool {
	for _, digit := range text {
		if digit < '0' || digit > '9' {
			return false
		}
	}
	return len(text) > 0
}

// skipHeaders returns the message behind headers such as a signature, unless one
// of them would change what git prints.
func skipHeaders(text []byte) (message []byte, ok bool) {
	for {
		line, rest, ended := bytes.Cut(text, []byte("\n"))
		if len(line) == 0 || !ended {
			return rest, ended
		}
		switch key, _, _ := bytes.Cut(line, []byte(" ")); string(key) {
		case "author", "committer", "encoding":
			return nil, false
		}
		text = rest
	}
}

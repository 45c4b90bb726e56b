package parser

import (
	"math"
	"slices"
	"strings"
)

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// span counts the leading bytes of s that are in a class.
func span(s string, in func(byte) bool) int {
	n := 0
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

// spanBack counts the trailing bytes of s that are in a class.
func spanBack(s string, in func(byte) bool) int {
	n := len(s)
	for n > 0 && in(s[n-1]) {
		n--
	}
	return len(s) - n
}

// run counts how often s repeats c at its start.
func run(s string, c byte) int { return span(s, func(b byte) bool { return b == c }) }

func skipBlanks(s string) string { return s[span(s, isBlank):] }

// tail returns at most the last n bytes of s. Looking back no further than a
// fixed distance keeps the time linear.
func tail(s string, n int) string { return s[max(0, len(s)-n):] }

// lineEnd returns the index of the first newline at or after i, or len(s).
func lineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}

// cutLine returns the first line and the rest, without the space between them.
func cutLine(s string) (line, rest string) {
	end := lineEnd(s, 0)
	return strings.TrimSpace(s[:end]), skipBlankLines(s[end:])
}

// skipBlankLines keeps the indentation of the first line that has text.
func skipBlankLines(s string) string {
	for {
		rest := skipBlanks(s)
		if at(rest, 0) != '\n' {
			return s
		}
		s = rest[1:]
	}
}

// cutByte is strings.Cut for one byte. On short names, a plain loop beats its call.
func cutByte(s string, c byte) (before, after string) {
	for i := range len(s) {
		if s[i] == c {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

// hasPrefixFold is strings.HasPrefix in any letter case. The prefix is lower-case ASCII.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool { return hasPrefixFold(tail(s, len(suffix)), suffix) }

func equalFold(s, lower string) bool { return len(s) == len(lower) && hasPrefixFold(s, lower) }

func containsFold(s, lower string) bool {
	for i := range len(s) - len(lower) + 1 {
		if s[i]|0x20 == lower[0] && hasPrefixFold(s[i:], lower) {
			return true
		}
	}
	return false
}

// cutNumber reads the number that s starts with. It gives 0 for digits that no
// forge hands out: too many, or with a leading zero.
func cutNumber(s string) (number uint32, rest string) {
	var value uint64
	digits := 0
	for ; isDigit(at(s, digits)) && value <= math.MaxUint32; digits++ {
		if value = value*10 + uint64(s[digits]-'0'); value == 0 {
			return 0, s
		}
	}
	if value > math.MaxUint32 {
		return 0, s
	}
	return uint32(value), s[digits:]
}

// numberAfter reads the number that follows prefix at the start of s.
func numberAfter(s, prefix string) (number uint32, rest string) {
	if rest, found := strings.CutPrefix(s, prefix); found {
		return cutNumber(rest)
	}
	return 0, s
}

// commitID returns the full or abbreviated commit id that s starts with.
func commitID(s string) string {
	if n := span(s, isHex); n >= 7 && n <= 64 && !isWord(at(s, n)) && span(s, isLetter) < n {
		return s[:n]
	}
	return ""
}

// findLine returns the start of the first line at or after from that starts with prefix, or -1.
func findLine(s, prefix string, from int) int {
	for from < len(s) {
		n := strings.Index(s[from:], prefix)
		if n < 0 {
			break
		}
		if from += n; from == 0 || s[from-1] == '\n' {
			return from
		}
		from = lineEnd(s, from)
	}
	return -1
}

// cutAtLine splits s before the first line that starts with prefix.
func cutAtLine(s, prefix string) (before, from string) {
	if i := findLine(s, prefix, 0); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// cutAtLastLine splits s before the last line that starts with prefix.
func cutAtLastLine(s, prefix string) (before, from string) {
	last := len(s)
	for i := findLine(s, prefix, 0); i >= 0; i = findLine(s, prefix, i+1) {
		last = i
	}
	return s[:last], s[last:]
}

// unique drops repeats in place and keeps the order.
func unique[T comparable](list []T) []T {
	if len(list) < 2 {
		return list
	}
	var seen map[T]bool
	if len(list) > shortList {
		seen = map[T]bool{}
	}
	kept := list[:0]
	for _, item := range list {
		if seen[item] || seen == nil && slices.Contains(kept, item) {
			continue
		}
		if seen != nil {
			seen[item] = true
		}
		kept = append(kept, item)
	}
	return kept
}

// shortList is the length up to which searching a list beats building a map.
const shortList = 24

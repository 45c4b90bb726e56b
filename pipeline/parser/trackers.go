package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	maxProjectBytes = 16
	// launchpad stands as the repository of Launchpad's bugs, whose numbers span all its projects.
	launchpad = "launchpad.net/bugs"
)

// readTrackerKey reads the "PROJ-123" or "GH-123" whose hyphen is at i, and
// returns where reading goes on.
func (r *reader) readTrackerKey(i int) int {
	text := r.text
	start := i - spanBack(tail(text[:i], maxProjectBytes), isWord)
	end := i + 1 + span(text[i+1:], isDigit)
	before, after := at(text, start-1), at(text, end)
	if isName(before) || isWord(after) || (after == '.' || after == '-') && isDigit(at(text, end+1)) {
		return i + 1
	}
	if number, _ := cutNumber(text[i+1:]); number > 0 && equalFold(text[start:i], "gh") {
		r.addRef(r.relationBefore(start), "", number, end)
	} else if isTrackerKey(text[start:end]) {
		r.trackerKeys = append(r.trackerKeys, text[start:end])
	}
	return end
}

func isTrackerKey(key string) bool {
	n := span(key, func(c byte) bool { return isUpper(c) || isDigit(c) })
	number, rest := numberAfter(key[n:], "-")
	if number == 0 || rest != "" || !isUpper(key[0]) || !isUpper(key[1]) {
		return false
	}
	switch key[:n] { // standards and products that are spelt like keys
	case "AES", "AGPL", "ARM", "AVX", "BIP", "BSD", "CP", "CRC", "CVE", "CWE", "DNS", "ECMA", "FIPS", "GCC", "GMT", "GPL", "GPT", "HTTP",
		"IEEE", "ISO", "JDK", "LATIN", "LGPL", "LLVM", "MD", "PEP", "PKCS", "PR", "RFC", "RHEL", "RSA", "SHA", "SHA2", "SHA3",
		"TLS", "UCS", "UTC", "UTF", "WTF":
		return false
	}
	return true
}

// matchTrackers applies the project's own patterns.
func (r *reader) matchTrackers(text string) {
	for _, tracker := range r.trackers {
		for _, key := range tracker.FindAllString(text, -1) {
			if key = oneLine(key); key != "" {
				r.trackerKeys = append(r.trackerKeys, key)
			}
		}
	}
}

// readWorkItems reads Azure's "#1, #2", which are no issues of the repository.
func (r *reader) readWorkItems(list string) {
	for word := range strings.FieldsSeq(list) {
		if number, rest := numberAfter(word, "#"); number > 0 {
			r.trackerKeys = append(r.trackerKeys, "AB"+word[:len(word)-len(rest)])
		}
	}
}

func (r *reader) readLaunchpadBugs(relation schemas.Relation, list string) {
	for word := range strings.FieldsSeq(list) {
		if number, _ := cutNumber(word[strings.LastIndexAny(word, "#/")+1:]); number > 0 {
			r.refs = append(r.refs, schemas.Ref{Relation: relation, Repo: launchpad, Number: number})
		}
	}
}

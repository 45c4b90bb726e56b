package parser

import "strings"

// phrase walks backwards through the words before a reference, within their line.
type phrase struct {
	text  string
	lower [16]byte
}

// previous returns the next word back, in lower case, and what stood after it.
// The word is good until the next call.
func (p *phrase) previous() (word []byte, gap string) {
	end := len(p.text) - spanBack(p.text, func(c byte) bool { return !isAlnum(c) && c != '\n' })
	start := end - spanBack(p.text[:end], isAlnum)
	text, gap := p.text[start:end], p.text[end:]
	p.text = p.text[:start]
	word = p.lower[:min(len(text), len(p.lower))]
	for i := range word {
		word[i] = text[i] | 0x20
	}
	return word, gap
}

func (p *phrase) follows(words ...string) bool {
	ahead := phrase{text: p.text}
	word, gap := ahead.previous()
	for _, wanted := range words {
		if string(word) == wanted {
			return !strings.ContainsAny(gap, ".,;:")
		}
	}
	return false
}

// opensSentence reports that no word of the same sentence comes before.
func (p *phrase) opensSentence() bool {
	ahead := phrase{text: p.text}
	word, gap := ahead.previous()
	return len(word) == 0 || strings.ContainsAny(gap, ".:]([")
}

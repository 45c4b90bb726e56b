package parser

// vocabulary is a set of lower-case ASCII texts, matched in any letter case.
type vocabulary struct {
	words []string
	// initials has a bit for the first letter of each word of a length, which
	// turns nearly all other text away without a search.
	initials [64]uint32
}

func newVocabulary(words ...string) *vocabulary {
	v := &vocabulary{words: words}
	for _, word := range words {
		v.initials[len(word)%64] |= 1 << (word[0] % 32)
	}
	return v
}

// find returns the word as the vocabulary spells it, or "".
func (v *vocabulary) find(text string) string {
	if v.initials[len(text)%64]&(1<<(at(text, 0)%32)) != 0 {
		for _, word := range v.words {
			if equalFold(text, word) {
				return word
			}
		}
	}
	return ""
}

package git

// objectID is a SHA-256 id, or a SHA-1 id followed by zeros.
type objectID [32]byte

// parseID reads hexadecimal digits that are known to be good.
func parseID(sha string) (id objectID) {
	nibble := func(digit byte) byte { return digit&0xf + 9*(digit>>6) }
	for i := range min(len(sha)/2, len(id)) {
		id[i] = nibble(sha[2*i])<<4 | nibble(sha[2*i+1])
	}
	return id
}

func idSet(shas []string) map[objectID]bool {
	set := make(map[objectID]bool, len(shas))
	for _, sha := range shas {
		set[parseID(sha)] = true
	}
	return set
}

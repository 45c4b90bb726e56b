package parser

// The classes of bytes. A table answers for any mix of them in one branch, where
// comparisons would take several that the processor cannot predict.
const (
	digitClass = 1 << iota
	letterClass
	hexClass
	underscoreClass
	hyphenClass
	upperClass // 0x20, the bit that makes a letter lower case
	dotClass
	slashClass
	breakClass
	markClass  // something other than plain prose can start at the byte
	blockClass // and may run on to later lines

	alnumClass = digitClass | letterClass
	wordClass  = alnumClass | underscoreClass
	loginClass = wordClass | hyphenClass
	nameClass  = loginClass | dotClass
)

var classes = func() (table [256]uint16) {
	for class, members := range map[uint16]string{
		digitClass:      "0123456789",
		letterClass:     "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		upperClass:      "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
		hexClass:        "0123456789abcdef",
		underscoreClass: "_",
		hyphenClass:     "-",
		dotClass:        ".",
		slashClass:      "/",
		breakClass:      "\r\n",
		markClass:       "#@:-!`<",
		blockClass:      "`<",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

func isDigit(c byte) bool    { return c-'0' < 10 }
func isUpper(c byte) bool    { return c-'A' < 26 }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isSpace(c byte) bool    { return isBlank(c) || c == '\n' }
func isHex(c byte) bool      { return classes[c]&hexClass != 0 }
func isAlnum(c byte) bool    { return classes[c]&alnumClass != 0 }
func isWord(c byte) bool     { return classes[c]&wordClass != 0 }
func isLogin(c byte) bool    { return classes[c]&loginClass != 0 }
func isName(c byte) bool     { return classes[c]&nameClass != 0 }
func isRepoPath(c byte) bool { return classes[c]&(nameClass|slashClass) != 0 }

func toLower(c byte) byte { return c | byte(classes[c]&upperClass) }

func classesIn(s string) (seen uint16) {
	for i := range len(s) {
		seen |= classes[s[i]]
	}
	return seen
}

package parser

const (
	markClass  = 1 << iota // something other than plain prose can start at the byte
	blockClass             // and may run on to later lines
)

var classes = [256]uint8{
	'#': markClass, '@': markClass, ':': markClass, '-': markClass, '!': markClass,
	'`': markClass | blockClass, '<': markClass | blockClass,
}

func classesIn(s string) (seen uint8) {
	for i := range len(s) {
		seen |= classes[s[i]]
	}
	return seen
}

// plainLength counts the bytes before the first mark. Most of the parser's
// input passes through here, so it takes eight at a time.
func plainLength(s string) int {
	n := 0
	for ; n+8 <= len(s); n += 8 {
		b := s[n : n+8]
		if classes[b[0]]|classes[b[1]]|classes[b[2]]|classes[b[3]]|classes[b[4]]|classes[b[5]]|classes[b[6]]|classes[b[7]] != 0 {
			break
		}
	}
	for n < len(s) && classes[s[n]] == 0 {
		n++
	}
	return n
}

// readInline reads prose from start to the end of its line. A comment or fence
// carries it on to a later line, so it returns where it stopped.
func (r *reader) readInline(start, end int) int {
	text := r.text
	shown := start
	for i := start; i < end; {
		if i += plainLength(text[i:end]); i == end {
			break
		}
		next := i + 1
		switch text[i] {
		case '#', '!':
			next = r.readNumberRef(i)
		case '@':
			next = r.readMention(i)
		case ':':
			if at(text, i+1) == '/' {
				next = r.readURL(i, end)
			}
		case '-':
			if isDigit(at(text, i+1)) {
				next = r.readTrackerKey(i)
			}
		case '<':
			if after := r.skipHidden(i); after > i {
				r.show(shown, i)
				next, shown = after, after
			}
		case '`':
			if next = r.skipCodeSpan(i, end); next == i {
				r.show(shown, i)
				next = r.readFence(i, end)
				shown = next
			}
		}
		if i = next; i > end {
			end = lineEnd(text, i)
		}
	}
	r.show(shown, end)
	return end
}

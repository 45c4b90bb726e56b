package parser

import "math/bits"

// stops is 1 for the marks, and for the end of a line.
var stops = func() (table [256]uint8) {
	for c := range table {
		if classes[c]&(markClass|breakClass) != 0 {
			table[c] = 1
		}
	}
	return table
}()

// plainLength counts the bytes before the first mark or line end. Most of the
// parser's input passes through here, so it takes eight at a time.
func plainLength(s string) int {
	n := 0
	for ; n+8 <= len(s); n += 8 {
		b := s[n : n+8]
		found := stops[b[0]] | stops[b[1]]<<1 | stops[b[2]]<<2 | stops[b[3]]<<3 |
			stops[b[4]]<<4 | stops[b[5]]<<5 | stops[b[6]]<<6 | stops[b[7]]<<7
		if found != 0 {
			return n + bits.TrailingZeros8(found)
		}
	}
	for n < len(s) && stops[s[n]] == 0 {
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
		if i += plainLength(text[i:]); i >= end {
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

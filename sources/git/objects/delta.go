package objects

import "encoding/binary"

// applyDelta builds an object from its base and a delta, or gives nil if they do
// not fit. A delta is the two sizes, and then instructions to copy or insert.
func applyDelta(base, delta []byte) []byte {
	baseSize, n := binary.Uvarint(delta)
	if n <= 0 || baseSize != uint64(len(base)) {
		return nil
	}
	size, m := binary.Uvarint(delta[n:])
	if m <= 0 || size > MaxBytes {
		return nil
	}
	object := make([]byte, 0, size)
	for delta = delta[n+m:]; len(delta) > 0; {
		var part []byte
		if part, delta = nextPart(base, delta); len(part) == 0 || len(part) > cap(object)-len(object) {
			return nil
		}
		object = append(object, part...)
	}
	if len(object) < cap(object) {
		return nil
	}
	return object
}

// nextPart returns the bytes that a delta's first instruction stands for, or none if it is bad.
func nextPart(base, delta []byte) (part, rest []byte) {
	instruction, rest := delta[0], delta[1:]
	if instruction < 0x80 {
		if int(instruction) > len(rest) {
			return nil, nil
		}
		return rest[:instruction], rest[instruction:]
	}
	// Seven bits say which bytes follow: four of the offset, then three of the length.
	var fields uint64
	for i := range 7 {
		if instruction>>i&1 == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil
		}
		fields, rest = fields|uint64(rest[0])<<(8*i), rest[1:]
	}
	offset, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 1 << 16
	}
	if offset+length > uint64(len(base)) {
		return nil, nil
	}
	return base[offset : offset+length], rest
}

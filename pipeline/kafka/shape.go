package kafka

import (
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// shape is the binary form of a Go type, derived from its declaration. Records
// are mostly text, and this form neither escapes text nor copies it out, which
// makes it several times quicker than JSON or CBOR.
//
// A number is a varint. A string is its bytes or, if it is a part of the given
// text, its place there. A slice is its elements, each after its length. A struct
// is its fields that are not zero, each after a hash of its JSON name and its
// length, so a reader can pass over those that it does not know.
type shape struct {
	append func(buffer []byte, value reflect.Value, text string) []byte
	// read fills a zero value from the whole of data, and reports whether it could.
	read func(data string, value reflect.Value, text string) bool
}

func shapeOf(t reflect.Type) shape {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return shape{appendTime, readTime}
	case t == reflect.TypeFor[[]byte]():
		return shape{
			func(b []byte, v reflect.Value, _ string) []byte { return append(b, v.Bytes()...) },
			func(data string, v reflect.Value, _ string) bool { v.SetBytes([]byte(data)); return true },
		}
	case kind == reflect.String:
		return shape{appendString, readString}
	case kind == reflect.Bool:
		return shape{
			func(b []byte, v reflect.Value, _ string) []byte {
				if v.Bool() {
					return append(b, 1)
				}
				return b
			},
			func(data string, v reflect.Value, _ string) bool { v.SetBool(data != ""); return true },
		}
	case reflect.Zero(t).CanUint():
		return shape{
			func(b []byte, v reflect.Value, _ string) []byte { return binary.AppendUvarint(b, v.Uint()) },
			func(data string, v reflect.Value, _ string) bool {
				n, _, ok := cutNumber(data)
				v.SetUint(n)
				return ok
			},
		}
	case reflect.Zero(t).CanInt():
		return shape{
			func(b []byte, v reflect.Value, _ string) []byte { return binary.AppendUvarint(b, uint64(v.Int())) },
			func(data string, v reflect.Value, _ string) bool {
				n, _, ok := cutNumber(data)
				v.SetInt(int64(n))
				return ok
			},
		}
	case kind == reflect.Pointer:
		target := shapeOf(t.Elem())
		return shape{
			func(b []byte, v reflect.Value, text string) []byte { return target.append(b, v.Elem(), text) },
			func(data string, v reflect.Value, text string) bool {
				v.Set(reflect.New(t.Elem()))
				return target.read(data, v.Elem(), text)
			},
		}
	case kind == reflect.Slice:
		return sliceShape(t)
	case kind == reflect.Struct:
		return structShape(t)
	}
	panic("the records topic cannot carry " + t.String())
}

func sliceShape(t reflect.Type) shape {
	element, empty := shapeOf(t.Elem()), reflect.MakeSlice(t, 0, 0)
	return shape{
		func(buffer []byte, slice reflect.Value, text string) []byte {
			for i := range slice.Len() {
				buffer = element.appendSized(buffer, slice.Index(i), text)
			}
			return buffer
		},
		func(data string, slice reflect.Value, text string) bool {
			count := 0
			for rest := data; rest != ""; count++ {
				var ok bool
				if _, rest, ok = cutSized(rest); !ok {
					return false
				}
			}
			slice.Set(empty) // not nil: that would mean "unknown"
			slice.Grow(count)
			slice.SetLen(count)
			for i := range count {
				var item string
				if item, data, _ = cutSized(data); !element.read(item, slice.Index(i), text) {
					return false
				}
			}
			return true
		},
	}
}

func structShape(t reflect.Type) shape {
	var (
		tags   []uint16
		shapes []shape
	)
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		tag := uint16(crc32.ChecksumIEEE([]byte(name)))
		if name == "" || slices.Contains(tags, tag) {
			panic(t.String() + "." + field.Name + " needs another JSON name")
		}
		tags, shapes = append(tags, tag), append(shapes, shapeOf(field.Type))
	}
	return shape{
		func(buffer []byte, value reflect.Value, text string) []byte {
			for i, tag := range tags {
				if field := value.Field(i); !field.IsZero() {
					buffer = shapes[i].appendSized(binary.BigEndian.AppendUint16(buffer, tag), field, text)
				}
			}
			return buffer
		},
		func(data string, value reflect.Value, text string) bool {
			for len(data) > 2 {
				i := slices.Index(tags, uint16(data[0])<<8|uint16(data[1]))
				field, rest, ok := cutSized(data[2:])
				if !ok || i >= 0 && !shapes[i].read(field, value.Field(i), text) {
					return false
				}
				data = rest
			}
			return data == ""
		},
	}
}

// The first byte of a string's form.
const (
	spelled = 0
	quoted  = 1
)

// appendString tells a part of text by its address, which costs no search. A
// copy of a part is spelled out, and means the same.
func appendString(buffer []byte, value reflect.Value, text string) []byte {
	s := value.String()
	start := uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.StringData(text)))
	if s != "" && start < uintptr(len(text)) && strings.HasPrefix(text[start:], s) {
		return binary.AppendUvarint(binary.AppendUvarint(append(buffer, quoted), uint64(start)), uint64(len(s)))
	}
	return append(append(buffer, spelled), s...)
}

func readString(data string, value reflect.Value, text string) bool {
	if data == "" {
		return false
	}
	if data[0] == spelled {
		value.SetString(data[1:])
		return true
	}
	start, rest, _ := cutNumber(data[1:])
	length, _, ok := cutNumber(rest)
	if !ok || start > uint64(len(text)) || length > uint64(len(text))-start {
		return false
	}
	value.SetString(text[start:][:length])
	return true
}

// appendTime keeps the instant and drops the zone, as the tables do.
func appendTime(buffer []byte, value reflect.Value, _ string) []byte {
	at := value.Addr().Interface().(*time.Time)
	return binary.AppendUvarint(binary.AppendUvarint(buffer, uint64(at.Unix())), uint64(at.Nanosecond()))
}

func readTime(data string, value reflect.Value, _ string) bool {
	seconds, rest, _ := cutNumber(data)
	nanoseconds, _, ok := cutNumber(rest)
	*value.Addr().Interface().(*time.Time) = time.Unix(int64(seconds), int64(nanoseconds)).UTC()
	return ok
}

// appendSized appends a value after its length, for which it first guesses one byte.
func (s shape) appendSized(buffer []byte, value reflect.Value, text string) []byte {
	at := len(buffer)
	buffer = s.append(append(buffer, 0), value, text)
	size := len(buffer) - at - 1
	if size < 0x80 {
		buffer[at] = byte(size)
		return buffer
	}
	return slices.Replace(buffer, at, at+1, binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(size))...)
}

func cutSized(data string) (value, rest string, ok bool) {
	size, rest, ok := cutNumber(data)
	if !ok || size > uint64(len(rest)) {
		return "", "", false
	}
	return rest[:size], rest[size:], true
}

func cutNumber(data string) (number uint64, rest string, ok bool) {
	number, width := binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
	return number, data[max(width, 0):], width > 0
}

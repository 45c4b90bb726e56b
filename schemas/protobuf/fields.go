package protobuf

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/VictoriaMetrics/easyproto"

	"github.com/mergehouse/mergehouse/schemas"
)

// message has the fields of a struct, by number. Unused numbers are zero.
type message []field

type field struct {
	name  string
	index int
	codec
}

// codec carries one Go type. read reports false for a value of another wire type,
// and takes excerpts from the event, which was read before them.
type codec struct {
	write func(out *easyproto.MessageMarshaler, number uint32, value reflect.Value, raw *rawText)
	read  func(in easyproto.FieldContext, value reflect.Value, event *schemas.Event) bool
}

func messageOf(structure reflect.Type) (m message) {
	for declared := range structure.Fields() {
		tag, option, _ := strings.Cut(declared.Tag.Get("proto"), ",")
		number, _ := strconv.Atoi(tag)
		if m = append(m, make(message, max(0, number+1-len(m)))...); number < 1 || m[number].name != "" {
			panic(fmt.Sprintf("%s.%s needs a proto tag with a number of its own", structure, declared.Name))
		}
		m[number] = field{declared.Name, declared.Index[0], codecOf(declared.Type)}
		if option == "excerpt" {
			m[number].codec = excerptCodec(m[number].codec)
		} else if declared.Type.Kind() == reflect.Slice && strings.HasSuffix(declared.Tag.Get("json"), ",omitzero") {
			m[number].codec = wrapperCodec(m[number].codec)
		}
	}
	return m
}

func (m message) write(out *easyproto.MessageMarshaler, structure reflect.Value, raw *rawText) {
	for number := range m {
		if f := &m[number]; f.write != nil {
			if value := structure.Field(f.index); !value.IsZero() {
				f.write(out, uint32(number), value, raw)
			}
		}
	}
}

// read passes over fields that it does not know.
func (m message) read(data []byte, structure reflect.Value, event *schemas.Event) (err error) {
	for in := (easyproto.FieldContext{}); len(data) > 0; {
		if data, err = in.NextField(data); err != nil {
			return err
		}
		if number := int(in.FieldNum); number < len(m) && m[number].read != nil && !m[number].read(in, structure.Field(m[number].index), event) {
			return fmt.Errorf("the field %s is damaged", m[number].name)
		}
	}
	return nil
}

func codecOf(t reflect.Type) codec {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return scalarCodec((*easyproto.MessageMarshaler).AppendInt64, func(v reflect.Value) int64 { return v.Addr().Interface().(*time.Time).UnixMicro() },
			func(in easyproto.FieldContext, v reflect.Value) bool {
				microseconds, ok := in.Int64()
				*v.Addr().Interface().(*time.Time) = time.UnixMicro(microseconds).UTC()
				return ok
			})
	case t == reflect.TypeFor[[]byte]():
		return scalarCodec((*easyproto.MessageMarshaler).AppendBytes, reflect.Value.Bytes, func(in easyproto.FieldContext, v reflect.Value) bool {
			value, ok := in.Bytes()
			v.SetBytes(value)
			return ok
		})
	case t == reflect.TypeFor[[]uint32]():
		return scalarCodec((*easyproto.MessageMarshaler).AppendUint32s, func(v reflect.Value) []uint32 { return v.Interface().([]uint32) },
			func(in easyproto.FieldContext, v reflect.Value) (ok bool) {
				list := v.Addr().Interface().(*[]uint32)
				*list, ok = in.UnpackUint32s(*list)
				return ok
			})
	case t.Kind() == reflect.String:
		return scalarCodec((*easyproto.MessageMarshaler).AppendString, reflect.Value.String, func(in easyproto.FieldContext, v reflect.Value) bool {
			value, ok := in.String()
			v.SetString(value)
			return ok
		})
	case t.Kind() == reflect.Bool:
		return scalarCodec((*easyproto.MessageMarshaler).AppendBool, reflect.Value.Bool, func(in easyproto.FieldContext, v reflect.Value) bool {
			value, ok := in.Bool()
			v.SetBool(value)
			return ok
		})
	case zero.CanUint():
		return scalarCodec((*easyproto.MessageMarshaler).AppendUint64, reflect.Value.Uint, func(in easyproto.FieldContext, v reflect.Value) bool {
			value, ok := in.Uint64()
			v.SetUint(value)
			return ok && !v.OverflowUint(value)
		})
	case zero.CanInt():
		return scalarCodec((*easyproto.MessageMarshaler).AppendInt64, reflect.Value.Int, func(in easyproto.FieldContext, v reflect.Value) bool {
			value, ok := in.Int64()
			v.SetInt(value)
			return ok
		})
	case t.Kind() == reflect.Pointer:
		return pointerCodec(t.Elem())
	case t.Kind() == reflect.Slice:
		return listCodec(codecOf(t.Elem()))
	}
	return structCodec(messageOf(t))
}

func scalarCodec[T any](write func(*easyproto.MessageMarshaler, uint32, T), get func(reflect.Value) T, read func(easyproto.FieldContext, reflect.Value) bool) codec {
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, value reflect.Value, _ *rawText) {
			write(out, number, get(value))
		},
		func(in easyproto.FieldContext, value reflect.Value, _ *schemas.Event) bool { return read(in, value) },
	}
}

func structCodec(m message) codec {
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, value reflect.Value, raw *rawText) {
			m.write(out.AppendMessage(number), value, raw)
		},
		func(in easyproto.FieldContext, value reflect.Value, event *schemas.Event) bool {
			data, ok := in.MessageData()
			return ok && m.read(data, value, event) == nil
		},
	}
}

func pointerCodec(target reflect.Type) codec {
	inner := codecOf(target)
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, value reflect.Value, raw *rawText) {
			inner.write(out, number, value.Elem(), raw)
		},
		func(in easyproto.FieldContext, value reflect.Value, event *schemas.Event) bool {
			value.Set(reflect.New(target))
			return inner.read(in, value.Elem(), event)
		},
	}
}

func listCodec(item codec) codec {
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, list reflect.Value, raw *rawText) {
			for i := range list.Len() {
				item.write(out, number, list.Index(i), raw)
			}
		},
		func(in easyproto.FieldContext, list reflect.Value, event *schemas.Event) bool {
			last := list.Len()
			list.Grow(1)
			list.SetLen(last + 1)
			return item.read(in, list.Index(last), event)
		},
	}
}

// wrapperCodec makes a list the first field of a message.
func wrapperCodec(items codec) codec {
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, list reflect.Value, raw *rawText) {
			items.write(out.AppendMessage(number), 1, list, raw)
		},
		func(in easyproto.FieldContext, list reflect.Value, event *schemas.Event) bool {
			list.Set(reflect.MakeSlice(list.Type(), 0, 0))
			data, ok := in.MessageData()
			for ok && len(data) > 0 {
				var err error
				data, err = in.NextField(data)
				ok = err == nil && (in.FieldNum != 1 || items.read(in, list, event))
			}
			return ok
		},
	}
}

// excerptCodec writes a number in place of text that the raw text holds.
func excerptCodec(text codec) codec {
	return codec{
		func(out *easyproto.MessageMarshaler, number uint32, value reflect.Value, raw *rawText) {
			if place, found := raw.place(value.String()); found {
				out.AppendUint64(number, place)
			} else {
				text.write(out, number, value, raw)
			}
		},
		func(in easyproto.FieldContext, value reflect.Value, event *schemas.Event) bool {
			place, isPlace := in.Uint64()
			if !isPlace {
				return text.read(in, value, event)
			}
			excerpt, found := excerptAt(event.RawText(), place)
			value.SetString(excerpt)
			return found
		},
	}
}

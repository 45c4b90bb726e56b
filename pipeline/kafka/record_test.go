package kafka

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
)

// fill gives each field, present or future, a random value: zero, empty or full.
func fill(random *rand.Rand, value reflect.Value) {
	switch {
	case random.IntN(5) == 0:
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(random.Int64N(1<<36)-1<<35, random.Int64N(1e9))))
	case value.CanUint():
		value.SetUint(random.Uint64() >> random.IntN(64))
	case value.CanInt():
		value.SetInt(int64(random.Uint64()) >> random.IntN(64))
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.String:
		value.SetString(strings.Repeat("\x00é", random.IntN(1<<random.IntN(14))))
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem())
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), random.IntN(3), 3))
		for i := range value.Len() {
			fill(random, value.Index(i))
		}
	default:
		for i := range value.NumField() {
			fill(random, value.Field(i))
		}
	}
}

func randomRecord(random *rand.Rand) *schemas.Record {
	record := new(schemas.Record)
	fill(random, reflect.ValueOf(record).Elem())
	record.Event.Format, record.Event.Kind, record.Event.DeadLetter = schemas.EventFormat, schemas.KindDeadLetter, new(schemas.DeadLetter)
	fill(random, reflect.ValueOf(record.Event.DeadLetter).Elem())
	text := textOf(&record.Event)
	record.Changes = append(record.Changes, schemas.Change{Title: text[:len(text)/3], Body: text[len(text)/2:], Author: strings.Clone(text)})
	return record
}

func TestEveryFieldOfARecordSurvives(t *testing.T) {
	random, published := rand.New(rand.NewPCG(3, 4)), time.UnixMilli(1769851800123)
	for range 300 {
		record := randomRecord(random)
		data := appendRecord(nil, record, published)
		var got arrival
		if err := decodeRecord(data, &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(*record, got.Record); diff != "" || !got.published.Equal(published) {
			t.Fatalf("published %v (-sent +read):\n%s", got.published, diff)
		}
		if decodeRecord(data[:len(data)-1], new(arrival)) == nil {
			t.Fatal("a record that was cut short was read")
		}
	}
}

func TestFieldsMayComeAndGo(t *testing.T) {
	type before struct {
		Dropped []string `json:"dropped"`
		Kept    string   `json:"kept"`
	}
	type after struct {
		Renamed string `json:"kept,omitempty"`
		Added   uint32 `json:"added"`
	}
	data := shapeOf(reflect.TypeFor[before]()).append(nil, reflect.ValueOf(before{[]string{"a"}, "b"}), "")
	var got after
	if !shapeOf(reflect.TypeFor[after]()).read(string(data), reflect.ValueOf(&got).Elem(), "") || got != (after{Renamed: "b"}) {
		t.Errorf("got %+v", got)
	}
}

func TestTextIsCarriedOnce(t *testing.T) {
	text := strings.Repeat("x", 10000)
	record := schemas.Record{Event: schemas.Event{Text: text}, Changes: []schemas.Change{{Body: text[10:], Sections: []schemas.Pair{{Value: text[20:]}}}}}
	if size := len(appendRecord(nil, &record, time.Time{})); size > len(text)+100 {
		t.Errorf("%d bytes of text took %d", len(text), size)
	}
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add(appendRecord(nil, &schemas.Record{Changes: []schemas.Change{{Batch: []uint32{1, 2}}},
		Event: schemas.Event{Format: 1, Kind: schemas.KindText, Source: "dump", Repo: "dumps", Text: "x", AsOf: time.Unix(1, 0)}}, time.Unix(2, 0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second arrival
		if decodeRecord(data, &first) != nil {
			return
		}
		if err := decodeRecord(appendRecord(nil, &first.Record, first.published), &second); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(first.Record, second.Record); diff != "" {
			t.Fatal(diff)
		}
	})
}

package protobuf_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bufbuild/protocompile"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

// fill gives most fields, present or future, random values. Its texts hold one another.
func fill(random *rand.Rand, value reflect.Value, mayBeEmpty bool) {
	switch {
	case random.IntN(5) == 0:
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.UnixMicro(random.Int64N(1<<52) - 1<<40).UTC()))
	case value.CanUint():
		value.SetUint(random.Uint64() >> random.IntN(64))
	case value.CanInt():
		value.SetInt(random.Int64N(100) - 1)
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.String:
		value.SetString(strings.Repeat("\x00é", random.IntN(30)))
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem(), false)
	case value.Kind() == reflect.Slice:
		if length := random.IntN(4); length > 0 || mayBeEmpty {
			value.Set(reflect.MakeSlice(value.Type(), length, length))
		}
		for i := range value.Len() {
			fill(random, value.Index(i), false)
		}
	default:
		for field, inner := range value.Fields() {
			fill(random, inner, strings.HasSuffix(field.Tag.Get("json"), ",omitzero"))
		}
	}
}

func randomBatch(seed uint64) (batch schemas.RecordBatch) {
	fill(rand.New(rand.NewPCG(seed, 2)), reflect.ValueOf(&batch).Elem(), false)
	return batch
}

// Google's library knows only docs/records.proto, and drops whatever does not fit it.
func TestAnotherProgramReadsAndWritesEveryField(t *testing.T) {
	files, err := (&protocompile.Compiler{Resolver: &protocompile.SourceResolver{}}).Compile(t.Context(), schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(300) {
		want, theirs := randomBatch(seed), dynamicpb.NewMessage(files[0].Messages().ByName("RecordBatch"))
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(protobuf.AppendBatch(nil, &want), theirs); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		data, err := proto.Marshal(theirs)
		var got schemas.RecordBatch
		if err == nil {
			err = protobuf.ReadBatch(data, &got)
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("seed %d: %v (-want +got):\n%s", seed, err, diff)
		}
	}
}

func TestEveryFieldSurvivesStorage(t *testing.T) {
	for seed := range uint64(300) {
		for _, want := range randomBatch(seed).Records {
			var got schemas.Record
			err := protobuf.ReadStored(protobuf.AppendStored(nil, &want), &got)
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Fatalf("seed %d: %v (-want +got):\n%s", seed, err, diff)
			}
		}
	}
}

func TestParsedTextIsStoredOnce(t *testing.T) {
	answer := strings.Repeat("It is faster. ", 100)
	record := schemas.Record{Event: schemas.Event{Text: "Title\n\n## Why\n" + answer},
		Changes: []schemas.Change{{Body: "## Why\n" + answer, Sections: []schemas.Pair{{Key: "Why", Value: answer}}}}}
	if size := len(protobuf.AppendStored(nil, &record)); size > len(answer)+100 {
		t.Errorf("%d bytes of text take %d", len(answer), size)
	}
}

func FuzzRead(f *testing.F) {
	for seed := range uint64(5) {
		batch := randomBatch(seed)
		f.Add(protobuf.AppendBatch(nil, &batch))
		for i := range batch.Records {
			f.Add(protobuf.AppendStored(nil, &batch.Records[i]))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = protobuf.ReadStored(data, new(schemas.Record))
		var first, second schemas.RecordBatch
		if protobuf.ReadBatch(data, &first) != nil {
			return
		}
		if err := protobuf.ReadBatch(protobuf.AppendBatch(nil, &first), &second); err != nil || len(second.Records) != len(first.Records) {
			t.Fatalf("%d records became %d: %v", len(first.Records), len(second.Records), err)
		}
	})
}

package split

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

type splitter = func(io.Reader, func(Piece) error) error

func pieces(split splitter, text string) (got []string, err error) {
	err = split(strings.NewReader(text), func(piece Piece) error {
		got = append(got, fmt.Sprintf("%d:%s", piece.Line, bytes.TrimSpace(piece.Data)))
		return nil
	})
	return got, err
}

func TestValues(t *testing.T) {
	for text, want := range map[string][]string{
		`[{"a":"}"},{"b":"\"]"}][{"c":"\\"}]`:        {`1:{"a":"}"}`, `1:{"b":"\"]"}`, `1:{"c":"\\"}`},
		"[[{}],\r\n[{}]]":                            {"1:{}", "2:{}"},
		"a title\n{}\n\n[null,{}]":                   {"1:a title", "2:{}", "4:null,", "4:{}"},
		"{\"cut\":{\"a\":\"b\n{}\n":                  {`1:{"cut":{"a":"b`, "2:{}"},
		"[\n  {\n    \"a\": {\n  },\n  {\n  }\n]":    {"2:{\n    \"a\": {\n  },", "5:{\n  }"},
		"[\n{\n\"labels\": [\n{\n}\n]\n}\n]":         {"2:{\n\"labels\": [\n{\n}\n]\n}"},
		"[{\n  \"labels\": [\n    {}\n  ]\n}, {\n}]": {"1:{\n  \"labels\": [\n    {}\n  ]\n}", "5:{\n}"},
		"[[[[[]]]]]{}":                               {"1:[[[]]]", "1:{}"},
	} {
		if got, err := pieces(Values, text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	if _, err := pieces(Values, "[{},"); !errors.Is(err, ErrCutShort) {
		t.Errorf("an open array: got %v", err)
	}
}

func TestValuesAgreeWithTheEncoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var list []map[string]string
		for range 4 { // long enough that escapes fall on the buffer's edge
			text := make([]byte, random.IntN(4*chunkBytes))
			for i := range text {
				text[i] = "\\\\\\\"{]\na"[random.IntN(8)]
			}
			list = append(list, map[string]string{"text": string(text)})
		}
		encoded, _ := json.Marshal(list)
		var want []string
		for _, item := range list {
			one, _ := json.Marshal(item)
			want = append(want, "1:"+string(one))
		}
		if got, err := pieces(Values, string(encoded)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %d values, %v", len(got), err)
		}
	}
}

func TestLinesDoNotDependOnTheChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := make([]byte, random.IntN(60))
		for i := range text {
			text[i] = "ab\r\n"[random.IntN(4)]
		}
		var chunks []io.Reader
		for chunk := range slices.Chunk(text, 1+random.IntN(20)) {
			chunks = append(chunks, bytes.NewReader(chunk))
		}
		var got []string
		err := Lines(io.MultiReader(chunks...), func(line Piece) error {
			if got = append(got, string(line.Data)); line.Line != len(got) || line.Err() != nil {
				t.Errorf("%q: line %d came as %+v", text, len(got), line)
			}
			return nil
		})
		if err != nil || !slices.Equal(got, slices.Collect(strings.Lines(string(text)))) {
			t.Fatalf("%q: got %q, %v", text, got, err)
		}
	}
}

// rewording gives every error as its own, as a reader of gzip files does.
type rewording struct{ *strings.Reader }

func (r rewording) WriteTo(w io.Writer) (int64, error) {
	n, err := r.Reader.WriteTo(w)
	return n, fmt.Errorf("damaged: %w", err)
}

func TestTheCallersErrorComesBackAsItIs(t *testing.T) {
	calls := 0
	err := Lines(rewording{strings.NewReader("a\nb\n")}, func(Piece) error { calls++; return errors.New("stop") })
	if calls != 1 || fmt.Sprint(err) != "stop" {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const size = 8 * MaxBytes
	filler := bytes.Repeat([]byte("x"), 1<<20)
	for _, split := range []splitter{Lines, Values} {
		parts := []io.Reader{strings.NewReader(`{"a":"`)}
		for range size >> 20 {
			parts = append(parts, bytes.NewReader(filler))
		}
		var sizes []int64
		err := split(io.MultiReader(append(parts, strings.NewReader("\"}\n{}"))...), func(piece Piece) error {
			if cap(piece.Data) > 2*MaxBytes || (piece.Err() == nil) != (piece.Size == 2) {
				t.Errorf("a piece of %d bytes holds %d: %v", piece.Size, cap(piece.Data), piece.Err())
			}
			sizes = append(sizes, piece.Size)
			return nil
		})
		if err != nil || len(sizes) != 2 || sizes[0] < size {
			t.Errorf("got sizes %v, %v", sizes, err)
		}
	}
}

func TestAReadErrorIsNoPiece(t *testing.T) {
	for _, split := range []splitter{Lines, Values} {
		count := 0
		err := split(io.MultiReader(strings.NewReader("{}\n{\"a"), iotest.ErrReader(io.ErrUnexpectedEOF)), func(Piece) error { count++; return nil })
		if count != 1 || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %d pieces, %v", count, err)
		}
	}
}

func FuzzValues(f *testing.F) {
	f.Add([]byte(`[{"a":["\\",{}]},1] {"b":`))
	f.Fuzz(func(t *testing.T, text []byte) {
		content := func(b []byte) (n int) {
			for _, c := range b {
				if !strings.ContainsRune("[], \t\r\n\x00", rune(c)) {
					n++
				}
			}
			return n
		}
		passed := 0
		_ = Values(bytes.NewReader(text), func(piece Piece) error { passed += content(piece.Data); return nil })
		if passed != content(text) {
			t.Errorf("%d of %d bytes were passed on", passed, content(text))
		}
	})
}

package schemas_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

const (
	jsonSHA  = "0123456789abcdef0123456789abcdef01234567"
	jsonHead = `{"v":1,"source":"mine","repo":"example/one",`
)

func pullJSON(fields string) string {
	return jsonHead + `"kind":"pull","pull":{"number":7` + fields + `}}`
}

var refusedJSON = map[string]struct{ input, reason string }{
	"empty":            {"", "not JSON"},
	"text":             {"Merge pull request #7", "not JSON: invalid character 'M'"},
	"cut short":        {pullJSON("")[:50], "unexpected end"},
	"two events":       {pullJSON("") + pullJSON(""), "after top-level value"},
	"trailing NUL":     {pullJSON("") + "\x00x", "after top-level value"},
	"array":            {"[" + pullJSON("") + "]", "a JSON object, not a JSON array"},
	"null":             {"null", `"v" is missing`},
	"quoted number":    {pullJSON(`,"commits":"3"`), `"pull.commits" must be a whole number from 0 to 4294967295, not the JSON string`},
	"negative":         {pullJSON(`,"commits":-1`), `"pull.commits" must be a whole number`},
	"fraction":         {pullJSON(`,"commits":1.5`), `"pull.commits" must be a whole number`},
	"overflow":         {pullJSON(`,"commits":4294967296`), `"pull.commits" must be a whole number`},
	"wide overflow":    {jsonHead + `"kind":"name","repo_id":18446744073709551617}`, `"repo_id" must be a whole number`},
	"string for array": {pullJSON(`,"labels":"bug"`), `"pull.labels" must be an array`},
	"number for text":  {pullJSON(`,"title":7`), `"pull.title" must be a string`},
	"date alone":       {pullJSON(`,"merged_at":"2026-01-31"`), `"2026-01-31" is not a time`},
	"epoch seconds":    {pullJSON(`,"merged_at":1769851800`), "is not a time"},
	"newer":            {`{"v":2,"kind":"pull"}`, "format 2 is not supported"},
	"newer, retyped":   {`{"pull":[1],"v":2}`, "format 2 is not supported"},
	"deep":             {strings.Repeat("[", 1<<20), "max depth"},
	"deep, unknown":    {pullJSON(`,"x":` + strings.Repeat(`{"x":`, 1<<20) + "1" + strings.Repeat("}", 1<<20)), "max depth"},
	"oversized":        {pullJSON(`,"body":"` + strings.Repeat("x", schemas.MaxEventBytes) + `"`), "over the limit"},
	"long bad time":    {pullJSON(`,"merged_at":"` + strings.Repeat("9", 1<<20) + `"`), "is not a time"},
}

func TestDecodeEventRefuses(t *testing.T) {
	for name, c := range refusedJSON {
		_, err := schemas.DecodeEvent([]byte(c.input))
		if err == nil || !strings.Contains(err.Error(), c.reason) || len(err.Error()) > 300 {
			t.Errorf("%s: got %.400v, want a short error with %q", name, err, c.reason)
		}
	}
}

func mustDecode(t *testing.T, text string) schemas.Event {
	t.Helper()
	event, err := schemas.DecodeEvent([]byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return event
}

func TestDecodeEventGivesUTF8(t *testing.T) {
	event := mustDecode(t, "\uFEFF"+pullJSON(",\"title\":\"caf\xe9 \\ud800 \\ud83d\\ude00\",\"added_later\":{}")+"\r\n")
	if want := "caf\uFFFD \uFFFD \U0001F600"; event.Pull.Title != want {
		t.Errorf("got %q, want %q", event.Pull.Title, want)
	}
}

func TestEventJSONKeepsUnknownApartFromEmpty(t *testing.T) {
	for fields, known := range map[string]bool{``: false, `,"labels":null,"body":null`: false, `,"labels":[],"body":""`: true} {
		first := mustDecode(t, pullJSON(fields))
		encoded, err := schemas.EncodeEvent(&first)
		if err != nil {
			t.Fatal(err)
		}
		if pull := mustDecode(t, string(encoded)).Pull; (pull.Labels != nil) != known || (pull.Body != nil) != known {
			t.Errorf("%q came back as %s", fields, encoded)
		}
	}
}

func TestRefusedEventFitsTheLimit(t *testing.T) {
	event := mustDecode(t, jsonHead+`"kind":"commit","commit":{"sha":"`+jsonSHA+`"}}`)
	event.Commit.Message = strings.Repeat("\x01", schemas.MaxEventBytes/4)
	_, err := schemas.EncodeEvent(&event)
	if err == nil {
		t.Fatal("an event that no reader accepts was encoded")
	}
	letter := schemas.RefuseEvent(&event, err)
	if _, err := schemas.EncodeEvent(&letter); err != nil || letter.DeadLetter.Origin != "example/one@"+jsonSHA {
		t.Errorf("origin %q, error %v", letter.DeadLetter.Origin, err)
	}
}

// checkAgainstStandard holds both decoders to the standard library's reading.
func checkAgainstStandard(t *testing.T, data []byte) {
	t.Helper()
	var want schemas.Event
	wantErr := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &want)
	if wantErr == nil {
		wantErr = want.Normalize()
	}
	input := bytes.Clone(data)
	got, err := schemas.DecodeEvent(input)
	clear(input)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("got error %v, want %v, for %q", err, wantErr, data)
	}
	if diff := cmp.Diff(want, got); err == nil && diff != "" {
		t.Fatalf("%q (-want +got):\n%s", data, diff)
	}
	var decoder schemas.EventDecoder
	for range 2 { // the second time, it knows the repository
		var shared schemas.Event
		if sharedErr := decoder.Decode(data, &shared); fmt.Sprint(sharedErr) != fmt.Sprint(err) || err == nil && !reflect.DeepEqual(got, shared) {
			t.Fatalf("%q: an EventDecoder gives %+v and error %v, not %+v and %v", data, shared, sharedErr, got, err)
		}
	}
}

func TestEventJSONProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", `"`, `\`, `\u00`, "\xff", "\x00", "\n", "null", "{", "}", "[", "]", ",", ":", "-", "0", "1e9", " "}
	for event := range sample.Events(sample.EventOptions{Options: sample.Options{Changes: 150, Files: true}, Pulls: true}) {
		encoded, err := schemas.EncodeEvent(&event)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(event, mustDecode(t, string(encoded))); diff != "" {
			t.Fatalf("an event changed (-sent +decoded):\n%s", diff)
		}
		for range 20 {
			at := random.IntN(len(encoded))
			damaged := string(encoded[:at]) + pieces[random.IntN(len(pieces))] + string(encoded[min(len(encoded), at+random.IntN(3)):])
			checkAgainstStandard(t, []byte(damaged))
		}
	}
}

func FuzzDecodeEvent(f *testing.F) {
	for _, c := range refusedJSON {
		if len(c.input) < 1000 {
			f.Add([]byte(c.input))
		}
	}
	f.Add([]byte(pullJSON(`,"body":"a\n\u00e9","labels":["x"],"reviews":[{"author":"r","at":"2026-01-31T09:30:00+01:00"}],"x":[1e3,{"y":true}]`)))
	f.Add([]byte(`{"v":1,"kind":"dead_letter","dead_letter":{"origin":"o","payload":"eA==","size":1}}`))
	f.Fuzz(checkAgainstStandard)
}

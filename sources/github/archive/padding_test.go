package archive

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/payload"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

type object = map[string]any

// oddities are ways in which real events differ, each given a user's text.
var oddities = []func(pull object, text string){
	func(pull object, text string) { pull["title"], pull["body"] = text, text },
	func(pull object, text string) { pull["labels"] = []object{{"name": text}} },
	func(pull object, text string) { in(pull, "head")["label"] = text },
	func(pull object, text string) { in(pull, "base")["label"], in(pull, "base")["ref"] = text, text },
	func(pull object, text string) { in(pull, "user")["name"] = text },
	func(pull object, text string) { in(pull, "head", "repo")["description"] = text },
	func(pull object, text string) { in(pull, "base", "repo")["description"] = "at 15:00Z" + text },
	func(pull object, text string) { in(pull, "head", "repo")["labels"] = text }, // after its times
	func(pull object, text string) { in(pull, "base", "repo")["labels"] = text },
	func(pull object, text string) { in(pull, "head", "repo")["merged"] = object{"a": object{"b": text}} },
	func(pull object, _ string) { in(pull, "base", "repo")["changed_files"] = object{} }, // its last member
	func(pull object, _ string) { in(pull, "head")["repo"], in(pull, "head")["user"] = nil, nil },
	func(pull object, _ string) { pull["user"] = object{"login": "only"} },
	func(pull object, _ string) { pull["user"] = nil },
	func(pull object, _ string) { pull["merged_by"] = nil },
}

func in(fields object, path ...string) object {
	for _, key := range path {
		fields = fields[key].(object)
	}
	return fields
}

// oddEvent returns a merge's event with the oddities whose bits are set.
func oddEvent(kind string, number int, bits uint16, text string) []byte {
	pull := (&fake.Repo{ID: 1, Name: "a/x"}).FullPull(fake.Merged(number))
	for i, oddity := range oddities {
		if bits>>i&1 == 1 {
			oddity(pull, text)
		}
	}
	return fmt.Appendf(nil, `{"id":"1","type":%q,"repo":{"id":1,"name":"a/old"},"payload":%s,"created_at":"2020-01-01T00:00:00Z"}`,
		kind, fake.InOrder(object{"action": "closed", "pull_request": pull}))
}

// unpadded returns the event that a line's short form gives, if it gives one.
func unpadded(line []byte) (schemas.Event, bool) {
	short, ok := appendUnpadded(nil, line)
	event, err := payload.Archived(short)
	return event, glance(line) == onePull && ok && err == nil
}

func checkUnpadded(t *testing.T, line []byte) bool {
	want, err := payload.Archived(line)
	got, ok := unpadded(line)
	if err != nil || (ok && !reflect.DeepEqual(got, want)) {
		t.Fatalf("%s\ngives %+v %+v,\nbut whole %+v %+v, %v", line, got, got.Pull, want, want.Pull, err)
	}
	return ok
}

func TestMostOfAFullEventIsPadding(t *testing.T) {
	line := bytes.TrimSpace((&fake.Repo{ID: 1, Name: "a/x"}).ArchivedPull(fake.Full, fake.Merged(1)))
	if short, _ := appendUnpadded(nil, line); !checkUnpadded(t, line) || len(short) > len(line)/5 {
		t.Errorf("%d bytes became %s", len(line), short)
	}
}

func TestPaddingHoldsNothingThatIsStored(t *testing.T) {
	marks := []string{`"`, `\`, `},`, `}},`, `Z`, `{`, `,`}
	for _, object := range padding {
		marks = append(marks, object.start, object.from, object.end)
	}
	random, short := rand.New(rand.NewPCG(1, 2)), 0
	const events = 1000
	for range events {
		var text strings.Builder
		for range random.IntN(4) {
			text.WriteString(marks[random.IntN(len(marks))])
		}
		if checkUnpadded(t, oddEvent("PullRequestEvent", 1, uint16(random.Uint32()&random.Uint32()), text.String())) {
			short++
		}
	}
	if short < events/10 || short > events*9/10 {
		t.Errorf("%d of %d events had a short form, so one way is hardly tested", short, events)
	}
}

func TestPaddingDoesNotSpliceTwoEvents(t *testing.T) {
	merge := oddEvent("PullRequestEvent", 1, 0, "")
	// A review's pull request has no merger, but may have other accounts there.
	review := bytes.Replace(oddEvent("PullRequestReviewEvent", 2, 0, ""), []byte("merged_by"), []byte("enabled_by"), 1)
	for _, pair := range [][2][]byte{{merge, review}, {review, merge}, {merge, merge}} {
		for cut := 1; cut < len(pair[0]); cut += 7 {
			if event, ok := unpadded(slices.Concat(pair[0][:cut], pair[1])); ok {
				t.Fatalf("an event cut at byte %d, and the next one, gave %+v", cut, event.Pull)
			}
		}
	}
}

func FuzzPadding(f *testing.F) {
	f.Add(uint16(1<<7), `}},`)
	f.Add(uint16(0x1ff), `{"login":"a","id":1},"`)
	f.Fuzz(func(t *testing.T, bits uint16, text string) {
		checkUnpadded(t, oddEvent("PullRequestEvent", 1, bits, text))
	})
}

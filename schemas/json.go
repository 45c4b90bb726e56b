package schemas

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	json "github.com/goccy/go-json"
)

// EncodeEvent returns the JSON form that the events topic and .jsonl files share.
// It fails for an event that [DecodeEvent] would find too large.
func EncodeEvent(event *Event) ([]byte, error) {
	data, err := marshal(event)
	if err != nil {
		return nil, err
	}
	return data, checkSize(data)
}

func marshal(event *Event) ([]byte, error) {
	return json.MarshalWithOption(event, json.DisableHTMLEscape())
}

func checkSize(data []byte) error {
	if len(data) > MaxEventBytes {
		return fmt.Errorf("event of %d bytes is over the limit of %d", len(data), MaxEventBytes)
	}
	return nil
}

// RefuseEvent returns the dead letter of an event that cannot go on. Its origin
// is the repository and the commit or number.
func RefuseEvent(event *Event, reason error) Event {
	origin := event.Repo
	switch {
	case event.Commit != nil:
		origin += "@" + event.Commit.SHA
	case event.Pull != nil:
		origin += fmt.Sprint("#", event.Pull.Number)
	}
	bare := *event
	bare.Epoch = 0               // so that each refusal of one event is the same dead letter
	payload, _ := marshal(&bare) // the reason tells of a failure here
	letter := Refuse(event.Source, event.Repo, origin, payload, reason)
	letter.Epoch = event.Epoch
	return letter
}

// DecodeEvent reads and checks one event. The result shares no memory with
// data, and bytes that are not UTF-8 have become U+FFFD in it.
func DecodeEvent(data []byte) (Event, error) {
	var event Event
	if err := decode(data, &event, RepoName); err != nil {
		return Event{}, err
	}
	return event, nil
}

// EventDecoder is a quicker [DecodeEvent] for a run of events. The zero value is ready.
type EventDecoder struct{ repos RepoNamer }

// Decode fills a zero event, which then shares the memory of data.
func (d *EventDecoder) Decode(data []byte, event *Event) error {
	return decode(data, event, d.repos.Name, json.DecodeNoCopyString())
}

func decode(data []byte, event *Event, repoName func(string) (string, error), options ...json.DecodeOptionFunc) error {
	if err := checkSize(data); err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if err := json.UnmarshalWithOption(data, event, options...); err != nil {
		return explain(data, err)
	}
	return event.normalize(repoName)
}

// explain says why data is no event. The standard library is five times slower
// than the decoder in use, but its errors name the field.
func explain(data []byte, err error) error {
	var versioned struct {
		Format int `json:"v"`
	}
	if stdjson.Unmarshal(data, &versioned) == nil && versioned.Format > EventFormat {
		// Another format may well give a field another type.
		return (&Event{Format: versioned.Format}).Normalize()
	}
	if clearer := stdjson.Unmarshal(data, new(Event)); clearer != nil {
		err = clearer
	}
	if syntax, is := errors.AsType[*stdjson.SyntaxError](err); is {
		return fmt.Errorf("not JSON: %w at byte %d", syntax, syntax.Offset)
	}
	if mistyped, is := errors.AsType[*stdjson.UnmarshalTypeError](err); is {
		if mistyped.Field == "" {
			return fmt.Errorf("an event is a JSON object, not a JSON %s", mistyped.Value)
		}
		return fmt.Errorf("%q must be %s, not the JSON %.40s", mistyped.Field, describe(mistyped.Type), mistyped.Value)
	}
	if badTime, is := errors.AsType[*time.ParseError](err); is {
		return fmt.Errorf("%.40q is not a time such as 2026-01-31T09:30:00Z", badTime.Value)
	}
	if strings.HasPrefix(err.Error(), "Time.UnmarshalJSON") { // it has no type
		return errors.New("a number, array or object is not a time such as 2026-01-31T09:30:00Z")
	}
	return fmt.Errorf("not an event: %.200s", err.Error())
}

func describe(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanUint():
		return fmt.Sprintf("a whole number from 0 to %d", uint64(1)<<t.Bits()-1)
	case zero.CanInt():
		return "a whole number"
	case t.Kind() == reflect.Slice:
		return "an array"
	case t.Kind() == reflect.Struct:
		return "an object"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a string"
}

package schemas

import (
	"fmt"

	json "github.com/goccy/go-json"
)

// EncodeEvent returns the JSON form that the events topic and .jsonl files share.
func EncodeEvent(event *Event) ([]byte, error) {
	return json.MarshalWithOption(event, json.DisableHTMLEscape())
}

// DecodeEvent reads and checks one event. The result shares no memory with data.
func DecodeEvent(data []byte) (Event, error) {
	if len(data) > MaxEventBytes {
		return Event{}, fmt.Errorf("event of %d bytes is over the limit of %d", len(data), MaxEventBytes)
	}
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return Event{}, fmt.Errorf("not an event: %w", err)
	}
	return event, event.Normalize()
}

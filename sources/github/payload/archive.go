package payload

import (
	"cmp"
	"errors"

	json "github.com/goccy/go-json"

	"github.com/mergehouse/mergehouse/schemas"
)

// archived is an event of GH Archive, or of the Events API that it records.
type archived[Payload any] struct {
	Type      string `json:"type"`
	CreatedAt Time   `json:"created_at"`
	Repo      struct {
		ID   uint64 `json:"id"`
		Name string `json:"name"`
	} `json:"repo"`
	// Repository stands for Repo in the Timeline format, until 2014.
	Repository struct {
		ID    uint64 `json:"id"`
		Owner string `json:"owner"`
		Name  string `json:"name"`
	} `json:"repository"`
	Payload Payload `json:"payload"`
}

type pullActivity struct {
	Action string `json:"action"`
	Number uint32 `json:"number"`
	Pull   Pull   `json:"pull_request"`
}

// Archived converts an event of GH Archive, from any of its eras.
func Archived(data []byte) (schemas.Event, error) {
	var in archived[pullActivity]
	if err := Decode(data, &in); err != nil {
		// Another type's payload may use the same keys for other things.
		var other archived[json.RawMessage]
		if Decode(data, &other) == nil && other.Type != "" && other.Type != "PullRequestEvent" {
			return schemas.Event{}, OtherEvent
		}
		return schemas.Event{}, err
	}
	if in.Type == "" {
		return schemas.Event{}, errors.New(`not an event of GH Archive: "type" is missing`)
	}
	if in.Type != "PullRequestEvent" {
		return schemas.Event{}, OtherEvent
	}

	pull := &in.Payload.Pull
	pull.Number = cmp.Or(pull.Number, in.Payload.Number)
	pull.UpdatedAt = cmp.Or(pull.UpdatedAt, in.CreatedAt)
	if in.Payload.Action == "merged" { // a trimmed payload says no more than this
		pull.Merged, pull.MergedAt = true, cmp.Or(pull.MergedAt, in.CreatedAt)
	}
	base := &pull.Base.Repo
	base.ID = cmp.Or(in.Repo.ID, in.Repository.ID, base.ID)
	event, err := pull.Event(schemas.SourceArchive, "")
	if errors.Is(err, ErrNoRepository) {
		named := Repository{FullName: cmp.Or(in.Repo.Name, in.Repository.Owner+"/"+in.Repository.Name)}
		event, err = pull.Event(schemas.SourceArchive, named.Name())
	}
	event.NamedAt = cmp.Or(in.CreatedAt.Time, event.NamedAt)
	return event, err
}

package payload

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

type delivery struct {
	Action     string     `json:"action"`
	Pull       *Pull      `json:"pull_request"`
	Repository Repository `json:"repository"`
	Changes    struct {
		Repository struct {
			Name struct {
				From string `json:"from"`
			} `json:"name"`
		} `json:"repository"`
		Owner struct {
			From struct {
				User         account `json:"user"`
				Organization account `json:"organization"`
			} `json:"from"`
		} `json:"owner"`
	} `json:"changes"`
}

// Webhook converts the body of a delivery: any action on a merged pull request,
// or the rename or transfer of a repository.
func Webhook(data []byte) ([]schemas.Event, error) {
	var in delivery
	if err := Decode(data, &in); err != nil {
		return nil, err
	}
	if in.Pull != nil {
		if in.Repository.Name() != "" {
			in.Pull.Base.Repo = in.Repository
		}
		event, err := in.Pull.Event(schemas.SourceWebhook, "")
		return []schemas.Event{event}, err
	}

	oldOwner := cmp.Or(in.Changes.Owner.From.Organization.Login, in.Changes.Owner.From.User.Login)
	oldName := in.Changes.Repository.Name.From
	if (in.Action != "renamed" && in.Action != "transferred") || oldOwner+oldName == "" {
		return nil, OtherEvent
	}
	now, before := in.Repository, in.Repository
	owner, name, _ := strings.Cut(now.FullName, "/")
	before.FullName = cmp.Or(oldOwner, owner) + "/" + cmp.Or(oldName, name)
	if now.ID == 0 || now.UpdatedAt.IsZero() || now.Name() == "" || before.Name() == "" {
		return nil, errors.New(`a renamed repository needs its "id", "full_name" and "updated_at"`)
	}
	// GitHub's times are whole seconds, and payloads of this same second may
	// still carry the old name. The new one is certain at the second's end.
	at := now.UpdatedAt.Time
	return []schemas.Event{
		before.Named(schemas.SourceWebhook, at.Add(-time.Microsecond)),
		now.Named(schemas.SourceWebhook, at.Add(time.Second-2*time.Microsecond)),
	}, nil
}

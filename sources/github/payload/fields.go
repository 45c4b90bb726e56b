package payload

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/mergehouse/mergehouse/schemas"
)

// Time is a time in UTC, read from any spelling that GitHub has used.
type Time struct{ time.Time }

// rareLayouts are GH Archive's in parts of 2012, and those of tools that rewrite times.
var rareLayouts = []string{"2006/01/02 15:04:05 -0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700"}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Time) UnmarshalJSON(data []byte) error {
	err := t.Time.UnmarshalJSON(data)
	if err != nil {
		t.Time, err = parseRareTime(string(data))
	}
	if t.Time = t.UTC(); t.Year() < 1970 || t.Year() > 2105 {
		t.Time = time.Time{} // a commit can claim any date
	}
	return err
}

func parseRareTime(value string) (time.Time, error) {
	text, quoted := strings.CutPrefix(value, `"`)
	if !quoted { // push webhooks count seconds
		seconds, err := strconv.ParseUint(text, 10, 32)
		return time.Unix(int64(seconds), 0), err
	}
	text = strings.ReplaceAll(strings.TrimSuffix(text, `"`), `\/`, "/")
	for _, layout := range rareLayouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time such as 2020-01-02T03:04:05Z", text)
}

// description tells a missing body, which is unknown, from null, which is empty.
type description struct{ text *string }

func (d *description) UnmarshalJSON(data []byte) error {
	d.text = new(string)
	return json.Unmarshal(data, d.text)
}

// account is a user or an app.
type account struct {
	Login    string `json:"login"`
	TypeName string `json:"__typename"`
}

// login spells the account as the REST API does. A deleted account is unknown,
// so that it does not replace the name that an earlier sighting had.
func (a account) login() string {
	name, isApp := strings.CutPrefix(a.Login, "app/") // as gh prints an app
	switch {
	case name == "" || name == "ghost":
		return ""
	case isApp || a.TypeName == "Bot":
		return strings.TrimSuffix(name, "[bot]") + "[bot]"
	default:
		return name
	}
}

type label struct {
	Name string `json:"name"`
}

func (l label) name() string { return l.Name }

// convert maps a list and drops what comes out zero. Nil, which is unknown, stays nil.
func convert[From any, To comparable](list []From, one func(From) To) []To {
	if list == nil {
		return nil
	}
	var zero To
	converted := make([]To, 0, len(list))
	for _, item := range list {
		if to := one(item); to != zero {
			converted = append(converted, to)
		}
	}
	return converted
}

func diff(additions, deletions *uint32, changedFiles uint32) *schemas.Diff {
	if additions == nil || deletions == nil {
		return nil
	}
	return &schemas.Diff{Additions: *additions, Deletions: *deletions, ChangedFiles: changedFiles}
}

// Package payload turns GitHub's JSON into events. The API, webhooks, GH Archive
// and saved files all go through it, so they agree on every field.
package payload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	json "github.com/goccy/go-json"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// Skip is the error for sound input that holds no merge. Its text is the reason to count.
type Skip string

func (s Skip) Error() string { return string(s) }

// The rules that leave input out.
const (
	NotMerged  Skip = "pull request not merged"
	OtherEvent Skip = "other kind of GitHub event"
)

// ErrNoRepository is a pull request that does not say where it belongs.
var ErrNoRepository = errors.New("the pull request names no repository")

// Decode reads one JSON value. Bytes that are not UTF-8 become U+FFFD.
func Decode(data []byte, into any) error {
	if bytes.IndexByte(data, 0) >= 0 { // the decoder would stop there and report success
		return errors.New("not GitHub's JSON: it holds a NUL byte")
	}
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	err := json.Unmarshal(data, into)
	if wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped && wrong.Field != "" {
		return fmt.Errorf("not GitHub's JSON: %q cannot be the %.40s at byte %d", wrong.Field, wrong.Value, wrong.Offset)
	} else if err != nil {
		return fmt.Errorf("not GitHub's JSON: %.200s", err.Error())
	}
	return nil
}

// Input is where a payload came from, for its dead letter.
type Input struct {
	Source, Origin string
	Data           []byte
	// Size is the whole length, where Data is only the start.
	Size int64
}

// Emit accounts for the input, given what its conversion returned: the events
// are emitted, a [Skip] is counted, and any other error makes a dead letter.
func (in Input) Emit(ctx context.Context, feed *pipeline.Feed, refusal error, events ...schemas.Event) error {
	if skip, skipped := errors.AsType[Skip](refusal); skipped {
		feed.Skip(string(skip), 1)
		return nil
	}
	if refusal != nil {
		letter := schemas.Refuse(in.Source, "", in.Origin, in.Data, refusal)
		letter.DeadLetter.Size = max(letter.DeadLetter.Size, in.Size)
		return feed.Emit(ctx, letter)
	}
	for _, event := range events {
		if err := feed.Emit(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

// Repository is a repository as the REST API and webhooks describe it.
type Repository struct {
	ID        uint64 `json:"id"`
	FullName  string `json:"full_name"`
	HTMLURL   string `json:"html_url"`
	CreatedAt Time   `json:"created_at"`
	UpdatedAt Time   `json:"updated_at"`
}

// Name returns the name for the tables, or "" if the payload has none. The
// server's own web address tells Enterprise Server from github.com.
func (r Repository) Name() string {
	_, address, _ := strings.Cut(r.HTMLURL, "://")
	host, path, _ := strings.Cut(address, "/")
	owner, rest, _ := strings.Cut(cmp.Or(r.FullName, path), "/")
	name, _, _ := strings.Cut(rest, "/")
	if owner == "" || name == "" {
		return ""
	}
	full, _ := schemas.RepoName("https://" + cmp.Or(host, "github.com") + "/" + owner + "/" + name)
	return full
}

// Named returns the event that says the repository had its name at that time.
func (r Repository) Named(source string, at time.Time) schemas.Event {
	return schemas.Event{Format: schemas.EventFormat, Kind: schemas.KindName, Source: source, Repo: r.Name(), RepoID: r.ID, NamedAt: at, AsOf: at}
}

// pullEvent completes and checks the event of a merged pull request.
func pullEvent(source, repo string, pull *schemas.Pull, asOf time.Time) (schemas.Event, error) {
	event := schemas.Event{Format: schemas.EventFormat, Kind: schemas.KindPull, Source: source, Repo: repo, AsOf: asOf, Pull: pull}
	if repo == "" {
		return event, ErrNoRepository
	}
	if err := event.Normalize(); err != nil {
		return event, err
	}
	// Only an event far larger than GitHub allows is worth encoding to measure.
	if event.Size()+len(strings.Join(pull.Labels, "")) > schemas.MaxEventBytes/8 {
		if encoded, err := schemas.EncodeEvent(&event); err != nil || len(encoded) > schemas.MaxEventBytes {
			return event, fmt.Errorf("pull request %d is over the limit of %d MiB", pull.Number, schemas.MaxEventBytes>>20)
		}
	}
	return event, nil
}

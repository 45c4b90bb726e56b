package saved

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// form is one of the shapes that GitHub's data is saved in.
type form int

const (
	unknown   form = iota
	archived       // an event of GH Archive
	delivered      // the body of a webhook
	rest           // a pull request of the REST API
	exported       // a pull request of `gh pr list --json`
)

// formOf tells an object's form by its keys. The object may be cut short.
func formOf(object []byte) form {
	keys, kind := keysOf(object)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return keys[name] })
	}
	switch {
	case has("v") && has("kind"): // mergehouse's own events
		return unknown
	case has("payload") && (strings.HasSuffix(kind, "Event") || has("actor", "actor_attributes")):
		return archived
	case has("action") && has("pull_request", "repository", "changes", "merge_group"), has("sender") && has("repository"), has("zen"):
		return delivered
	case has("number") && has("merged_at", "merged", "diff_url", "base"):
		return rest
	case has("mergedAt", "mergedBy", "mergeCommit", "baseRefName", "headRefName", "changedFiles"),
		has("number") && has("title", "state", "url") && !has("html_url"):
		return exported
	default:
		return unknown
	}
}

// keysOf returns an object's keys as far as it can be read, and the value of "type".
func keysOf(object []byte) (keys map[string]bool, kind string) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, ""
	}
	keys = map[string]bool{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			return keys, kind
		}
		key := token.String()
		keys[key] = true
		value, err := decoder.ReadValue()
		if err != nil {
			return keys, kind
		}
		if key == "type" {
			kind = strings.Trim(string(value), `"`)
		}
	}
}

package saved

import (
	"bytes"
	"encoding/json"
	"slices"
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

// formOf tells an object's form by its keys, reading no further than it must.
// The object may be cut short.
func formOf(object []byte) form {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return unknown
	}
	keys := map[string]bool{}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return keys[name] })
	}
	for more := true; more; more = decoder.Decode(new(json.RawMessage)) == nil {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		if !isKey {
			break
		}
		keys[key] = true
		switch {
		case has("payload") && has("actor", "actor_attributes", "repo", "repository", "public"):
			return archived
		case has("action") && has("pull_request", "repository", "changes"), has("sender") && has("repository"), has("zen"):
			return delivered
		case has("number") && has("merged_at", "merged", "diff_url", "base"):
			return rest
		case has("mergedAt", "mergedBy", "mergeCommit", "baseRefName", "headRefName", "changedFiles"):
			return exported
		}
	}
	if has("number") && has("title", "state", "url") && !has("html_url") {
		return exported
	}
	return unknown
}

package git

import (
	"context"
	"regexp"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// mailmap maps a commit's identity, in lower case, to the proper one, as
// gitmailmap(5) describes. A key with no name matches by address alone. Git's own
// mapping would read the work tree and the user's configuration too.
type mailmap map[schemas.Person]schemas.Person

var mailmapLine = regexp.MustCompile(`(?m)^([^#<\n][^<\n]*|)<([^>\n]*)>(?:([^<\n]*)<([^>\n]*)>)?`)

func parseMailmap(text string) mailmap {
	entries := mailmap{}
	for _, match := range mailmapLine.FindAllStringSubmatch(strings.TrimPrefix(text, "\uFEFF"), -1) {
		proper := schemas.Person{Name: strings.TrimSpace(match[1]), Email: match[2]}
		key := schemas.Person{Name: strings.ToLower(strings.TrimSpace(match[3])), Email: strings.ToLower(match[4])}
		if strings.Count(match[0], "<") == 1 {
			key.Email, proper.Email = strings.ToLower(proper.Email), ""
		}
		entries[key] = overlay(entries[key], proper)
	}
	return entries
}

func (m mailmap) resolve(person schemas.Person) schemas.Person {
	if len(m) == 0 {
		return person
	}
	email := strings.ToLower(person.Email)
	proper, found := m[schemas.Person{Name: strings.ToLower(person.Name), Email: email}]
	if !found {
		proper = m[schemas.Person{Email: email}]
	}
	return overlay(person, proper)
}

func overlay(base, top schemas.Person) schemas.Person {
	if top.Name != "" {
		base.Name = top.Name
	}
	if top.Email != "" {
		base.Email = top.Email
	}
	return base
}

// mailmapID returns the id of a commit's .mailmap, or "" if it has none or its tree is missing.
func (r *repository) mailmapID(ctx context.Context, commit string) string {
	id, _ := r.output(ctx, nil, "rev-parse", "--verify", "--quiet", commit+":.mailmap")
	return id
}

// mailmapText returns a commit's .mailmap, or "" if the clone lacks it.
func (r *repository) mailmapText(ctx context.Context, commit string) string {
	text, _ := r.output(ctx, nil, "cat-file", "blob", commit+":.mailmap")
	return validText(text)
}

package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Filter keeps the merges of some owners and repositories. The zero value keeps all.
type Filter struct{ names []string }

// NewFilter takes names of the forms OWNER and OWNER/NAME, or their URLs.
func NewFilter(typed []string) (Filter, error) {
	var names []string
	for _, text := range typed {
		name, err := schemas.RepoName(strings.TrimSuffix(text, "/*"))
		owner, _, _ := strings.Cut(name, "/")
		if err != nil || strings.Count(name, "/") > 1 || strings.Contains(owner, ".") || strings.ContainsAny(name, "*? ") {
			return Filter{}, fmt.Errorf("%.80q is not an OWNER or OWNER/NAME on github.com", text)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return Filter{slices.Compact(names)}, nil
}

func (f Filter) keeps(repo string) bool {
	owner, _, _ := strings.Cut(repo, "/")
	_, hasRepo := slices.BinarySearch(f.names, repo)
	_, hasOwner := slices.BinarySearch(f.names, owner)
	return len(f.names) == 0 || hasRepo || hasOwner
}

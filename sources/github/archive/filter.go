package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Filter keeps the merges of some owners and repositories. The zero value keeps all.
type Filter struct{ names []string }

// Add keeps one more OWNER or OWNER/NAME, which may be given as its URL.
func (f *Filter) Add(typed string) error {
	name, err := schemas.RepoName(strings.TrimSuffix(typed, "/*"))
	owner, _, _ := strings.Cut(name, "/")
	if err != nil || strings.Count(name, "/") > 1 || strings.Contains(owner, ".") || strings.ContainsAny(name, "*?, ") {
		return fmt.Errorf("%.80q is not an OWNER or OWNER/NAME on github.com", typed)
	}
	if at, found := slices.BinarySearch(f.names, name); !found {
		f.names = slices.Insert(f.names, at, name)
	}
	return nil
}

// String lists the names in one order, however they were given.
func (f Filter) String() string { return strings.Join(f.names, ",") }

func (f Filter) keeps(repo string) bool {
	owner, _, _ := strings.Cut(repo, "/")
	_, hasRepo := slices.BinarySearch(f.names, repo)
	_, hasOwner := slices.BinarySearch(f.names, owner)
	return len(f.names) == 0 || hasRepo || hasOwner
}

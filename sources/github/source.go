package github

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline"
)

// validPath is OWNER or OWNER/NAME. It keeps a name from steering a request's path.
var validPath = regexp.MustCompile(`^[\w-]+(/[\w.-]*[\w-][\w.-]*)?$`)

// Source returns the source for what follows "github:": OWNER or OWNER/NAME.
func (c *Client) Source(typed string) (pipeline.Source, error) {
	path := strings.TrimSuffix(strings.Trim(strings.ToLower(typed), "/ "), ".git")
	if !validPath.MatchString(path) {
		return nil, fmt.Errorf("%.80q is not OWNER or OWNER/NAME", typed)
	}
	if strings.Contains(path, "/") {
		return repository{c, path}, nil
	}
	return owner{c, path}, nil
}

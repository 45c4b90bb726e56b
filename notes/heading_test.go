package notes

import (
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

func TestHeading(t *testing.T) {
	noted := func(note string, kinds ...string) Change {
		return Change{Note: note, NoteState: string(schemas.NoteText), Kinds: kinds}
	}
	for _, test := range []struct {
		change Change
		want   heading
	}{
		{noted("Add a check", "bug"), fixes},
		{noted("Text", "cleanup", "api-change"), apiChanges},
		{noted("Adds a check", "unheard-of"), features},
		{noted("[net] tcp: Fixed a leak"), fixes},
		{noted("The --old flag is now deprecated."), deprecations},
		{noted("Volumes can now grow."), features},
		{noted("Fixtures moved"), other},
		{Change{Title: "[release-1.2] 🐛 Stop a leak"}, fixes},
		{Change{Title: "[release-1.2] :sparkles: Grow volumes"}, features},
		{Change{Title: "[release-1.2]: Fix a leak"}, fixes},
		{Change{Title: "⚠️ Drop the old API"}, actionRequired},
		{Change{Title: "featherweight builds"}, other},
		{Change{Title: "docs: fix a typo"}, documentation},
	} {
		s := step{work: &test.change, adds: true, by: &test.change}
		if got := s.heading(false); got != test.want {
			t.Errorf("%q%q is under %q, want %q", test.change.Note, test.change.Title, headings[got].title, headings[test.want].title)
		}
	}
}

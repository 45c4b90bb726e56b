package git

import (
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

// Anyone who can commit chooses the text of .mailmap and the names of files.
func FuzzRepositoryText(f *testing.F) {
	for _, seed := range []string{"Name <new@example.com> old <old@example.com>", "<>\n#<\n> <", "1\t2\tpath\x00/\n", "tab\tand\nline"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stranger := schemas.Person{Name: "Stranger", Email: "<no line can name this>"}
		if got := parseMailmap(text).resolve(stranger); got != stranger {
			t.Errorf("an unlisted person became %v", got)
		}
		parseDiffs(text)
		if path := strings.ReplaceAll(text, "\x00", ""); path != "" {
			diffs := parseDiffs("3\t1\t" + path + "\x00-\t-\t\x00" + path + "\x00" + path + "\x00/\n")
			if len(diffs) != 1 || diffs[0].Additions != 3 || len(diffs[0].Files) != 2 || diffs[0].Files[0].Path != path || diffs[0].Files[1].Path != path {
				t.Errorf("path %q gives %+v", path, diffs)
			}
		}
	})
}

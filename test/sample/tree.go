package sample

import (
	"fmt"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// lines is a file's content: the lines numbered from first up to end. An edit
// drops lines at the top and adds new ones below, so git's counts are known.
type lines struct{ first, end uint32 }

// tree is the files of one branch.
type tree map[string]lines

type edit struct {
	schemas.File
	after lines
}

func (h *history) edit(files tree, c *change) {
	for range 1 + min(int(h.around(1.5)), 40) {
		path := fmt.Sprintf("%s/%s/%s%s.go", favored(h.dice, []string{"pkg", "cmd", "test", "plugin"}), c.sig, favored(h.dice, nouns), favored(h.dice, []string{"", "_test"}))
		if slices.ContainsFunc(c.edits, func(e edit) bool { return e.Path == path }) {
			continue
		}
		before := files[path]
		size := before.end - before.first
		added := 1 + uint32(min(h.around(10), 2000))
		deleted := min(size, uint32(h.around(3))+size/16)
		files[path] = lines{before.first + deleted, before.end + added}
		c.edits = append(c.edits, edit{schemas.File{Path: path, Additions: added, Deletions: deleted}, files[path]})
	}
}

func (e edit) content() []byte {
	var content []byte
	for line := e.after.first; line < e.after.end; line++ {
		content = fmt.Appendf(content, "// %s %d\n", e.Path, line)
	}
	return content
}

func (c *change) diff() *schemas.Diff {
	diff := &schemas.Diff{ChangedFiles: uint32(len(c.edits))}
	for _, edit := range c.edits {
		diff.Additions += edit.Additions
		diff.Deletions += edit.Deletions
		diff.Files = append(diff.Files, edit.File)
	}
	return diff
}

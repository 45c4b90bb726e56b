package rawfetch

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// Client.Fetch cannot be called without naming the library's FetchRequest.
func TestNothingElseDependsOnTheFetchReply(t *testing.T) {
	const self = "pipeline/kafka/rawfetch"
	module, importers := os.DirFS("../../.."), 0
	err := fs.WalkDir(module, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == self || name == ".git" || path.Base(name) == "testdata" {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".go" {
			return err
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		usesLibrary := false
		for _, spec := range file.Imports {
			switch imported := strings.Trim(spec.Path.Value, `"`); {
			case imported == "github.com/segmentio/kafka-go":
				usesLibrary = true
			case imported == "github.com/segmentio/kafka-go/protocol/fetch":
				t.Errorf("%s imports the fetch protocol, whose reply rawfetch has replaced", name)
			case strings.HasSuffix(imported, self):
				if importers++; path.Dir(name) != path.Dir(self) {
					t.Errorf("%s imports rawfetch, which is for pipeline/kafka alone", name)
				}
			}
		}
		for node := range ast.Preorder(file) {
			if word, isName := node.(*ast.Ident); isName && usesLibrary && word.Name == "FetchRequest" {
				t.Errorf("%s uses Client.Fetch, which panics on the reply of rawfetch", name)
			}
		}
		return nil
	})
	if err != nil || importers == 0 {
		t.Fatalf("found %d files that import rawfetch: %v", importers, err)
	}
}

package fakegithub

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

const schemaVersion = "16.0.0"

// publishedSchema fetches GitHub's schema with npm, once, into the user's cache.
var publishedSchema = sync.OnceValues(func() (*ast.Schema, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(cache, "mergehouse", "github-schema-"+schemaVersion)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	turn := flock.New(filepath.Join(folder, "lock"))
	defer turn.Close()
	if err := turn.Lock(); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "schema.graphql")
	if _, err := os.Stat(path); err != nil {
		for _, step := range [][]string{
			{"npm", "pack", "--ignore-scripts", "@octokit/graphql-schema@" + schemaVersion},
			{"tar", "-xzf", "octokit-graphql-schema-" + schemaVersion + ".tgz", "package/schema.graphql"},
		} {
			command := exec.Command(step[0], step[1:]...)
			command.Dir = folder
			if output, err := command.CombinedOutput(); err != nil {
				return nil, fmt.Errorf("%s: %w\n%s", step[0], err, output)
			}
		}
		if err := os.Rename(filepath.Join(folder, "package", "schema.graphql"), path); err != nil {
			return nil, err
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: path, Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields that their interfaces keep, which the parser refuses.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
})

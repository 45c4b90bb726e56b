package schemas_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

var update = flag.Bool("update", false, "write the generated part of docs/tables.md")

func TestTablesPage(t *testing.T) {
	const path, marker = "../docs/tables.md", "<!-- `make docs` writes the rest from schemas/. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)
	var want strings.Builder
	want.WriteString(intro + marker)
	for _, view := range schemas.Views {
		fmt.Fprintf(&want, "\n## %s\n\n%s\n\n| Column | Type | Meaning |\n|---|---|---|\n", view.Name, view.Comment)
		for _, column := range view.Columns {
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", column.Name, strings.ReplaceAll(column.Type, "('UTC')", ""), column.Comment)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want.String() {
		t.Error("docs/tables.md is stale: run `make docs`")
	}
}

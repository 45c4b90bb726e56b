package protobuf_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

var update = flag.Bool("update", false, "write docs/records.proto")

const (
	schemaPath = "../../docs/records.proto"
	preamble   = `// Each message of the topic mergehouse.records is one RecordBatch; see records.md.
// Times are microseconds since 1970 in UTC. ` + "`make docs`" + ` writes this file from schemas/.
syntax = "proto3";

package mergehouse;
`
)

// comments returns those of the types in package schemas, by "Type" and "Type.Field".
func comments(t *testing.T) map[string]string {
	found := map[string]string{}
	for _, path := range []string{"../event.go", "../record.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var owner, doc string
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GenDecl:
				doc = node.Doc.Text()
			case *ast.TypeSpec:
				owner, found[node.Name.Name] = node.Name.Name, doc
			case *ast.Field:
				if node.Tag != nil {
					found[owner+"."+node.Names[0].Name] = node.Doc.Text() + node.Comment.Text()
				}
			}
		}
	}
	return found
}

func schema(t *testing.T) string {
	var out, wrappers strings.Builder
	docs := comments(t)
	comment := func(indent, name string) {
		for line := range strings.Lines(docs[name]) {
			out.WriteString(indent + "// " + line)
		}
	}
	messages := []reflect.Type{reflect.TypeFor[schemas.RecordBatch]()}
	var typeName func(reflect.Type) string
	typeName = func(t reflect.Type) string {
		switch {
		case t == reflect.TypeFor[time.Time]():
			return "optional int64"
		case t == reflect.TypeFor[*string]():
			return "optional string"
		case t == reflect.TypeFor[[]byte]():
			return "bytes"
		case t.Kind() == reflect.Pointer:
			return typeName(t.Elem())
		case t.Kind() == reflect.Slice:
			return "repeated " + typeName(t.Elem())
		case t.Kind() != reflect.Struct:
			return strings.NewReplacer("uint16", "uint32", "uint", "uint", "int64", "int64", "int", "int64").Replace(t.Kind().String())
		case !slices.Contains(messages, t):
			messages = append(messages, t)
		}
		return t.Name()
	}
	out.WriteString(preamble)
	for i := 0; i < len(messages); i++ {
		out.WriteString("\n")
		comment("", messages[i].Name())
		fmt.Fprintf(&out, "message %s {\n", messages[i].Name())
		for field := range messages[i].Fields() {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			number, _, _ := strings.Cut(field.Tag.Get("proto"), ",")
			kind := typeName(field.Type)
			if field.Type.Kind() == reflect.Slice && option == "omitzero" {
				fmt.Fprintf(&wrappers, "message %sList { %s items = 1; }\n", field.Name, kind)
				kind = field.Name + "List"
			}
			comment("  ", messages[i].Name()+"."+field.Name)
			fmt.Fprintf(&out, "  %s %s = %s;\n", kind, name, number)
		}
		out.WriteString("}\n")
	}
	return out.String() + "\n// A list that is absent was not reported. One that is present may be empty.\n" + wrappers.String()
}

func TestSchemaFile(t *testing.T) {
	if *update {
		if err := os.WriteFile(schemaPath, []byte(schema(t)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, _ := os.ReadFile(schemaPath); string(text) != schema(t) {
		t.Error("docs/records.proto is stale: run `make docs`")
	}
}

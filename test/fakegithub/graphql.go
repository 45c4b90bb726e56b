package fakegithub

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

const maxNodes = 500_000

// A GraphQL object is an [object] of fields. A field's value is a scalar, an
// object, a list, a resolver for its arguments, a failure or a timeout.
type (
	resolver = func(arguments object) any
	failure  struct{ kind, message string }
	timeout  struct{}
)

// execution is one query being answered.
type execution struct {
	schema    *ast.Schema
	variables object
	errors    []object
	timedOut  bool
	// requests, nodes and pulls are what the query asks for at most.
	requests, nodes, pulls int
}

func (s *Server) serveGraphQL(w http.ResponseWriter, request Request) {
	fail := func(kind string, message any) {
		answer(w, http.StatusOK, object{"errors": []object{{"type": kind, "message": fmt.Sprint(message)}}})
	}
	document := s.queries[request.Query]
	if document == nil {
		parsed, problems := gqlparser.LoadQueryWithRules(s.schema, request.Query, nil)
		if problems != nil {
			fail("", problems)
			return
		}
		document, s.queries[request.Query] = parsed, parsed
	}
	operation := document.Operations.ForName(request.Operation)
	if operation == nil {
		fail("", "No operation named "+request.Operation)
		return
	}
	variables, err := validator.VariableValues(s.schema, operation, request.Variables)
	if err != nil {
		fail("", err)
		return
	}
	run := &execution{schema: s.schema, variables: variables}
	run.measure(operation.SelectionSet, 1)
	switch {
	case run.errors != nil:
		answer(w, http.StatusOK, object{"errors": run.errors})
	case run.nodes > maxNodes:
		fail("MAX_NODE_LIMIT_EXCEEDED", "The query asks for over 500,000 nodes.")
	case !s.charge(w, GraphQL, max((run.requests+50)/100, 1)):
		fail("RATE_LIMITED", "API rate limit exceeded")
	case s.slowAbove > 0 && run.pulls > s.slowAbove:
		BadGateway(w, request.Request)
	default:
		body := object{"data": run.object(s.root(), operation.SelectionSet, nil)}
		if run.timedOut {
			BadGateway(w, request.Request)
			return
		}
		if run.errors != nil {
			body["errors"] = run.errors
		}
		answer(w, http.StatusOK, body)
	}
}

// measure follows the published formula: a connection takes one request for
// each parent, on the assumption that every page is full.
func (e *execution) measure(selections ast.SelectionSet, parents int) {
	for _, field := range e.fields(selections, "") {
		children := parents
		if field.Definition.Arguments.ForName("first") != nil {
			first := integer(field.ArgumentMap(e.variables)["first"])
			if first < 1 || first > 100 {
				e.errors = append(e.errors, object{"type": "EXCESSIVE_PAGINATION", "message": field.Name + " needs a `first` from 1 to 100"})
			}
			children *= first
			e.requests, e.nodes = e.requests+parents, e.nodes+children
			if field.Name == "pullRequests" {
				e.pulls += children
			}
		}
		e.measure(field.SelectionSet, children)
	}
}

// fields flattens the fragments that apply to the type, or all of them for "".
func (e *execution) fields(selections ast.SelectionSet, typeName string) []*ast.Field {
	var fields []*ast.Field
	spread := func(condition string, inner ast.SelectionSet) {
		if typeName == "" || slices.ContainsFunc(e.schema.PossibleTypes[condition], func(d *ast.Definition) bool { return d.Name == typeName }) {
			fields = append(fields, e.fields(inner, typeName)...)
		}
	}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			fields = append(fields, selection)
		case *ast.InlineFragment:
			spread(selection.TypeCondition, selection.SelectionSet)
		case *ast.FragmentSpread:
			spread(selection.Definition.TypeCondition, selection.Definition.SelectionSet)
		}
	}
	return fields
}

// object returns the selected fields, or nil if one that may not be null is.
func (e *execution) object(source object, selections ast.SelectionSet, path []any) any {
	typeName, _ := source["__typename"].(string)
	selected := object{}
	for _, field := range e.fields(selections, typeName) {
		value, known := source[field.Name]
		if !known {
			value = failure{"", "the fake has no field " + field.Name}
		}
		if resolve, lazy := value.(resolver); lazy {
			value = resolve(field.ArgumentMap(e.variables))
		}
		if value = e.value(value, field, append(path, field.Alias)); value == nil && field.Definition.Type.NonNull {
			return nil
		}
		selected[field.Alias] = value
	}
	return selected
}

func (e *execution) value(value any, field *ast.Field, path []any) any {
	switch value := value.(type) {
	case failure:
		e.errors = append(e.errors, object{"type": value.kind, "message": value.message, "path": slices.Clone(path)})
		return nil
	case timeout:
		e.timedOut = true
		return nil
	case object:
		return e.object(value, field.SelectionSet, path)
	case []object:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = e.object(item, field.SelectionSet, append(path, i))
		}
		return list
	default:
		return value
	}
}

func integer(value any) int {
	switch value := value.(type) {
	case int64:
		return int(value)
	case float64:
		return int(value)
	case json.Number:
		number, _ := value.Int64()
		return int(number)
	default:
		return 0
	}
}

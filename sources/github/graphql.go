package github

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

// queries is sent whole; operationName picks the one to run.
//
//go:embed queries.graphql
var queries string

type variables map[string]any

// cursor is a variable for a place in a list, whose start is null.
func cursor(after string) any {
	if after == "" {
		return nil
	}
	return after
}

// problem is one of the errors that GraphQL sends with status 200.
type problem struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Path    []any  `json:"path"`
}

// result is an answer that may have holes, each named by a problem.
type result[Data any] struct {
	Data   *Data     `json:"data"`
	Errors []problem `json:"errors"`
	reply  reply
}

// ask makes one attempt at an operation. Its caller holds the turn.
func ask[Data any](ctx context.Context, c *Client, operation string, vars variables) (result[Data], error) {
	answer, err := c.send(ctx, http.MethodPost, c.graphQL.String(), "", variables{"query": queries, "operationName": operation, "variables": vars})
	out := result[Data]{reply: answer}
	if err != nil {
		return out, err
	}
	if err := payload.Decode(answer.body, &out); err != nil {
		return out, pipeline.Transient(fmt.Errorf("%w: %w", errTooSlow, err)) // a timeout can cut the body
	}
	for _, problem := range out.Errors {
		if err := c.fatal(answer, problem); err != nil {
			return out, err
		}
	}
	if out.Data == nil {
		return out, pipeline.Transient(errors.New("GitHub answered with no data"))
	}
	return out, nil
}

// fatal returns nil for a problem that only leaves a hole in one item.
func (c *Client) fatal(answer reply, p problem) error {
	switch {
	case p.Type == "RATE_LIMITED" || p.Type == "RATE_LIMIT" || mentionsLimit(p.Message):
		return limitOf(answer)
	case p.Type == "RESOURCE_LIMITS_EXCEEDED":
		return pipeline.Transient(fmt.Errorf("%w: %.300s", errTooSlow, p.Message))
	case len(p.Path) > 2 && (p.Path[0] == "repository" || p.Path[0] == "repositoryOwner"):
		return nil
	case p.Type == "NOT_FOUND":
		return c.notFound()
	case p.Type == "SERVICE_UNAVAILABLE" || p.Type == "INTERNAL" || strings.Contains(p.Message, "went wrong") || strings.Contains(strings.ToLower(p.Message), "timeout"):
		return pipeline.Transient(fmt.Errorf("%w: %.300s", errTooSlow, p.Message))
	default:
		return fmt.Errorf("GitHub refused the query: %.300s", p.Message)
	}
}

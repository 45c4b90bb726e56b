package fakegithub

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
)

// The sources' tests prove something only if the fake is as strict as GitHub.
func TestQueriesAreCheckedAndCharged(t *testing.T) {
	server := Start(t)
	server.AddRepo("example/widgets", 1)
	for _, test := range []struct {
		selection, want string
		points          int
	}{
		{`pullRequests(first: 100) { nodes { number } }`, `{"data":{"repository":{"pullRequests":{"nodes":[{"number":1}]}}}}`, 1},
		{`pullRequests(first: 100) { nodes { labels(first: 9) { totalCount } reviews(first: 9) { totalCount } commits(first: 1) { totalCount } } }`, `"totalCount":2`, 3},
		{`pullRequests(first: 101) { nodes { number } }`, "EXCESSIVE_PAGINATION", 0},
		{`pullRequests(first: 1) { nodes { mergeCommitSha } }`, "Cannot query field", 0},
	} {
		body := encode(object{"query": `{ repository(owner: "example", name: "widgets") { ` + test.selection + ` } }`})
		request, _ := http.NewRequest(http.MethodPost, server.URL+"/api/graphql", bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+Token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if points := server.TakeUsage().Points; !strings.Contains(string(got), test.want) || points != test.points {
			t.Errorf("%s: got %s for %d points", test.selection, got, points)
		}
	}
}

package boards_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/test/rig"
)

func TestCookbook(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	load(t, open(t, server.DSN), append(appHistory(), otherHistories()...))
	page, err := os.ReadFile("../docs/cookbook.md")
	must(t, err)
	recipes := regexp.MustCompile("(?s)\n### ([^\n]+)\n.*?```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if blocks := strings.Count(string(page), "```sql"); len(recipes) != blocks || blocks != len(cookbookAnswers) {
		t.Fatalf("%d headings, %d queries and %d answers", len(recipes), blocks, len(cookbookAnswers))
	}
	for _, recipe := range recipes {
		question, query := recipe[1], recipe[2]
		t.Run(question, func(t *testing.T) {
			t.Parallel()
			args := []string{"query", "--clickhouse", server.Reader.DSN, query}
			for name, value := range cookbookParameters {
				if strings.Contains(query, "{"+name+":") {
					args = append(args, "--param", name+"="+value)
				}
			}
			rows := strings.Split(strings.ReplaceAll(strings.TrimSuffix(rig.MustRun(t, args...), "\n"), "\t", "|"), "\n")
			if diff := cmp.Diff(cookbookAnswers[question], rows); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

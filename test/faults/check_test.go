//go:build unix

package faults

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/test/rig"
)

// views are compared in every column but those that tell when a load ran.
var views = []string{"merges", "merge_refs", "merge_commands", "merge_files", "landings", "batches", "releases", "dead_letters", "reverts", "backports", "lineage"}

const rowText = `toString(tuple(* EXCEPT (refused_at, updated_at)))`

func ask(server *rig.ClickHouseServer, sql string) (string, error) {
	reply, err := http.Post(server.HTTP, "text/plain", strings.NewReader(sql))
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%.200s: %s", sql, body)
	}
	return strings.TrimSuffix(string(body), "\n"), err
}

func query(t *testing.T, server *rig.ClickHouseServer, sql string) string {
	t.Helper()
	answer, err := ask(server, sql)
	must(t, err)
	return answer
}

// contents holds a hash of every whole row of each view, sorted, repeats included.
type contents struct {
	server *rig.ClickHouseServer
	hashes [][]string
}

func read(t *testing.T, server *rig.ClickHouseServer) contents {
	t.Helper()
	found := contents{server, make([][]string, len(views))}
	var queries errgroup.Group
	queries.SetLimit(3)
	for i, view := range views {
		queries.Go(func() error {
			hashes, err := ask(server, fmt.Sprintf("SELECT sipHash64(%s) FROM mergehouse.%s", rowText, view))
			found.hashes[i] = slices.Sorted(strings.FieldsSeq(hashes))
			return err
		})
	}
	must(t, queries.Wait())
	return found
}

// without returns what is in a more often than in b. Both are sorted.
func without(a, b []string) (rest []string) {
	for _, hash := range a {
		for len(b) > 0 && b[0] < hash {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == hash {
			b = b[1:]
		} else {
			rest = append(rest, hash)
		}
	}
	return rest
}

// differences is the one checker. A lost row is missing, a doubled row is extra,
// and a stale row is both.
func differences(t *testing.T, clean, got contents) (report []string) {
	t.Helper()
	for i, view := range views {
		want, have := clean.hashes[i], got.hashes[i]
		describe := func(kind string, server *rig.ClickHouseServer, hashes []string) {
			if len(hashes) > 0 {
				example := query(t, server, fmt.Sprintf("SELECT %s AS row FROM mergehouse.%s WHERE sipHash64(row) = %s LIMIT 1", rowText, view, hashes[0]))
				report = append(report, fmt.Sprintf("%s: %d rows %s, such as %.1500s", view, len(hashes), kind, example))
			}
		}
		describe("missing", clean.server, without(want, have))
		describe("extra", got.server, without(have, want))
	}
	return report
}

// cleanRun loads the input in one process, with no Kafka and no fault.
func cleanRun(t *testing.T, sources []string) contents {
	t.Helper()
	server := rig.ClickHouse(t)
	loadCleanly(t, server, sources...)
	clean := read(t, server)
	for i, view := range views {
		if len(clean.hashes[i]) == 0 {
			t.Fatalf("the input leaves %s empty, so comparing it would prove nothing", view)
		}
	}
	return clean
}

func loadCleanly(t *testing.T, server *rig.ClickHouseServer, sources ...string) {
	t.Helper()
	if result := rig.Run(t, append([]string{"backfill", "--clickhouse", server.DSN}, sources...)...); !loaded(result.Status) {
		t.Fatalf("the clean run exited with %d:\n%s", result.Status, result.Stderr)
	}
}

// loaded reports whether a backfill read everything, with or without dead letters.
func loaded(status int) bool { return status == 0 || status == 3 }

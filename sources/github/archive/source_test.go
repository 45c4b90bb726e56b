package archive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

func TestHoursResume(t *testing.T) {
	server := fake.StartArchive(t)
	file := func(number int) []byte {
		return fake.Gzip((&fake.Repo{ID: 1, Name: "a/x"}).ArchivedPull(fake.Full, fake.Merged(number)))
	}
	var (
		destination pipelinetest.Destination
		only        Filter
	)
	run := func(hours, wantFetched string, wantEvents int, wantErr string) {
		t.Helper()
		source, err := NewSource(server.URL, hours, only)
		if err != nil {
			t.Fatal(err)
		}
		events, err := destination.Read(t, source)
		fetched := strings.ReplaceAll(fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(server.TakeFetched())))), "2015-01-01-", "")
		if fetched != wantFetched || len(events) != wantEvents || !strings.Contains(fmt.Sprint(err), wantErr) {
			t.Errorf("%s: fetched %s for %d events, error %v", hours, fetched, len(events), err)
		}
	}
	run("2015-01-01-1..2015-01-01-3", "[1 2 3]", 0, "has none of these hours")
	server.Put("2015-01-01-1", file(1))
	server.Put("2015-01-01-3", file(3))
	run("2015-01-01-1..2015-01-01-3", "[1 2 3]", 2, "<nil>")
	if notices := destination.Tally.Totals().Notices; len(notices) != 1 || !strings.HasSuffix(notices[0], ": 2015-01-01-2") {
		t.Errorf("notices: %q", notices)
	}
	server.Put("2015-01-01-2", file(2)[:300])
	server.Put("2015-01-01-4", file(4))
	run("2015-01-01-1..2015-01-01-4", "[2 4]", 1, "2015-01-01-2.json.gz is damaged")
	server.Put("2015-01-01-2", file(2))
	run("2015-01-01-1..2015-01-01-4", "[2]", 1, "<nil>")
	run("2015-01-01-1..2015-01-01-4", "[]", 0, "<nil>")
	_ = only.Add("b")
	run("2015-01-01-1..2015-01-01-4", "[1 2 3 4]", 0, "<nil>")
}

func TestRanges(t *testing.T) {
	for typed, want := range map[string]string{
		"2015-01-01-05":             "2015-01-01-5",
		"2015-01-01t5..2015-1-2":    "2015-01-01-5..2015-01-02-23",
		"2016-02":                   "2016-02-01-0..2016-02-29-23",
		"2010..2011":                "2011-02-12-0..2011-12-31-23",
		"2015-01-02..2015-01-01":    "ends before it starts",
		"2009":                      "begins at",
		"01/02/2015..":              "is not a year",
		"2015-01-01..2015-01-01-24": "is not a year",
	} {
		hours, err := parseRange(typed)
		if (err == nil && hours.String() != want) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, %v; want %s", typed, hours, err, want)
		}
	}
}

func TestHourSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set hourSet
	added := map[hour]bool{}
	for _, next := range random.Perm(200) {
		set, added[hour(next)] = set.with(hour(next)), true
		for h := range hour(200) {
			if set.has(h) != added[h] {
				t.Fatalf("hour %d is wrong in %d", h, set)
			}
		}
	}
	if len(set) != 1 {
		t.Errorf("spans that touch were not joined: %d", set)
	}
}

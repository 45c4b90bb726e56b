package clickhouse_test

import (
	"maps"
	"testing"
)

func TestOffsets(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	check := func(want map[int]int64, wantComplete bool) {
		t.Helper()
		if got, isComplete, err := db.Offsets(t.Context(), "a.records"); err != nil || !maps.Equal(got, want) || isComplete != wantComplete {
			t.Errorf("got %v, %v, %v; want %v, %v", got, isComplete, err, want, wantComplete)
		}
	}
	check(nil, true)
	db.must(db.SaveOffsets(t.Context(), "a.records", map[int]int64{0: 9, 1: 5}))
	db.must(db.SaveOffsets(t.Context(), "b.records", map[int]int64{2: 1}))
	db.must(db.SaveOffsets(t.Context(), "a.records", map[int]int64{0: 3})) // as in a topic that was made again
	check(map[int]int64{0: 3, 1: 5}, true)
	db.exec("INSERT INTO stored_migrations (version) VALUES (1)")
	check(map[int]int64{0: 3, 1: 5}, false)
}

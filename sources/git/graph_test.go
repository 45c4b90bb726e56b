package git

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mergehouse/mergehouse/test/sample"
)

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// It is not parallel, since it weighs the whole heap.
func TestAWalkKeepsAtMost130BytesACommit(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "sample.git")
	_, err := sample.Repository(dir, sample.Options{Changes: 10_000})
	must(err)
	repo, err := open(t.Context(), dir)
	must(err)
	next := new(state)
	next.Refs, err = repo.refs(t.Context(), Selection{})
	must(err)
	// The dearest walk is one that places every commit twice, as after a tag has gone.
	last := *next
	next.Refs.Tags = next.Refs.Tags[1:]

	before := liveBytes()
	updates, _, err := repo.plan(t.Context(), &last, next)
	must(err)
	defer closeAll(updates)
	each := (liveBytes() - before - int(updates[0].held)) / len(updates[0].before.order)
	if t.Logf("%d bytes for each of %d commits", each, len(updates[0].before.order)); each > 130 {
		t.Fail()
	}
}

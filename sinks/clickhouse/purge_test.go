package clickhouse_test

import (
	"testing"

	"github.com/mergehouse/mergehouse/test/rig"
)

func TestPurgeNeedsNoRights(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	openDatabase(t, server.DSN).load(commit("a/b", "a", 1, "One"))
	if err := openDatabase(t, server.Reader.DSN).Purge(t.Context()); err != nil {
		t.Error(err)
	}
}

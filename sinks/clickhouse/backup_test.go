package clickhouse_test

import (
	"testing"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/backup"
)

func TestABackupNoticesThatItsCursorWasForgotten(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	folder, err := backup.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	stopsWith(t, db.Backup(t.Context(), folder), "nothing is loaded")

	db.load(commit("a/b", "1", 1, "Start"))
	if err := db.SaveCursors(t.Context(), []pipeline.Cursor{{Key: "git:a/b", Repo: "a/b", State: "{}", UpdatedAt: at(1)}}); err != nil {
		t.Fatal(err)
	}
	if err := db.Backup(t.Context(), folder); err != nil {
		t.Fatalf("the backup that failed left something behind: %v", err)
	}
	if err := db.Forget(t.Context(), "a/b"); err != nil {
		t.Fatal(err)
	}
	stopsWith(t, db.CheckCursorsRemain(t.Context(), folder), "forgotten during the backup")
}

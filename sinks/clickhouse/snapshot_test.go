package clickhouse_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

const snapshotChanges = "SELECT repo, title FROM snapshot WHERE kind = 'change'"

func (d database) refresh() {
	d.t.Helper()
	if err := d.RefreshSnapshot(d.t.Context()); err != nil {
		d.t.Fatal(err)
	}
	d.expect("SELECT repo FROM snapshot_repos WHERE fingerprint != taken_fingerprint")
}

func TestSnapshotFollowsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	// A background merge would change a fingerprint by itself.
	db.exec("SYSTEM STOP MERGES stored_observations")
	var events []schemas.Event
	for _, repo := range []string{"o/same", "o/grown", "o/edited", "o/retracted", "o/swept", "o/old-name", "o/forgotten"} {
		events = append(events, commit(repo, "a1", 1, "First"))
	}
	db.load(append(events, withID(7, pull("o/old-name", schemas.SourceAPI, 5, schemas.Pull{Number: 1, Title: "Pulled", MergedAt: at(5)})))...)
	db.refresh()
	// Only a refresh that copies the repository, and does not fold it, keeps this.
	db.exec("INSERT INTO snapshot (kind, repo, title) VALUES ('change', 'o/same', 'Copied')")

	db.load(
		commit("o/grown", "a2", 2, "Second"),
		rescanned(1001, commit("o/edited", "a1", 1, "Edited")),
		rescanned(1001, retracted(commit("o/retracted", "a1", 1, "First"))),
		withID(7, pull("o/new-name", schemas.SourceAPI, 6, schemas.Pull{Number: 1, Title: "Pulled", MergedAt: at(5)})),
	)
	db.exec("INSERT INTO stored_sweeps VALUES ('o/swept', 1e18)")
	db.refresh()
	want := []string{"o/edited Edited", "o/forgotten First", "o/grown First", "o/grown Second", "o/new-name First", "o/new-name Pulled", "o/same Copied", "o/same First"}
	db.expect(snapshotChanges, want...)

	db.exec("SYSTEM START MERGES stored_observations")
	if err := db.Forget(t.Context(), "o/forgotten"); err != nil {
		t.Fatal(err)
	}
	db.refresh()
	db.expect(snapshotChanges, slices.Delete(want, 1, 2)...)
	db.expect("SELECT table FROM system.dropped_tables WHERE table LIKE '%tmp%'") // or forgotten titles would linger on disk
}

// A reparse under other settings stores rows of the same version, and a merge leaves as many as before.
func TestSnapshotFollowsAReparse(t *testing.T) {
	t.Parallel()
	db, records := newDatabase(t), parse(t, commit("o/a", "a1", 1, "First"))
	for _, title := range []string{"First", "Other"} {
		records[0].Changes[0].Title = title
		db.write(records)
		db.exec("OPTIMIZE TABLE stored_observations FINAL")
		db.refresh()
		db.expect(snapshotChanges, "o/a "+title)
	}
}

func TestSnapshotCatchesUpInBoundedSteps(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for _, statement := range slices.Concat(schemas.Migration(0, schemas.Layout{})...) {
		if strings.Contains(statement, "VIEW snapshot_next") {
			db.exec(strings.Replace(statement, "< 500000 AS is_due", "< 1 AS is_due", 1))
		}
	}
	db.load(commit("o/a", "a1", 1, "A"), commit("o/b", "a1", 1, "B"), commit("o/c", "a1", 1, "C"))
	for _, command := range []string{"START", "REFRESH", "WAIT"} {
		db.exec("SYSTEM " + command + " VIEW " + schemas.SnapshotRefresher)
	}
	db.expect(snapshotChanges, "o/a A")
	db.expect("SELECT repo FROM snapshot WHERE kind = 'receipt' AND taken_at = 0", "o/b", "o/c")
	db.refresh()
	db.expect(snapshotChanges, "o/a A", "o/b B", "o/c C")
}

func TestSnapshotAgreesWithTheViews(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.load(slices.Collect(sample.Events(sample.EventOptions{Options: sample.Options{Changes: 1000}, Repositories: 2, Pulls: true}))...)
	db.refresh()
	for snapshot, view := range map[string]string{
		"SELECT repo, pr, person, merged_at FROM snapshot WHERE kind = 'change'":          "SELECT repo, ifNull(pr, 0), person, merged_at FROM merges",
		"SELECT repo, pr, revert_seconds FROM snapshot WHERE revert_seconds >= 0":         "SELECT repo, reverted_pr, merged_at - reverted_merged_at FROM reverts WHERE NOT is_reland",
		"SELECT repo, pr, branch, backport_seconds FROM snapshot WHERE kind = 'backport'": "SELECT repo, pr, branch, merged_at - original_merged_at FROM backports",
	} {
		want := db.rows(view)
		if len(want) == 0 {
			t.Errorf("the history has nothing for %s", view)
		}
		db.expect(snapshot, want...)
	}
}

package schemas

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// The views fold on every read, which is too slow for a board over millions of
// changes. Boards read a plain table of finished rows, which the server refreshes
// one repository at a time: it folds those that have changed and copies the rest.
const (
	// SnapshotTable holds three kinds of row: a change, a backport of a change, and
	// for each repository a receipt that says when its rows were last known to be right.
	SnapshotTable = "snapshot"
	// SnapshotRefresher is the materialized view that replaces SnapshotTable.
	SnapshotRefresher = "snapshot_refresher"
	// SnapshotRepos says of each repository whether its rows in SnapshotTable are current.
	SnapshotRepos = "snapshot_repos"
)

// refreshBudget is how many observations one refresh folds, give or take a
// repository. It bounds the refresh's memory and time; the rest wait for the next.
const refreshBudget = 500_000

var (
	//go:embed sql/snapshot_inputs.sql
	snapshotInputsSQL string
	//go:embed sql/snapshot_rows.sql
	snapshotRowsSQL string
)

const (
	label  = "LowCardinality(String)"
	labels = "Array(LowCardinality(String))"

	kindsOrType = "if(empty(kinds) AND type != '', [type], kinds)"
)

// secondsBetween is NULL where a time is unknown, or where clocks disagree on the order.
// The server stores a value under each NULL, and ifNull makes that a zero, which compresses.
func secondsBetween(from, to string) string {
	return fmt.Sprintf("if(%[2]s >= %[1]s, ifNull(%[2]s - %[1]s, 0), NULL)", from, to)
}

// snapshotColumns are computed from sql/snapshot_rows.sql. They leave out commit
// ids and bodies, which would take more disk than all of these together.
var snapshotColumns = []Column{
	{"kind", "Enum8('change' = 1, 'backport' = 2, 'receipt' = 3)", "landing.1", "What the row is"},
	{"repo", label, "repo", "The repository"},
	{"branch", label, "landing.2", "Where it landed"},
	{"merged_at", "DateTime('UTC')", "ifNull(landing.3, 0)", "When it landed; 1970 if that is unknown, so that only a range of all time holds it"},
	{"pr", "UInt32", "ifNull(pr, 0)", "Its number, or 0"},
	{"url_stem", label, "if(endsWith(url, toString(ifNull(pr, 0))), left(url, -length(toString(ifNull(pr, 0)))), '')", "Its page, less the number"},
	{"title", text, "if(lengthUTF8(title) > 100, concat(leftUTF8(title, 99), '…'), title)", "The start of its title"},
	{"person", label, "person", "Its author"},
	{"person_id", "UInt64", "if(person = '', 0, cityHash64(person))", "A hash of person, which groups twice as fast; 0 if there is none"},
	{"company", label, "if(company != '', company, lower(extract(author_email, '@([^@]+)$')))", "The author's company, else e-mail domain"},
	{"is_bot", flag, "is_bot", "The author is a robot"},
	{"reviewers", labels, "reviewers", "Who reviewed it"},
	{"sigs", labels, "sigs", "Its SIGs"},
	{"kinds", labels, kindsOrType, "Its kinds, else its Conventional Commits type"},
	{"purpose", "Enum8('unknown' = 0, 'fix' = 1, 'feature' = 2, 'other' = 3)",
		"multiIf(empty(" + kindsOrType + " AS any_kinds), 'unknown', hasAny(any_kinds, ['bug', 'fix', 'regression']), 'fix', hasAny(any_kinds, ['feature', 'feat', 'enhancement']), 'feature', 'other')",
		"What its kinds amount to"},
	{"areas", labels, "if(empty(areas) AND scope != '', [scope], areas)", "Its areas, else its Conventional Commits scope"},
	{"lines", number, "additions + deletions", "Lines added and removed"},
	{"batch_size", "UInt16", "if(notEmpty(batch), length(batch), dialect IN ('submit-queue', 'homu', 'bors-ng'))", "How many were tested together; 0 unless a queue's message says"},
	{"is_queued", flag, "notEmpty(batch) OR enqueued_at IS NOT NULL OR dialect IN ('submit-queue', 'homu', 'bors-ng', 'prow', 'merge-queue')", "A merge queue landed it"},
	{"idle_hours", "UInt16", "least(idle_hours, 65535)", "Whole hours since the previous change on its branch's first-parent line"},
	{"note_state", "Enum8('unknown' = 0, 'absent' = 1, 'empty' = 2, 'none' = 3, 'text' = 4)", "note_state", "The state of its release note"},
	{"action_required", flag, "action_required OR breaking", "It asks users to act, or is marked as breaking"},
	{"is_revert", flag, "is_revert AND NOT is_reland", "It undoes a change that was no revert"},
	{"first_tag", label, "first_tag", "Its first release"},
	{"released_at", timestamp, "released_at", "The time of first_tag"},
	{"lead_seconds", number, secondsBetween("first_commit_at", "merged_at"), "From its first commit to the merge"},
	{"open_seconds", number, secondsBetween("created_at", "merged_at"), "From opening to the merge"},
	{"review_seconds", number, secondsBetween("created_at", "first_review_at"), "From opening to the first review"},
	{"queue_seconds", number, secondsBetween("enqueued_at", "merged_at"), "From entering the queue to the merge"},
	{"revert_seconds", number, secondsBetween("merged_at", "if(reverted_at < merged_at, merged_at, reverted_at)"), "From the merge to its first revert; NULL if it has none"},
	{"backport_seconds", number, secondsBetween("landing.4", "landing.3"), "Of a backport: since its original landed"},
	{"fingerprint", "UInt64", "0", "Of a receipt: a hash of all that the repository's rows were folded from"},
	{"taken_at", "DateTime64(6, 'UTC')", "0", "Of a receipt: when that hash was last found unchanged; 1970 before the first fold"},
}

// SnapshotRowsQuery folds the changes and backports of the repositories that a
// subquery lists, with the columns of [SnapshotTable].
func SnapshotRowsQuery(repos string) string {
	// Reading the views reverts and backports would fold and link once for each.
	linked := linkedChanges("is_revert OR notEmpty(targets) OR length(placings) > 1", "sha", "branch", "merged_at", "refs", "placings")
	from := strings.NewReplacer("$repos", repos, "$linked", linked, "$copies", copies).Replace(snapshotRowsSQL)
	return View{Columns: snapshotColumns, From: from}.Select()
}

// foldInputs is a query whose `stored`, summed by `name`, changes whenever a repository's
// finished rows may. It looks only at stored names that meet a condition.
func foldInputs(among string) string { return strings.ReplaceAll(snapshotInputsSQL, "$among", among) }

var snapshotRepos = View{
	Name:    SnapshotRepos,
	Comment: "Internal: each repository that is stored or in the snapshot.",
	With:    renamesSQL,
	From: `(
    SELECT *, toUInt64(0) AS taken, toDateTime64(0, 6, 'UTC') AS taken_at FROM (` + foldInputs("true") + `)
    UNION ALL SELECT toString(repo), 0, 0, fingerprint, taken_at FROM snapshot WHERE kind = 'receipt'
) GROUP BY name`,
	Columns: []Column{
		{"repo", text, "name", "The repository"},
		{"observations", "UInt64", "sum(observations)", "How many rows it has to fold"},
		{"fingerprint", "UInt64", fmt.Sprintf("if(sum(observations) = 0, 0, cityHash64(sum(stored), %d))", Version), "A hash of all that its fold reads"},
		{"taken_fingerprint", "UInt64", "sum(taken)", "The hash on its receipt"},
		{"taken_at", "DateTime64(6, 'UTC')", "max(taken_at)", "The time on its receipt"},
	},
}

// nextSnapshotQuery gives the rows that replace the snapshot. The plan is a scalar
// so that it is made once, and before any row is folded: an observation that
// arrives meanwhile makes its repository due again.
func nextSnapshotQuery() string {
	receipts := View{From: "(SELECT arrayJoin(plan) AS entry)", Columns: slices.Clone(snapshotColumns)}
	values := map[string]string{"kind": "'receipt'", "repo": "entry.1", "fingerprint": "entry.3", "taken_at": "entry.4"}
	for i, column := range receipts.Columns {
		if receipts.Columns[i].Value = values[column.Name]; values[column.Name] == "" {
			receipts.Columns[i].Value = "defaultValueOfTypeName(" + quote(column.Type) + ")"
		}
	}
	return fmt.Sprintf(`WITH (
    SELECT groupArray((repo, is_due, if(is_stale AND NOT is_due, taken_fingerprint, fingerprint), if(is_stale AND NOT is_due, taken_at, now64(6, 'UTC'))))
    FROM (
        SELECT *, fingerprint != taken_fingerprint AS is_stale,
            is_stale AND sumIf(observations, is_stale) OVER (ORDER BY taken_at, repo) - observations < %d AS is_due
        FROM %s WHERE observations > 0
    )
) AS plan
SELECT * FROM (
SELECT * FROM %s WHERE kind != 'receipt' AND repo IN (SELECT arrayJoin(arrayFilter(entry -> NOT entry.2, plan)).1)
UNION ALL %s
UNION ALL %s
)`, refreshBudget, SnapshotRepos, SnapshotTable, SnapshotRowsQuery("SELECT arrayJoin(arrayFilter(entry -> entry.2, plan)).1"), receipts.Select())
}

// refreshSettings leave a core to the boards, and spill the sorts of a very large repository to disk.
const refreshSettings = "max_threads = 1, max_block_size = 8192, max_bytes_before_external_sort = 536870912, max_bytes_before_external_group_by = 536870912, " +
	"min_insert_block_size_rows = 262144, database_atomic_wait_for_drop_and_detach_synchronously = 1"

// snapshotStatements create what the boards read. In a cluster every server keeps
// a whole snapshot of its own.
func snapshotStatements() []string {
	var stored []string
	for _, column := range snapshotColumns {
		codec := "LZ4" // the quickest to scan
		if column.Name == "title" {
			codec = "ZSTD(1)" // half of the table, and read ten rows at a time
		}
		stored = append(stored, fmt.Sprintf("%s %s COMMENT %s CODEC(%s)", column.Name, column.Type, quote(column.Comment), codec))
	}
	columns := View{Columns: snapshotColumns}.columnDefinitions()
	// The next refresh replaces the table, so merging its parts would only double the work.
	const unmerged = "max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 50000, parts_to_throw_insert = 50000"
	return []string{
		fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n%s\n) ENGINE = MergeTree PARTITION BY kind ORDER BY (repo, merged_at) SETTINGS %s COMMENT %s",
			SnapshotTable, strings.Join(stored, ",\n"), unmerged, quote("Internal: finished rows for the boards.")),
		fmt.Sprintf("CREATE OR REPLACE VIEW %s (\n%s\n) AS (%s) COMMENT %s", SnapshotRepos, snapshotRepos.columnDefinitions(), snapshotRepos.Select(), quote(snapshotRepos.Comment)),
		// The server would plan a materialized view's own query when creating it,
		// which takes seconds. It takes a plain view's declared columns on trust.
		fmt.Sprintf("CREATE OR REPLACE VIEW snapshot_next (\n%s\n) AS (%s) COMMENT %s", columns, nextSnapshotQuery(), quote("Internal: what the next refresh writes.")),
		fmt.Sprintf("CREATE MATERIALIZED VIEW IF NOT EXISTS %s REFRESH AFTER 2 MINUTE TO %s EMPTY AS SELECT * FROM snapshot_next SETTINGS %s",
			SnapshotRefresher, SnapshotTable, refreshSettings),
	}
}

package schemas

// The queries behind release notes, about the repository {repo:String}.
var (
	// LoadStateQuery gives, without a pass over the fold, today's name of the repository,
	// whether a git scan of it has ever ended, and its git cursors.
	LoadStateQuery = "WITH " + renamesSQL + `, current_name({repo:String}, 0) AS wanted
SELECT wanted, has(sweeps.1, wanted),
    (SELECT groupArray(state) FROM (SELECT repo, state FROM stored_cursors FINAL WHERE startsWith(key, 'git:') ORDER BY updated_at) WHERE current_name(repo, 0) = wanted)`

	// LoadedNamesQuery gives all names with git history, and this one if anything of it is stored.
	LoadedNamesQuery = "WITH " + renamesSQL + ` SELECT groupUniqArray(current_name(repo, 0)) FROM (
    SELECT repo FROM stored_sweeps UNION ALL SELECT repo FROM stored_tags UNION ALL SELECT toString(repo) FROM stored_observations WHERE repo = {repo:String} LIMIT 1)`

	// TagsQuery gives its tags, in order of time.
	TagsQuery = "WITH " + renamesSQL + " SELECT tag, sha, tagged_at, parents FROM releases WHERE repo = current_name({repo:String}, 0) ORDER BY tagged_at, tag"

	// FingerprintQuery gives a hash that changes whenever the rows of [NotesRows] may.
	FingerprintQuery = "WITH " + renamesSQL + " SELECT sum(stored) FROM (" + foldInputs("repo = {repo:String} OR has(renames.1, repo)") + ") WHERE name = {repo:String}"

	// NotesRows is a subquery that folds and links the repository into rows of [NotesTable].
	NotesRows = "(" + notesRows.Select() + ")"
)

// NotesTable keeps for a day what `notes` has folded, since a release's notes are
// asked for again and again. Its rows count only while their fingerprint is current.
const NotesTable = "snapshot_notes"

var (
	notesCarry = []string{"pr", "sha", "url", "dialect", "title", "author", "author_is_name", "is_bot", "release_note", "note_state", "action_required",
		"sigs", "kinds", "type", "scope", "breaking", "placings"}

	notesRows = View{
		From: linkedChanges("true", notesCarry...) + " WHERE repo = {repo:String}",
		Columns: []Column{
			{"repo", label, "repo", "The repository"},
			{"fingerprint", "UInt64", "{fingerprint:UInt64}", "A hash of all that its rows were folded from"},
			{"folded_at", "DateTime", "now()", "When that was"},
			{"has_links", flag, "notEmpty(links)", "It undoes or copies another change"},
			{"tags", labels, "arrayFlatten(change.placings.tags)", "The earliest releases of its commits"},
			{"commits", "Array(UInt32)", shortIDs("change.placings.sha"), "Hashes of their ids"},
			{"change", changeTuple(notesCarry).Type, "change", "The change"},
			{"links", "Array(Tuple(relation String, target " + changeTuple(notesCarry).Type + ", is_partial Bool))", "links", "What it undoes or copies"},
		},
	}

	// A range is a run of rows in time, and the rows with links are one more.
	createNotesTable = "CREATE TABLE IF NOT EXISTS " + NotesTable + " (\n" + notesRows.columnDefinitions() + `
) ENGINE = MergeTree PARTITION BY repo ORDER BY (fingerprint, has_links, arrayMax(change.placings.committed_at)) TTL folded_at + INTERVAL 1 DAY
SETTINGS index_granularity = 1024, ttl_only_drop_parts = 1, old_parts_lifetime = 10, min_bytes_for_wide_part = 268435456, fsync_after_insert = 1, fsync_part_directory = 1
COMMENT 'Internal: finished rows for release notes.'`
)

// shortIDs are quick to scan. A false match only fetches a change that is not needed.
func shortIDs(ids string) string { return "arrayMap(id -> toUInt32(cityHash64(id)), " + ids + ")" }

// RangeQuery gives as JSON, from [NotesTable] or [NotesRows], each change that has a commit
// among {ends}, or whose earliest releases include one of {inside} or one that is not among
// {known}. To complete their chains it also gives every change that has links.
func RangeQuery(rows string) string {
	return "SELECT toJSONString(change), toJSONString(links) FROM " + rows + `
WHERE repo = {repo:String} AND fingerprint = {fingerprint:UInt64} AND (has_links OR hasAny(commits, ` + shortIDs("{ends:Array(String)}") + `)
    OR arrayExists(tag -> tag IN {inside:Array(String)} OR tag NOT IN {known:Array(String)}, tags))
LIMIT 1 BY change.change_id -- two commands may have stored it at once
SETTINGS output_format_json_named_tuples_as_objects = 1`
}

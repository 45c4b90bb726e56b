package schemas

// The queries behind release notes, about the repository {repo:String}.
var (
	// LoadStateQuery gives, without a pass over the fold, today's name of the repository,
	// whether a git scan of it has ever ended, its git cursors, and all names with git history.
	LoadStateQuery = "WITH " + renamesSQL + `, current_name({repo:String}, 0) AS wanted
SELECT wanted, has(sweeps.1, wanted),
    (SELECT groupArray(state) FROM (SELECT repo, state FROM stored_cursors FINAL WHERE startsWith(key, 'git:') ORDER BY updated_at) WHERE current_name(repo, 0) = wanted),
    (SELECT groupUniqArray(current_name(repo, 0)) FROM (
        SELECT repo FROM stored_sweeps UNION ALL SELECT repo FROM stored_tags UNION ALL SELECT toString(repo) FROM stored_observations WHERE repo = {repo:String} LIMIT 1))`

	// RangeQuery gives as JSON each change, with its links, that has a commit among {ends}, or
	// whose earliest releases include one of {inside} or one that is not among {known}. To
	// complete their chains it also gives every change that has links.
	RangeQuery = `SELECT toJSONString(change), toJSONString(CAST(links, concat('Array(Tuple(relation String, target ', toTypeName(change), ', is_partial Bool))'))) FROM ` +
		linkedChanges(`notEmpty(targets) OR hasAny(placings.sha, {ends:Array(String)})
    OR arrayExists(tag -> tag IN {inside:Array(String)} OR tag NOT IN {known:Array(String)}, arrayFlatten(placings.tags))`,
			"pr", "sha", "url", "dialect", "title", "author", "author_is_name", "is_bot", "release_note", "note_state", "action_required",
			"sigs", "kinds", "type", "scope", "breaking", "placings") + `
WHERE repo = {repo:String}
SETTINGS output_format_json_named_tuples_as_objects = 1`
)

package schemas

import _ "embed"

//go:embed sql/renames.sql
var renamesSQL string

// Queries about repositories, which may be given by a former name.
var (
	// CurrentNamesQuery gives the name that the views show for each of {repos}.
	CurrentNamesQuery = "WITH " + renamesSQL + " SELECT arrayMap(given -> current_name(given, 0), {repos:Array(String)})"

	// StoredNamesQuery gives each (repo, id) that {repo} has rows under. Rows that know no id have 0.
	StoredNamesQuery = "WITH " + renamesSQL + `
SELECT repo, id FROM (
    SELECT repo, arrayJoin([repo_id, 0]) AS id FROM stored_names
    UNION DISTINCT SELECT DISTINCT toString(repo), 0 FROM stored_observations
    UNION DISTINCT SELECT repo, 0 FROM stored_tags
    UNION DISTINCT SELECT repo, 0 FROM stored_cursors
    UNION DISTINCT SELECT repo, 0 FROM stored_dead_letters
) WHERE current_name(repo, id) = current_name({repo:String}, 0)`
)

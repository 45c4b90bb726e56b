package schemas

import "slices"

// lineageViews follow a change to its reverts, backports and releases.
var lineageViews = []View{reverts, backports, lineage, mergeReleases}

// ofChange declares columns of `merges` that a view takes from a tuple.
func ofChange(tuple string, names ...string) []Column {
	columns := columnsNamed(merges.Columns, names...)
	for i := range columns {
		columns[i].Value = tuple + "." + columns[i].Name
	}
	return columns
}

// ifLinked is a field of the link's target, or NULL for the blank link of an unresolved change.
func ifLinked(field string) string { return "if(link.1 = '', NULL, link.2." + field + ")" }

var reverts = View{
	Name:    "reverts",
	Comment: "One row per revert and change that it undoes. One whose target is not found has one row, with NULLs.",
	From: linkedChanges("is_revert", "pr", "sha", "branch", "merged_at", "title", "author", "first_tag") +
		" LEFT ARRAY JOIN arrayFilter(l -> l.1 = 'reverts', links) AS link",
	Columns: slices.Concat(passOn(identityColumns[:1]), ofChange("change", "pr", "sha", "change_id", "branch", "merged_at", "title", "author", "first_tag", "is_reland"), []Column{
		{"is_partial", flag, "link.3", "It undoes only some of the change's commits, or its title says so"},
		{"reverted_pr", number, ifLinked("pr"), "The number of the change that it undoes. For a re-land that is the revert"},
		{"reverted_sha", text, "link.2.sha", "That change's commit"},
		{"reverted_change_id", "Nullable(UInt64)", ifLinked("change_id"), "That change's change_id; NULL if it was not found"},
		{"reverted_merged_at", timestamp, ifLinked("merged_at"), "When that change landed"},
		{"reverted_title", text, "link.2.title", "That change's title"},
		{"reverted_author", text, "link.2.author", "That change's author"},
		{"reverted_first_tag", text, "link.2.first_tag", "That change's first release"},
	}),
}

// A copy is (link, sha, branch, time). A change that names no original that can be
// found has a blank link, and one that landed again is linked to itself.
const copies = `arrayConcat(
    arrayMap(l -> (l, change.sha, change.branch, change.merged_at), arrayResize(arrayFilter(l -> l.1 = 'cherry_picks', links) AS picks,
        greatest(length(picks), match(change.refs, '(^|\x1e)cherry_picks\x1f')))),
    arrayMap(p -> (('cherry_picks', change, 0), p.sha, p.branch, toDateTime(p.committed_at, 'UTC')),
        arrayFilter(p -> p.branch != change.branch AND NOT arrayExists(
            later -> later.branch = p.branch AND (later.committed_at, later.position, later.sha) > (p.committed_at, p.position, p.sha), change.placings), change.placings)))`

var backports = View{
	Name:    "backports",
	Comment: "One row per cherry-pick and change that it copies, and per further branch that a change itself landed on. One whose original is not found has one row, with NULLs.",
	From: "(SELECT repo, change, copy, copy.1 AS link FROM " +
		linkedChanges("notEmpty(targets) OR length(placings) > 1", "pr", "sha", "branch", "merged_at", "title", "author", "refs", "placings") + " ARRAY JOIN " + copies + " AS copy)",
	Columns: slices.Concat(passOn(identityColumns[:1]), ofChange("change", "pr", "change_id", "title", "author"), []Column{
		{"sha", text, "copy.2", "The commit that landed the copy"},
		{"branch", text, "copy.3", "The branch that the copy landed on; empty if only a tag holds it"},
		{"merged_at", timestamp, "copy.4", "When the copy landed"},
		{"original_pr", number, ifLinked("pr"), "The number of the change that it copies"},
		{"original_sha", text, "link.2.sha", "That change's commit"},
		{"original_change_id", "Nullable(UInt64)", ifLinked("change_id"), "That change's change_id; NULL if it was not found"},
		{"original_merged_at", timestamp, ifLinked("merged_at"), "When that change landed"},
		{"original_title", text, "link.2.title", "That change's title"},
		{"original_author", text, "link.2.author", "That change's author"},
	}),
}

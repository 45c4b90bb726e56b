package schemas

import "slices"

// A path is (change, later change, effect). The effect is 1 if the later change
// brings the first one in, -1 if it takes it out, and 0 if it takes out a part.
// Every change has a path to itself.
var directPaths = `(
SELECT repo, arrayJoin(arrayPushBack(
    arrayMap(l -> ((l.2.change_id, l.2.pr, l.2.sha), change, toInt8(if(l.1 = 'reverts', l.3 - 1, 1))), arrayFilter(l -> l.1 = 'reverts' OR NOT l.3, links)),
    ((change.change_id, change.pr, change.sha), change, toInt8(1)))) AS path
FROM ` + linkedChanges("true", "pr", "sha", "branch", "merged_at", "placings") + `
)`

// doubled joins paths end to start, without reading them twice.
func doubled(paths string) string {
	return `(
SELECT repo, (arriving.1, leaving.2, toInt8(arriving.3 * leaving.3)) AS path
FROM (
    SELECT repo, groupUniqArrayIf((path.1, path.2.1, path.3), is_end) AS arrivals, groupUniqArrayIf(path, NOT is_end) AS departures
    FROM ` + paths + ` ARRAY JOIN [true, false] AS is_end GROUP BY repo, if(is_end, path.2.1, path.1.1)
) ARRAY JOIN arrivals AS arriving ARRAY JOIN departures AS leaving
WHERE arriving.3 != 0 OR leaving.2.1 = arriving.2
)`
}

var lineage = View{
	Name:    "lineage",
	Comment: "One row per change and commit that landed, reverted, re-landed or backported it, through chains of up to eight changes.",
	From: `(
    SELECT repo, any(path.1) AS subject, any(path.2) AS actor, min(path.3) AS effect
    FROM ` + doubled(doubled(doubled(directPaths))) + ` GROUP BY repo, path.1.1, path.2.1
) LEFT ARRAY JOIN actor.placings AS placing`,
	Columns: slices.Concat(passOn(identityColumns[:1]), []Column{
		{"pr", number, "subject.2", "The number of the change"},
		{"sha", text, "subject.3", "The change's commit, as in merges"},
		{"change_id", "UInt64", "subject.1", "The change's change_id"},
		{"event", text, `multiIf(effect < 0, 'reverted', effect = 0, 'partly reverted', actor.change_id != subject.1 AND (actor.is_revert OR actor.is_reland), 'relanded',
    actor.change_id != subject.1 OR placing.sha != '' AND placing.branch != actor.branch, 'backported', 'landed')`, "landed, reverted, partly reverted, relanded or backported"},
		{"by_pr", number, "actor.pr", "The number of the change that did it"},
		{"by_sha", text, "if(placing.sha = '', actor.sha, placing.sha)", "The commit that did it"},
		{"branch", text, "if(placing.sha = '', actor.branch, placing.branch)", "The branch of that commit; empty if only a tag holds it"},
		{"happened_at", timestamp, "if(placing.sha = '', actor.merged_at, toDateTime(placing.committed_at, 'UTC'))", "The time of that commit"},
		{"position", number, orNull("placing.position"), "That commit's place on its first-parent line, which orders commits of the same second"},
		{"earliest_tags", texts, "placing.tags", "The first release that contains that commit on each line of releases"},
	}),
}

// tagEdges lists each repository's (parent, child) tags, as hashes. The oldest tag of
// a commit stands for the others, so it counts as their parent.
const tagEdges = `(
SELECT repo, groupArrayArray(arrayMap(parent -> (cityHash64(parent), cityHash64(tag)), if(tag = oldest, parents, [oldest]))) AS edges
FROM (SELECT repo, tag, parents, argMin(tag, (ifNull(toUInt32(tagged_at), 0), tag)) OVER (PARTITION BY repo, sha) AS oldest FROM releases)
GROUP BY repo
)`

// laterTags walks from earliest_tags to all that descend from them, a generation at a
// time. A recursive query would hide the filters from the index and stop at 1,000
// generations. The state is (found, last generation, unused edges): no lambda captures
// it or the edges, since what a lambda captures is copied for each element.
const laterTags = `arrayDistinct(arrayFold((walk, step) -> (
        arrayConcat(walk.1, walk.2),
        arrayDistinct(arrayFilter((edge, last) -> has(last, edge.1), walk.3, arrayWithConstant(length(walk.3), walk.2)).2),
        arrayFilter((edge, last) -> notEmpty(last) AND NOT has(last, edge.1), walk.3, arrayWithConstant(length(walk.3), walk.2))),
    range(length(edges) + 1), (emptyArrayUInt64(), arrayMap(tag -> cityHash64(tag), earliest_tags), edges)).1)`

var mergeReleases = View{
	Name:    "merge_releases",
	Comment: "One row per change and release that it or a backport of it went into, with what was last done to it there. Filter it by repo and change.",
	From: `(
    SELECT * EXCEPT (edges), tag_hash
    FROM (SELECT * FROM lineage LEFT JOIN ` + tagEdges + ` AS graph USING repo) LEFT ARRAY JOIN ` + laterTags + ` AS tag_hash
) AS events
LEFT JOIN (SELECT repo, tag, tagged_at, cityHash64(tag) AS tag_hash FROM releases) AS tags USING (repo, tag_hash)
GROUP BY repo, pr, sha, change_id, tag, if(tag = '', branch, '')`,
	Columns: slices.Concat(passOn(lineage.Columns[:4]), []Column{
		{"tag", text, "tag", "The release. Empty for what is in no release yet, with a row for each branch"},
		{"tagged_at", timestamp, "any(tagged_at)", "The release's time"},
		{"has_change", flag, lastEvent("event") + " != 'reverted'", "The change is in effect there"},
		{"event", text, lastEvent("event"), "The last event there: landed, reverted, partly reverted, relanded or backported"},
		{"by_pr", number, lastEvent("tuple(by_pr)") + ".1", "The number of the change that did it"},
		{"by_sha", text, lastEvent("by_sha"), "The commit that did it"},
		{"branch", text, lastEvent("branch"), "The branch of that commit; empty if only a tag holds it"},
	}),
}

func lastEvent(value string) string {
	return "argMax(" + value + ", (ifNull(toUInt32(happened_at), 0), ifNull(position, 0), by_sha))"
}

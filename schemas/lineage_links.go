package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// linkableChanges is the fold with what tells the commits of one change apart. It
// is a view because ClickHouse plans a deep query over a view in half the time
// that it takes over the same text as a subquery.
var linkableChanges = View{
	Name:    "linkable_changes",
	Comment: "Internal: the fold of stored_observations that reverts, backports and lineage read.",
	From:    foldedChanges.From,
	Columns: append(columnsNamed(foldedChanges.Columns,
		"repo", "pr", "sha", "change_id", "branch", "mainline", "dialect", "forge", "other_repo", "is_reported", "title", "source_branch",
		"author", "author_is_name", "is_bot", "merged_at", "commits", "trailers", "refs", "is_revert", "is_reland", "first_tag",
		"release_note", "note_state", "action_required", "sigs", "kinds", "type", "scope", "breaking"),
		Column{"placings", "Array(Tuple(committed_at UInt32, position UInt32, sha String, branch String, off_default Bool, tags Array(String)))",
			"arraySort(groupUniqArrayIf((committed_at, position, " + hexSHA("key") + ", branch, off_default, " + unpack("tags") + "), is_commit))",
			"Its commits, oldest first, each with its own earliest releases"},
		Column{"heads", texts, "arraySort(groupUniqArrayIf(" + hexSHA("other_sha") + ", is_commit AND parents > 1))", "The last commit of each merged branch"},
		Column{"reverts_part", flag, "max(reverts_part)",
			"Its text says that it undoes only part of a change"}),
}

// columnsNamed picks the first column of each name.
func columnsNamed(columns []Column, names ...string) []Column {
	var picked []Column
	for _, name := range names {
		picked = append(picked, columns[slices.IndexFunc(columns, func(column Column) bool { return column.Name == name })])
	}
	return picked
}

// linkedChanges is a subquery with a row for each change that meets the condition:
// its `repo`, the carried columns as the tuple `change`, and `links`, an array of
// (relation, target, is_partial) whose target has the same form as `change`.
// The relation is reverts, cherry_picks or relands.
//
// A join would fold twice. Instead each change offers its commit ids, number and
// title as clues and asks for those that its references give, and equal clues meet
// in one group. Every step stays within a repository, so a filter on repo reaches the index.
func linkedChanges(condition string, carried ...string) string {
	change := changeTuple(carried)
	return strings.NewReplacer(
		"$change", fmt.Sprintf("CAST(%s, %s)", change.Value, quote(change.Type)),
		"$condition", condition,
		"$refs", unpackFields("refs"),
		"$fold", strings.Replace(withHome, foldedChanges.Name, linkableChanges.Name, 1),
	).Replace(linksSQL)
}

// changeTuple gathers the carried columns, after the three that linking reads by position.
func changeTuple(carried []string) Column {
	var fields, values []string
	available := slices.Concat(passOn(linkableChanges.Columns), merges.Columns)
	for _, column := range columnsNamed(available, slices.Concat([]string{"change_id", "is_revert", "is_reland"}, carried)...) {
		fields, values = append(fields, column.Name+" "+column.Type), append(values, column.Value)
	}
	return Column{Type: "Tuple(" + strings.Join(fields, ", ") + ")", Value: "tuple(" + strings.Join(values, ", ") + ")"}
}

const linksSQL = `(
WITH groupArrayArray(found) AS matches
SELECT repo, any(asker) AS change,
    -- A match is (ordinal, kind, relation, share, target). The highest kind settles a reference.
    arrayDistinct(arrayMap(m -> (m.3, m.5, arraySum(o -> if(o.3 = m.3 AND o.5.1 = m.5.1, o.4, 0), matches) < 0.999),
        arrayFilter(m -> NOT arrayExists(o -> o.1 = m.1 AND o.2 > m.2, matches), matches))) AS links
FROM (
    -- Offers and asks are (change, clue, time, line, is on the default branch).
    SELECT repo, ask.1 AS asker, ask.2 AS wanted,
        arrayFilter(o -> o.1.1 != asker.1 AND if(wanted.1 = 3, startsWith(o.2.2, wanted.2),
            -- A backport is sometimes merged before its original. GitHub cuts a long title short.
            o.3 <= ask.3 + if(wanted.3 = 'cherry_picks', if(wanted.1 = 2, 7, 1) * 86400, 0)
                AND (o.2.2 = wanted.2 OR endsWith(wanted.2, '…') AND startsWith(o.2.2, substring(wanted.2, 1, -3)))), offers) AS candidates,
        -- One commit can land several changes. Otherwise a revert undoes the latest match
        -- on its own line, else on the default branch, where a backport has its original.
        arrayMap(o -> (wanted.4, wanted.1, if(wanted.3 = 'reverts' AND asker.3 AND NOT o.1.2, 'relands', wanted.3), o.2.5 * wanted.5, o.1),
            arraySlice(arrayReverseSort(o -> (wanted.3 != 'cherry_picks' AND o.4 = ask.4, o.5, o.3 <= ask.3, o.3, o.1.1), candidates), 1, if(wanted.1 = 3, 200, 1))) AS found
    FROM (
        SELECT repo, groupArrayIf((this, clue, landed_at, line, on_default), NOT is_ask) AS offers, groupArrayIf((this, clue, landed_at, line), is_ask) AS asks
        FROM (
            SELECT repo, this, landed_at, line, on_default, clue, clue.1 = 0 OR clue.3 != '' AS is_ask,
                cityHash64(clue.1, substring(clue.2, 1, if(clue.1 = 3, 7, 40))) AS meeting
            FROM ` + cluesSQL + ` ARRAY JOIN clues AS clue
            QUALIFY max(is_ask) OVER (PARTITION BY repo, meeting)
        ) GROUP BY repo, meeting
    ) ARRAY JOIN asks AS ask
) GROUP BY repo, asker.1
)`

// A clue is (kind, text, relation, ordinal, share). Kinds are 3 for a commit id, 2 for
// a number and 1 for a title; kind 0 matches nothing, and keeps a change that has no
// links. An offer has no relation, and share is how much of the change a clue stands for.
// A change from imported history offers nothing, and asks only by commit id.
const cluesSQL = `(
SELECT repo, $change AS this,
    if(empty(placings), toUInt32(ifNull(merged_at, 0)), placings[1].committed_at) AS landed_at,
    -- Where only tags hold a release branch, v1.2.3 and v1.2.4 are one line.
    if(branch != '', branch, extract(first_tag, '^\\D*\\d+\\.\\d+')) AS line,
    has(placings.off_default, false) AS on_default,
    arrayFilter(c -> c.2 != '' AND (c.1 != 2 OR c.2 != '0') AND (home = repo OR c.1 = 0 OR c.1 = 3 AND c.3 != ''), arrayConcat(
        arrayMap(id -> (3, id, '', 0, 1 / greatest(countEqual(placings.branch, branch), 1)), if(empty(placings), [sha], placings.sha)),
        arrayMap(id -> (3, id, '', 0, 1 / ifNull(commits, 1)), heads),
        [(2, toString(ifNull(pr, 0)), '', 0, 1.), (1, replaceRegexpOne(lower(title), '^` + emojiSQL + `', ''), '', 0, 1.), (1, if(forge = 'gitlab', concat('branch:', lower(source_branch)), ''), '', 0, 1.)],
        if($condition, arrayPushBack(arrayFlatten(arrayMap((r, i) -> [(3, r[4], r[1], i, share), (2, r[3], r[1], i, share),
                (1, replaceRegexpOne(replaceRegexpOne(lower(r[5]), '^` + emojiSQL + `', ''), '^merge branch \'(.*)\' into .*', 'branch:\\1'), r[1], i, share)],
            targets, arrayEnumerate(targets))), (0, toString(change_id), '', 0, 0.)), []))) AS clues
FROM (
    SELECT *,
        if(reverts_part OR is_revert AND match(title, '(?i)^[^"]*\\b(partial|partially|partly|(parts?|portions?|some|most|half) of)\\b'), 0., 1.) AS share,
        -- A change with no reference may still name its target in its title.
        multiIf(
            match(refs, '(^|\x1e)(reverts|cherry_picks)\x1f'),
            arraySlice(arrayDistinct(arrayFilter(r -> r[1] IN ('reverts', 'cherry_picks') AND r[2] IN ('', repo), $refs)), 1, 200),
            is_revert OR is_reland,
            [[if(is_reland, 'relands', 'reverts'), '', extract(title, '(?i)^' || ` + undoingSQL + ` || '(?:back |the |changes (?:in|from|of) |pr |merge |pull request |")*#?(\\d+)(?:\\W*$|\\W\\W)'), '',
                extract(title, '(?i)^' || ` + undoingSQL + ` || '"?(.*?)(?: \\(#\\d+\\))?"?$')]],
            match(title, '(?i)^\\[(release|backport|stable|v?\\d+\\.\\d)'),
            [['cherry_picks', '', '', '', replaceRegexpOne(title, '^\\[[^\\]]*\\](?: *: )? *', '')]],
            []) AS targets
    FROM $fold
)
)`

// undoingSQL matches the words that open the title of a revert or re-land.
const undoingSQL = `'` + emojiSQL + `(?:(?:revert(?:s|ing)?|re-?land|un-?revert)(?:\\([^)]*\\))?[: ]+(?:of )?)+'`

// emojiSQL matches the "🐛" or ":bug:" that starts a title, and that a revert may quote or leave out.
const emojiSQL = `(?::\\w+: *|[^[:ascii:]\\pL] *)*`

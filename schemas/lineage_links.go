package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// commitColumns tell apart the commits of one change, which the fold's own columns pool.
var commitColumns = []Column{
	{"placings", "Array(Tuple(sha String, branch String, off_default Bool, committed_at UInt32, position UInt32, tags Array(String)))",
		"groupUniqArrayIf((" + hexSHA("key") + ", branch, off_default, committed_at, position, " + unpack("tags") + "), is_commit)", "Each commit with its earliest releases"},
	{"heads", texts, "groupUniqArrayIf(" + hexSHA("other_sha") + ", is_commit AND parents > 1)", "The last commit of each merged branch"},
}

// linkedChanges is a query with a row for each change that meets the condition:
// its `repo`, the carried columns as the tuple `change`, and `links`, an array
// of (relation, target, is_partial) whose target has the same form as `change`.
//
// A join would fold twice. Instead each change offers its commit ids, number and
// title as clues and asks for those that its references give, and equal clues meet
// in one group. Every step stays within a repository, so a filter on repo reaches the index.
func linkedChanges(condition string, carried ...string) string {
	needed := slices.Concat([]string{"change_id"}, carried)
	var fields, values []string
	for _, name := range needed {
		column := columnNamed(name, foldedChanges.Columns, commitColumns, merges.Columns)
		fields = append(fields, name+" "+column.Type)
		if values = append(values, name); !slices.ContainsFunc(foldedChanges.Columns, named(name)) && !slices.ContainsFunc(commitColumns, named(name)) {
			values[len(values)-1] = column.Value
		}
	}
	change := fmt.Sprintf("CAST(tuple(%s), %s)", strings.Join(values, ", "), quote("Tuple("+strings.Join(fields, ", ")+")"))
	query := strings.NewReplacer("$change", change, "$condition", condition, "$refs", unpackFields("refs")).Replace(linksSQL)

	// Planning takes longer than running, and grows with every column, read or not.
	fold := foldedChanges
	fold.Columns = slices.DeleteFunc(slices.Concat(fold.Columns, commitColumns), func(column Column) bool {
		return !slices.Contains(strings.FieldsFunc(query+withHome, isNotInName), column.Name)
	})
	return strings.Replace(query, "$fold", strings.Replace(withHome, foldedChanges.Name, "("+fold.Select()+")", 1), 1)
}

func isNotInName(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }

func named(name string) func(Column) bool {
	return func(column Column) bool { return column.Name == name }
}

func columnNamed(name string, lists ...[]Column) Column {
	columns := slices.Concat(lists...)
	return columns[slices.IndexFunc(columns, named(name))]
}

// A clue is (kind, text, relation, ordinal, share). Kinds are 3 for a commit id, 2 for
// a number and 1 for a title, and the highest that matches settles a reference. An
// offer has no relation, and share is how much of its change the clue stands for.
// Kind 0 matches nothing, and keeps a change that has no links.
const linksSQL = `(
WITH groupArrayArray(found) AS matches
SELECT repo, any(asker) AS change,
    arrayDistinct(arrayMap(m -> (m.3, m.5, arraySum(o -> if(o.3 = m.3 AND o.5.1 = m.5.1, o.4, 0), matches) < 0.999),
        arrayFilter(m -> NOT arrayExists(o -> o.1 = m.1 AND o.2 > m.2, matches), matches))) AS links
FROM (
    SELECT repo, ask.1 AS asker, ask.2 AS wanted,
        arrayFilter(o -> o.1.1 != asker.1 AND if(wanted.1 = 3, startsWith(o.2.2, wanted.2),
            -- A backport is sometimes merged before its original.
            o.3 <= ask.3 + if(wanted.3 = 'cherry_picks', 7 * 86400, 0)), offers) AS candidates,
        -- One commit can land several changes. Otherwise a revert undoes the latest match
        -- on its own line, else on the default branch, where a backport has its original.
        arrayMap(o -> (wanted.4, wanted.1, wanted.3, o.2.5, o.1), if(wanted.1 = 3, candidates,
            arraySlice(arrayReverseSort(o -> (wanted.3 != 'cherry_picks' AND o.4 = ask.4, o.5, o.3 <= ask.3, o.3, o.1.1), candidates), 1, 1))) AS found
    FROM (
        SELECT repo, groupArrayIf((this, clue, landed_at, line, on_default), NOT is_ask) AS offers, groupArrayIf((this, clue, landed_at, line), is_ask) AS asks
        FROM (
            SELECT repo, this, landed_at, line, on_default, clue, clue.1 = 0 OR clue.3 != '' AS is_ask,
                cityHash64(clue.1, if(clue.1 = 3, substring(clue.2, 1, 7), clue.2)) AS meeting
            FROM (
                WITH
                    home = repo AS is_local,
                    arraySlice(arrayFilter(r -> r[1] IN ('reverts', 'cherry_picks') AND r[2] IN ('', repo), $refs), 1, 200) AS written,
                    extract(title, '(?i)^(?:re-?land|un-?revert)[: ]+"?(.*?)(?: \\(#\\d+\\))?"?$') AS relanded_title,
                    extract(title, '(?i)^(?:\\[(?:release|backport|stable|v?\\d+\\.\\d)[^\\]]*\\][: ]*)+(.*)') AS picked_title,
                    arrayConcat(written,
                        if(relanded_title != '' AND NOT is_revert, [['relands', '', extract(title, '#(\\d+)'), '', relanded_title]], []),
                        if(picked_title != '' AND empty(written), [['cherry_picks', '', '', '', picked_title]], [])) AS targets,
                    arrayCount(p -> p.branch = branch, placings) AS pieces
                SELECT repo, $change AS this,
                    if(empty(placings), toUInt32(ifNull(merged_at, 0)), arrayMin(placings.committed_at)) AS landed_at,
                    -- Where only tags hold a release branch, v1.2.3 and v1.2.4 are one line.
                    if(branch != '', branch, extract(first_tag, '^\\D*\\d+\\.\\d+')) AS line,
                    has(placings.off_default, false) AS on_default,
                    arrayFilter(c -> c.2 != '' AND (c.1 != 2 OR c.2 != '0') AND (is_local OR c.1 = 0 OR c.1 = 3 AND c.3 != ''), arrayConcat(
                        arrayMap(id -> (3, id, '', 0, 1 / greatest(pieces, 1)), if(empty(placings), [sha], placings.sha)),
                        arrayMap(id -> (3, id, '', 0, 1 / ifNull(commits, 1)), heads),
                        [(2, toString(ifNull(pr, 0)), '', 0, 1.), (1, lower(title), '', 0, 1.)],
                        if($condition, arrayPushBack(arrayFlatten(arrayMap((r, i) -> [(3, r[4], r[1], i, 0.), (2, r[3], r[1], i, 0.), (1, lower(r[5]), r[1], i, 0.)],
                            targets, arrayEnumerate(targets))), (0, toString(change_id), '', 0, 0.)), []))) AS clues
                FROM $fold
            ) ARRAY JOIN clues AS clue
            QUALIFY max(is_ask) OVER (PARTITION BY repo, meeting)
        ) GROUP BY repo, meeting
    ) ARRAY JOIN asks AS ask
) GROUP BY repo, asker.1
)`

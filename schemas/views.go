package schemas

import (
	"fmt"
	"slices"
)

// Views lists the tables that users query, each after those that it reads.
var Views = slices.Concat([]View{merges, mergeRefs, mergeCommands, mergeFiles, landings, batches, releases, deadLetters}, lineageViews)

// passOn declares columns that a view takes unchanged from its source.
func passOn(columns []Column) []Column {
	passed := slices.Clone(columns)
	for i := range passed {
		passed[i].Value = passed[i].Name
	}
	return passed
}

// withHome adds `home` to the folded changes: the repository that a change's
// number counts in, or ” when that is some other, unnamed one. Imported history
// gives itself away by lying off the mainline with a number that another change
// has, or that the repository is far from reaching.
const withHome = `(
    SELECT *, multiIf(
        other_repo != '', other_repo,
        pr IS NULL OR mainline OR is_reported, repo,
        max(mainline OR is_reported) OVER (PARTITION BY repo, forge, if(pr IS NULL, change_id, pr)), '',
        pr > 1000 + 2 * nullIf(maxIf(ifNull(pr, 0), mainline AND other_repo = '') OVER (PARTITION BY repo, forge), 0), '',
        repo) AS home
    FROM folded_changes
)`

// commonest is the SQL for the value that most of a repository's changes with the same key have, among those that meet a condition.
func commonest(value, condition, key string) string {
	counts := fmt.Sprintf("(sumMapIf([%s], [1], %s) OVER (PARTITION BY %s, repo))", value, condition, key)
	return fmt.Sprintf("%[1]s.1[indexOf(%[1]s.2, arrayMax(%[1]s.2))]", counts)
}

// A pull request can carry someone else's commits, so a login owns only the
// address that most of its changes have.
var withOwnAddress = "(SELECT *, NOT author_is_name AND author_email = " +
	commonest("author_email", "NOT author_is_name AND author_email != ''", "author") + " AS owns_address FROM " + withHome + ")"

var merges = View{
	Name:    "merges",
	Comment: "One row per change that landed: a pull request, merge request or Gerrit change, or a first-parent commit that names none.",
	From:    withOwnAddress,
	Columns: slices.Concat(passOn(foldedColumns), []Column{
		{"person", text, "if(author_is_name AND author_email != '', coalesce(nullIf(" + commonest("author", "owns_address", "author_email") + ", ''), author), author)",
			"For counting people: author, but a git name gives way to the login that has its address in this repository"},
		{"pr_repo", text, "if(pr IS NULL, '', home)", "The repository that pr counts in: repo, unless the change came with imported history; then its origin, or empty"},
		{"url", text, `multiIf(
    pr IS NULL OR home = '', '',
    forge = 'github' AND match(home, '^[^./]+/'), concat('https://github.com/', home, '/pull/', toString(assumeNotNull(pr))),
    forge = 'github' AND is_reported AND match(home, '^[^/]+/'), concat('https://', home, '/pull/', toString(assumeNotNull(pr))),
    forge = 'gitlab' AND match(home, '^[^/]*\\.[^/]*/'), concat('https://', home, '/-/merge_requests/', toString(assumeNotNull(pr))),
    forge = 'bitbucket' AND startsWith(home, 'bitbucket.org/'), concat('https://', home, '/pull-requests/', toString(assumeNotNull(pr))),
    forge = 'gitea' AND match(home, '^[^/]*\\.[^/]*/'), concat('https://', home, '/pulls/', toString(assumeNotNull(pr))),
    forge = 'gerrit', arrayFirst(t -> t.1 = 'Reviewed-on' AND match(t.2, '^https?://'), trailers).2,
    '')`, "The page of the pull request, where it is known"},
	}),
}

var mergeRefs = View{
	Name:    "merge_refs",
	Comment: "One row per reference from a change to an issue, a pull request or a commit.",
	From:    withHome + " ARRAY JOIN arrayDistinct(" + unpackFields("refs") + ") AS ref",
	Columns: slices.Concat(passOn(identityColumns), []Column{
		{"relation", text, "ref[1]", "closes, relates, depends_on, supersedes, reverts, cherry_picks or mentions"},
		{"target_repo", text, "multiIf(ref[2] != '', ref[2], ref[3] = '0', repo, home)", "The target's repository, for local references too. Empty for a number in imported history of unknown origin"},
		{"target_number", number, orNull("toUInt32OrZero(ref[3])"), "The issue or pull request"},
		{"target_sha", text, "ref[4]", "The commit, as short as it was written"},
		{"target_title", text, "ref[5]", "The title that a revert or cherry-pick quotes"},
	}),
}

var mergeCommands = View{
	Name:    "merge_commands",
	Comment: "One row per Prow command in a change's description.",
	From:    "folded_changes ARRAY JOIN " + unpackFields("commands") + " AS fields",
	Columns: slices.Concat(passOn(identityColumns), []Column{
		{"command", text, "fields[1]", "The command, without its slash"},
		{"args", text, "fields[2]", "The rest of the line"},
	}),
}

var mergeFiles = View{
	Name:    "merge_files",
	Comment: "One row per path that a change touched. Needs --files.",
	From:    "folded_changes ARRAY JOIN " + unpackFields("files") + " AS fields GROUP BY repo, pr, sha, change_id, fields[1]",
	Columns: slices.Concat(passOn(identityColumns), []Column{
		{"path", text, "fields[1]", "The path; the new one after a rename"},
		{"additions", number, "sum(toUInt32OrNull(fields[2]))", "Lines added; NULL for a binary file"},
		{"deletions", number, "sum(toUInt32OrNull(fields[3]))", "Lines removed; NULL for a binary file"},
	}),
}

var landings = View{
	Name:    "landings",
	Comment: "One row per commit that landed a change. A change may have several, and one commit may land several changes.",
	From:    "folded_changes ARRAY JOIN landings AS landing",
	Columns: slices.Concat(passOn(identityColumns[:2]), []Column{
		{"sha", text, "landing.sha", "The commit"},
	}, passOn(identityColumns[3:]), []Column{
		{"branch", text, "landing.branch", "The first loaded branch that holds the commit; empty if only a tag does"},
		{"mainline", flag, "landing.mainline", "On the first-parent line of that branch or tag"},
		{"committed_at", timestamp, orNull("landing.committed_at"), "The commit's time"},
	}),
}

var batches = View{
	Name:    "batches",
	Comment: "One row per set of pull requests that a merge queue tested together.",
	From:    "folded_changes WHERE notEmpty(batch) GROUP BY repo, arraySort(batch)",
	Columns: slices.Concat(passOn(identityColumns[:1]), []Column{
		{"prs", "Array(UInt32)", "min(batch)", "The members, in the order written"},
		{"size", "UInt32", "length(min(batch))", "How many were tested"},
		{"landed", "UInt32", "countIf(pr IS NULL OR has(batch, pr))", "How many of them are in merges"},
		{"branch", text, "max(branch)", "The branch that they landed on"},
		{"dialect", text, "min(dialect)", "The queue's convention"},
		{"first_merged_at", timestamp, "min(merged_at)", "When the first member landed"},
		{"merged_at", timestamp, "max(merged_at)", "When the last member landed"},
	}),
}

var releases = View{
	Name:    "releases",
	Comment: "One row per tag.",
	With:    renamesSQL,
	From: `(
    SELECT current_name(t.repo, 0) AS repo, name, argMax((retracted, sha, tagged_at, parents), as_of) AS tag
    FROM stored_tags AS t GROUP BY repo, name HAVING NOT tag.1 AND NOT is_swept(repo, max(as_of))
)`,
	Columns: slices.Concat(passOn(identityColumns[:1]), []Column{
		{"tag", text, "name", "The tag's name"},
		{"sha", text, hexSHA("tag.2"), "The tagged commit"},
		{"tagged_at", timestamp, orNull("tag.3"), "The tag's time, or its commit's if it has none"},
		{"parents", texts, unpack("tag.4"), "The nearest tags in its history. Of several tags on one commit, the oldest stands for all, here and in merges"},
	}),
}

var deadLetters = View{
	Name:    "dead_letters",
	Comment: "One row per input that was refused.",
	From:    Refusals.Name + " FINAL",
	Columns: []Column{
		{"id", text, "id", "Names it for `mergehouse dead-letters`"},
		{"repo", text, "repo", "The repository, if known"},
		{"source", text, "source", "The source, if known"},
		{"origin", text, "origin", "Where the input is: a file and line, or a topic, partition and offset"},
		{"reason", text, "reason", "Why it was refused"},
		{"payload", text, "payload", "The input, up to 4 MiB of it"},
		{"size", "UInt64", "size", "The input's whole length in bytes"},
		{"refused_at", timestamp, "refused_at", "When it was last refused"},
	},
}

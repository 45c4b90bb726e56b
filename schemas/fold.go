package schemas

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// foldSteps decide which change each observation belongs to. Every step looks
// only at the set of stored rows, never at their order of arrival, and every
// window is within one repository, so a filter on repo reaches the table's index.
//
// Each is a view, named for its file. As parts of one query they take ClickHouse
// ten times as long to plan.
//
//go:embed sql/fold_*.sql
var foldSteps embed.FS

func foldStatements() (statements []string) {
	files, _ := fs.Glob(foldSteps, "sql/*") // in order of name
	for i, file := range files {
		query, _ := foldSteps.ReadFile(file)
		with := ""
		if i == 0 {
			with = "WITH " + renamesSQL
		}
		statements = append(statements, fmt.Sprintf("CREATE OR REPLACE VIEW %s AS (%s%s) COMMENT 'Internal: a step of the fold.'", strings.TrimSuffix(path.Base(file), ".sql"), with, query))
	}
	return statements
}

// best takes a value from the highest-ranked observation that meets a condition.
func best(value, condition string) string {
	return fmt.Sprintf("argMaxIf(%s, rank, %s)", value, condition)
}

// known takes the best value that is not blank.
func known(column string) string {
	return best(column, column+" != defaultValueOfArgumentType("+column+")")
}

// described takes a value from the best observation that has a description, so
// that all that was read from one text stays together and an edit replaces it whole.
func described(value string) string { return "argMax(" + value + ", text_rank)" }

// pooled joins the packed lists of all observations that meet a condition.
func pooled(column, condition string) string {
	return fmt.Sprintf("arrayStringConcat(arraySort(groupArrayIf(%s, %s)))", column, condition)
}

func distinct(packed string) string { return "arrayDistinct(" + unpack(packed) + ")" }

// reported prefers the forge's list to the one that the text's commands ask for.
func reported(column string) string {
	return unpack(fmt.Sprintf("if(max(knows_%s), %s, %s)", column, best(column, "knows_"+column), described(column)))
}

// The columns of `merges` that come straight out of the fold.
var (
	identityColumns = []Column{
		{"repo", text, "repo", "The repository, in lower case: owner/name on GitHub, host/path elsewhere"},
		{"pr", number, orNull("pr"), "The number of the pull request, merge request or Gerrit change. Not unique: see change_id"},
		{"sha", text, hexSHA("if(max(is_commit), " + best("key", "is_commit") + ", " + known("other_sha") + ")"),
			"The commit that landed it: the last one, on the default branch if it is there. Until git is loaded, the one that the forge reports"},
		{"change_id", "UInt64", "cityHash64(repo, pr, identity)", "Unique to the row, for joins. It can change when more is loaded, so do not store it"},
	}
	foldedColumns = slices.Concat(identityColumns, []Column{
		{"branch", text, "argMaxIf(branch, (is_commit, rank), branch != '')", "The branch that it landed on; empty if only a tag holds it"},
		{"mainline", flag, "max(mainline) OR (max(is_pull) AND NOT max(is_commit))", "On the first-parent line of its branch or tag. True for a pull request whose commits are not loaded"},
		{"dialect", text, "if(max(is_commit AND claimed_number = 0), " + best("dialect", "is_commit AND claimed_number = 0") + ", " + best("if(claimed_number > 0, 'github', dialect)", "true") + ")",
			"The convention that its message follows, such as submit-queue, github or squash. git and direct name no pull request"},
		{"sources", texts, "arraySort(groupUniqArrayArray(if(is_commit, commit_sources, [source])))", "Where it was seen: git, log, dump, api, webhook, archive"},

		{"title", text, known("title"), "The change's own title, not the merge subject"},
		{"body", text, described("substring(text, body_start + 1, body_length)"), "Its description"},
		{"sections", "Map(String, String)", "CAST(" + described("arrayMap(f -> (f[1], substring(text, toUInt32OrZero(f[2]) + 1, toUInt32OrZero(f[3]))), "+unpackFields("sections")+")") + ", 'Map(String, String)')",
			"Template heading to answer"},
		{"source_branch", text, known("source_branch"), "The branch that was merged"},

		{"author", text, known("author"), "Who wrote it: a login where one is known, else the git name after .mailmap"},
		{"author_email", text, known("author_email"), "The author's address, after .mailmap"},
		{"raw_author", text, best(`extract(commit_author, '\x1e([^\x1f]*)\x1f')`, "is_commit"), "The landing commit's author as written, where .mailmap changed it"},
		{"company", text, known("company"), "The author's company, by the configured e-mail domains"},
		{"is_bot", flag, best("is_bot", "author != ''"), "The author is a robot. A robot that only merged it does not count"},
		{"merged_by", text, known("merged_by"), "Who or what merged it"},
		{"co_authors", texts, distinct(pooled("co_authors", "is_commit") + " || " + best("co_authors", "is_pull AND note_state != 'unknown'")), "Other authors, from trailers and the merged branch"},
		{"reviewers", texts, distinct(best("reviewers", "knows_reviews") + " || " + pooled("reviewers", "NOT is_pull")), "Who reviewed or approved it"},

		{"merged_at", timestamp, orNull("if(max(merged_at) > 0, argMaxIf(merged_at, (note_state != 'unknown', rank), merged_at > 0), " + best("committed_at", "is_commit") + ")"), "When it landed: the forge's time, else the commit's"},
		{"created_at", timestamp, orNull(known("created_at")), "When the pull request was opened. Needs a GitHub source"},
		{"first_commit_at", timestamp, orNull("coalesce(" + orNull(known("first_commit_at")) + ", if(uniqExactIf(key, is_commit AND NOT off_default AND parents = 1) > 1, minIf(authored_at, is_commit), 0))"),
			"The author date of its earliest commit. NULL where history cannot tell, as after a squash"},
		{"first_review_at", timestamp, orNull(best("first_review_at", "knows_reviews")), "Its first review by another person. Needs GitHub's API"},
		{"approved_at", timestamp, orNull(best("approved_at", "knows_reviews")), "Its first approval. Needs GitHub's API"},
		{"enqueued_at", timestamp, orNull(known("enqueued_at")), "When it entered GitHub's merge queue. Needs GitHub's API"},

		{"batch", "Array(UInt32)", "arrayMap(n -> toUInt32OrZero(n), " + unpack(known("batch")) + ")", "The numbers tested together, in the order written; empty if none"},
		{"release_note", text, described("release_note"), "The release note, when note_state is text"},
		{"note_state", text, described("note_state"), "text, none, empty, absent, or unknown when no description was available"},
		{"action_required", flag, described("action_required") + " OR has(" + reported("labels") + ", 'release-note-action-required')", "The note or a label asks users to act"},
		{"labels", texts, reported("labels"), "The forge's labels, else those that commands in the text ask for"},
		{"sigs", texts, labelled("sig"), "Labels that start with sig/, without it"},
		{"kinds", texts, labelled("kind"), "Labels that start with kind/, without it"},
		{"areas", texts, labelled("area"), "Labels that start with area/, without it"},
		{"assignees", texts, reported("assignees"), "The forge's assignees, else those of /assign"},
		{"mentions", texts, unpack(described("mentions")), "Logins mentioned in the text"},
		{"teams", texts, unpack(described("teams")), "Teams mentioned in the text, as org/team"},
		{"trailers", "Array(Tuple(key String, value String))", "arrayDistinct(arrayMap(f -> (f[1], f[2]), " + unpackFields(pooled("trailers", "NOT is_pull")+" || "+best("trailers", "is_pull AND note_state != 'unknown'")) + "))",
			"Trailers such as Signed-off-by"},
		{"type", text, best("type", "title_length > 0"), "The Conventional Commits type, such as feat"},
		{"scope", text, best("scope", "title_length > 0"), "The Conventional Commits scope"},
		{"breaking", flag, described("breaking") + " OR " + best("breaking", "title_length > 0"), "Marked as breaking, by Conventional Commits"},
		{"tracker_keys", texts, unpack(described("tracker_keys")), "Keys of other trackers, such as PROJ-123"},

		{"commits", number, orNull("coalesce(" + orNull(known("commits")) + ", " + orNull("if(uniqExactIf(key, is_commit AND NOT off_default) > 1, uniqExactIf(key, is_commit AND NOT off_default), 0)") + ", max(dialect = 'direct'))"),
			"How many commits it had. NULL where history cannot tell, as after a squash"},
		{"additions", number, size("additions"), "Lines added. Needs --files or a GitHub source"},
		{"deletions", number, size("deletions"), "Lines removed. Needs --files or a GitHub source"},
		{"changed_files", number, "if(max(is_pull AND counts_files), " + best("changed_files", "counts_files") + ", if(max(counts_files), greatest(max(changed_files), length(" + distinct("replaceRegexpAll("+landedFiles+`, '\x1f[^\x1e]*', '')`) + ")), NULL))",
			"Files changed. Needs --files or a GitHub source"},
		{"is_revert", flag, described("is_revert") + " OR " + best("is_revert", "title_length > 0"), "It undoes another change"},
		{"is_reland", flag, described("is_reland") + " OR " + best("is_reland", "title_length > 0"), "It brings back a change that was reverted"},
		{"first_tag", text, `argMinIf(extract(tags, '^[^\x1e]*'), (tagged_at, tags), tags != '')`, "The first release that contains it; empty if none does yet"},
		{"released_at", timestamp, orNull("minIf(tagged_at, tags != '')"), "The time of first_tag"},
		{"earliest_tags", texts, distinct(pooled("tags", "true")), "The first release that contains it on each line of releases. Their descendants contain it too"},
	})
)

var landedFiles = "arrayStringConcat(" + onePlace("files") + ")"

// onePlace lists a column for a change's commits on the default branch, or for
// its last commit elsewhere if it has none there.
func onePlace(column string) string {
	return fmt.Sprintf("if(max(is_commit AND has_diff AND NOT off_default), arraySort(groupArrayIf(%[1]s, is_commit AND has_diff AND NOT off_default)), [%[2]s])",
		column, best(column, "has_diff AND is_commit"))
}

// size is the forge's figure, else the sum over the change's commits.
func size(column string) string {
	return fmt.Sprintf("if(max(has_diff AND is_pull), %s, if(max(has_diff), arraySum(%s), NULL))", best(column, "has_diff"), onePlace(column))
}

func labelled(prefix string) string {
	return fmt.Sprintf("arrayMap(l -> substring(l, %d), arrayFilter(l -> startsWith(l, '%s/'), %s))", len(prefix)+2, prefix, reported("labels"))
}

// foldedChanges has one row for each change, with its child rows still inside.
var foldedChanges = View{
	Name:    "folded_changes",
	Comment: "Internal: the fold of stored_observations that the other views unpack.",
	From:    "fold_6_identities GROUP BY repo, pr, identity",
	Columns: slices.Concat(foldedColumns, []Column{
		{"forge", text, best("if(claimed_number > 0, 'github', forge)", "true"), "Who handed out the number"},
		{"other_repo", text, "if(identity = 0, '', max(other_repo))", "The repository that the text gives the number to, if not this one"},
		{"is_reported", flag, "max(is_pull)", "A forge knows it as this repository's pull request"},
		{"author_is_name", flag, best("author_is_name", "author != ''"), "The author is a git name and no login"},
		{"landings", "Array(Tuple(sha String, branch String, mainline Bool, committed_at UInt32))",
			"groupUniqArrayIf((" + hexSHA("key") + ", branch, mainline, committed_at), is_commit)", "Its commits"},
		// A forge's description replaces the copy in a merge message. A commit's own
		// words still count, since GitHub acts on them too.
		{"refs", text, "concat(" + described("refs") + ", " + best("links", "knows_links") + ", " +
			"if(max(is_pull AND note_state != 'unknown'), " + pooled("refs", "is_commit AND (parents = 1 OR note_state = 'unknown')") + ", " + pooled("refs", "is_commit") + " || " + best("refs", "is_pull") + "))", "Packed references"},
		{"commands", text, described("commands"), "Packed commands"},
		{"files", text, "if(max(files != '' AND is_commit), " + landedFiles + ", " + known("files") + ")", "Packed paths"},
	}),
}

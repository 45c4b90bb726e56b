package boards

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The dashboard variables, and the values of theirs that name nothing.
const (
	RepoVariable   = "repo"
	BranchVariable = "branch"
	BotsVariable   = "bots"

	// Everything selects all repositories or branches. No git ref can be called so.
	Everything   = "~all"
	BotsIncluded = "included"
	BotsExcluded = "excluded"
	BotsOnly     = "only"
)

// placeholder is where Grafana puts a variable. Percent-encoding is its only
// format that lets neither a quote nor a backslash into a string.
func placeholder(variable string) string { return "${" + variable + ":percentencode}" }

// chosen is the condition that a column has one of its variable's values. Grafana
// writes several as {a,b}, so each value is percent-encoded once more: see [Choices].
func chosen(column string) string {
	return fmt.Sprintf("('%[2]s' = '%[3]s' OR has(arrayMap(v -> decodeURLComponent(v), extractAll(decodeURLComponent('%[2]s'), '[^{,}]+')), %[1]s))",
		column, placeholder(column), Everything)
}

// Choices is the query of a variable's values and their labels.
func Choices(variable string) string {
	names := "SELECT DISTINCT repo AS name FROM merges"
	if variable == BranchVariable {
		names = fmt.Sprintf("SELECT branch AS name FROM merges WHERE %[1]s UNION DISTINCT SELECT branch FROM backports WHERE %[1]s", "branch != '' AND "+chosen(RepoVariable))
	}
	return "SELECT replaceAll(encodeURLComponent(name), '%2F', '/') AS value, name FROM (" + names + ") ORDER BY name"
}

// facts are what the panels use of each row of `merges`, where that is not a plain column.
// A merged_at of 1970 is unknown, so that only a range of all time holds it.
var facts = []struct{ name, value string }{
	{"merged_at", "ifNull(m.merged_at, toDateTime(0, 'UTC'))"},
	{"pr", "ifNull(m.pr, 0)"},
	{"person_id", "if(person = '', 0, cityHash64(person))"}, // groups twice as fast
	{"company", `if(m.company != '', m.company, lower(extract(author_email, '@([^@]+)\\z')))`},
	{"kinds", kindsOrType},
	{"purpose", "multiIf(empty(" + kindsOrType + "), 'unknown', hasAny(" + kindsOrType + ", ['bug', 'fix', 'regression']), 'fix', " +
		"hasAny(" + kindsOrType + ", ['feature', 'feat', 'enhancement']), 'feature', 'other')"},
	{"areas", "if(empty(m.areas) AND scope != '', [scope], m.areas)"},
	{"lines", "additions + deletions"},
	{"batch_size", "if(notEmpty(batch), length(batch), dialect IN ('submit-queue', 'homu', 'bors-ng'))"},
	{"is_queued", "notEmpty(batch) OR enqueued_at IS NOT NULL OR dialect IN ('submit-queue', 'homu', 'bors-ng', 'prow', 'merge-queue')"},
	{"action_required", "m.action_required OR breaking"},
	{"is_revert", "m.is_revert AND NOT is_reland"},
	{"lead_seconds", secondsBetween("first_commit_at", "m.merged_at")},
	{"open_seconds", secondsBetween("created_at", "m.merged_at")},
	{"review_seconds", secondsBetween("created_at", "first_review_at")},
	{"queue_seconds", secondsBetween("enqueued_at", "m.merged_at")},
	{"revert_seconds", secondsBetween("m.merged_at", "if(reverted_at < m.merged_at, m.merged_at, reverted_at)")},
}

const (
	kindsOrType  = "if(empty(m.kinds) AND type != '', [type], m.kinds)"
	plainColumns = "repo branch mainline change_id url title person is_bot reviewers sigs note_state first_tag released_at"
)

// secondsBetween is NULL where a time is unknown, or where clocks disagree on the order.
func secondsBetween(from, to string) string {
	return fmt.Sprintf("if(%[2]s >= %[1]s, toUInt32(%[2]s - %[1]s), NULL)", from, to)
}

// columnsFor lists the columns that some SQL names. The server plans every column
// of a WITH query again each time that it is named, used or not.
func columnsFor(sql string) string {
	words := strings.FieldsFunc(sql, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
	columns := slices.DeleteFunc(strings.Fields(plainColumns), func(name string) bool { return !slices.Contains(words, name) })
	for _, fact := range facts {
		if slices.Contains(words, fact.name) {
			columns = append(columns, fact.value+" AS "+fact.name)
		}
	}
	return strings.Join(columns, ", ")
}

// Query returns the panel's whole SQL over the public tables, with Grafana's macros
// and variables in it. It defines, for [Panel.SQL]:
//
//	of_repos   the changes of the chosen repositories, with their facts
//	history    those of the chosen branches and authors, at any time
//	changes    those in the time range
//	copies     the chosen backports in the time range; a cherry-pick of several changes is one
//	span       the first and last time of changes
//	period     day, week, month, quarter or year: what gives at most about 60 bars
//	period_of  the start of a time's period
func (p Panel) Query() string {
	const inRange = "merged_at >= $__fromTime AND merged_at <= $__toTime"
	bots := "'" + placeholder(BotsVariable) + "'"
	selected := fmt.Sprintf("%s AND (%[2]s != '%[3]s' OR NOT is_bot) AND (%[2]s != '%[4]s' OR is_bot)", chosen(BranchVariable), bots, BotsExcluded, BotsOnly)
	return fmt.Sprintf(`WITH
    of_repos AS (SELECT %[1]s FROM merges AS m WHERE %[2]s),
    history AS (SELECT * FROM of_repos WHERE %[3]s),
    changes AS (SELECT * FROM history WHERE %[4]s),
    copies AS (SELECT * FROM (
        SELECT repo, branch, is_bot, ifNull(min(b.merged_at), toDateTime(0, 'UTC')) AS merged_at, %[5]s AS backport_seconds
        FROM backports AS b WHERE %[2]s GROUP BY repo, change_id, branch, is_bot) WHERE %[3]s AND %[4]s),
    assumeNotNull((SELECT (min(merged_at), max(merged_at)) FROM changes WHERE merged_at > 0)) AS span,
    (span.2 - span.1) / 86400 AS days,
    multiIf(days <= 60, 'day', days <= 420, 'week', days <= 1830, 'month', days <= 5480, 'quarter', 'year') AS period,
    (t -> toDateTime(dateTrunc(period, t), 'UTC')) AS period_of
%[6]s`, columnsFor("branch is_bot merged_at "+p.SQL), chosen(RepoVariable), selected, inRange, secondsBetween("min(original_merged_at)", "min(b.merged_at)"), p.SQL)
}

// Selection is a setting of the filters. The zero value selects all that has happened.
type Selection struct {
	Repos, Branches []string
	From, To        time.Time
	WithoutBots     bool
}

// Expand does to a query what Grafana would.
func (s Selection) Expand(query string) string {
	bots, to := BotsIncluded, "now()"
	if s.WithoutBots {
		bots = BotsExcluded
	}
	if !s.To.IsZero() {
		to = dateTime(s.To)
	}
	return strings.NewReplacer(
		placeholder(RepoVariable), encodeList(s.Repos), placeholder(BranchVariable), encodeList(s.Branches), placeholder(BotsVariable), bots,
		"$__fromTime", dateTime(s.From), "$__toTime", to,
	).Replace(query)
}

func dateTime(t time.Time) string {
	return fmt.Sprintf("toDateTime(%d)", min(max(t.Unix(), 0), 1<<32-1))
}

func encodeList(values []string) string {
	if len(values) == 0 {
		return Everything
	}
	var encoded []string
	for _, value := range values {
		encoded = append(encoded, url.PathEscape(value))
	}
	return url.PathEscape("{" + strings.Join(encoded, ",") + "}")
}

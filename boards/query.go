package boards

import (
	"fmt"
	"net/url"
	"strings"
	"time"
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
func Choices(variable, table string) string {
	rows := "kind = 'change'"
	if variable == BranchVariable {
		rows = "branch != '' AND " + chosen(RepoVariable)
	}
	return fmt.Sprintf("SELECT replaceAll(encodeURLComponent(name), '%%2F', '/') AS value, name FROM (SELECT DISTINCT toString(%s) AS name FROM %s WHERE %s) ORDER BY name",
		variable, table, rows)
}

// Query returns the panel's whole SQL over a table of snapshot rows, with Grafana's
// macros and variables in it. It defines, for [Panel.SQL]:
//
//	of_repos   every row of the chosen repositories
//	history    the changes of the chosen repositories, branches and authors, at any time
//	changes    those in the time range
//	backports  the chosen backports in the time range
//	receipts   a row for each chosen repository
//	span       the first and last time of changes
//	period     day, week, month, quarter or year: what gives at most about 60 bars
//	period_of  the start of a time's period
func (p Panel) Query(table string) string {
	const inRange = "merged_at >= $__fromTime AND merged_at <= $__toTime"
	bots := "'" + placeholder(BotsVariable) + "'"
	return fmt.Sprintf(`WITH
    of_repos AS (SELECT * FROM %[1]s WHERE %[2]s),
    selected AS (SELECT * FROM of_repos WHERE %[3]s AND (%[4]s != '%[5]s' OR NOT is_bot) AND (%[4]s != '%[6]s' OR is_bot)),
    history AS (SELECT * FROM selected WHERE kind = 'change'),
    changes AS (SELECT * FROM history WHERE %[7]s),
    backports AS (SELECT * FROM selected WHERE kind = 'backport' AND %[7]s),
    receipts AS (SELECT * FROM of_repos WHERE kind = 'receipt'),
    assumeNotNull((SELECT (min(merged_at), max(merged_at)) FROM changes WHERE merged_at > 0)) AS span,
    (span.2 - span.1) / 86400 AS days,
    multiIf(days <= 60, 'day', days <= 420, 'week', days <= 1830, 'month', days <= 5480, 'quarter', 'year') AS period,
    (t -> toDateTime(dateTrunc(period, t), 'UTC')) AS period_of
%[8]s`, table, chosen(RepoVariable), chosen(BranchVariable), bots, BotsExcluded, BotsOnly, inRange, p.SQL)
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

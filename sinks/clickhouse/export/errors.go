package export

import (
	"errors"
	"regexp"
	"strings"

	ch "github.com/ClickHouse/clickhouse-go/v2"
)

const maxMessageRunes = 400

var (
	// afterCause starts the part of a message that repeats the query or lists the grammar.
	afterCause = regexp.MustCompile(`(?s)[.:, ]*(\b[Ii]n scope |Expected one of:|\b[Ww]hile (executing|processing) |Stack trace|\([A-Z_]+\) \(version ).*`)
	suggestion = regexp.MustCompile(`Maybe you meant:? (\[.*?\]|[^?]*\?)`)
)

// advice says what to do next, by the codes of ClickHouse's src/Common/ErrorCodes.cpp.
var advice = map[int32]string{
	47:  "DESCRIBE lists a table's columns",                                // UNKNOWN_IDENTIFIER
	60:  "SHOW TABLES lists the tables",                                    // UNKNOWN_TABLE
	81:  "run `mergehouse backfill` first, or correct the DSN",             // UNKNOWN_DATABASE
	164: "query is read-only, and a server takes settings only in its DSN", // READONLY
	456: "pass it as --param NAME=VALUE",                                   // UNKNOWN_QUERY_PARAMETER
	516: "check the user and password in --clickhouse",                     // AUTHENTICATION_FAILED
}

// Refusal is a query that would not or could not be run, as against a failed connection.
type Refusal struct{ message string }

func (r Refusal) Error() string { return r.message }

// shorten cuts a server's exception down to its cause and what to do about it.
func shorten(err error) error {
	exception, refused := errors.AsType[*ch.Exception](err)
	if !refused {
		return err
	}
	cause, _, _ := strings.Cut(afterCause.ReplaceAllString(exception.Message, ""), "\n\n")
	cause = strings.Join(strings.Fields(suggestion.ReplaceAllString(cause, "")), " ")
	if runes := []rune(cause); len(runes) > maxMessageRunes {
		cause = string(runes[:maxMessageRunes]) + "…"
	}
	cause = strings.TrimRight(cause, ".: ")
	if hint := suggestion.FindString(exception.Message); hint != "" {
		cause += ". " + hint
	} else if next, known := advice[exception.Code]; known {
		cause += "; " + next
	}
	return Refusal{cause}
}

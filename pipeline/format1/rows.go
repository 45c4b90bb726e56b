// Package format1 reads what the first stored format left in tables and in the
// records topic, as today's records. Nothing is written with it.
package format1

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// The tables whose rows are now records.
const (
	Observations = "stored_observations"
	Tags         = "stored_tags"
	Sweeps       = "stored_sweeps"
)

// Row is one row of any table, by column name. A column that it lacks is zero.
// Times are Unix seconds, or microseconds where they order rows, commit ids are
// binary, and a list is a string of items that end in \x1e, with \x1f between fields.
type Row interface {
	Text(column string) string
	Number(column string) uint64
}

// ContinuesRecord reports a row that holds a further change of the row before it.
func ContinuesRecord(row Row) bool { return row.Number("part") > 0 }

// Append adds a row of a table to records. The parts of a commit must come in order.
func Append(records []schemas.Record, table string, columns Row) ([]schemas.Record, error) {
	r := row{columns}
	event := schemas.Event{Format: schemas.EventFormat, Source: schemas.SourceGit, Repo: r.Text("repo"), AsOf: r.instant("as_of"), Retracted: r.flag("retracted")}
	switch table {
	case Observations:
		return r.appendObservation(records, event)
	case Tags:
		event.Kind, event.Tag = schemas.KindTag, &schemas.Tag{Name: r.Text("name"), SHA: r.sha("sha"), TaggedAt: r.second("tagged_at"), Parents: r.list("parents")}
	case Sweeps:
		event.Kind = schemas.KindSweep
	case "stored_names":
		event.Kind, event.RepoID, event.NamedAt = schemas.KindName, r.Number("repo_id"), r.instant("named_at")
	case "stored_dead_letters":
		event.Kind, event.Source = schemas.KindDeadLetter, r.Text("source")
		event.DeadLetter = &schemas.DeadLetter{Origin: r.Text("origin"), Reason: r.Text("reason"), Payload: []byte(r.Text("payload")), Size: int64(r.Number("size"))}
	default:
		return nil, fmt.Errorf("format 1 has no table %.40q", table)
	}
	return append(records, schemas.Record{Event: event}), nil
}

type row struct{ Row }

func (r row) appendObservation(records []schemas.Record, event schemas.Event) ([]schemas.Record, error) {
	event.Source, event.RepoID = r.Text("source"), r.Number("repo_id")
	version := uint16(r.Number("parser"))
	if ContinuesRecord(r) {
		// A table also keeps the extra parts of an earlier reading, which no longer count.
		if last := len(records) - 1; last >= 0 && len(records[last].Changes) == int(r.Number("part")) && records[last].Parser == version {
			if first := &records[last].Event; first.Commit != nil && first.Commit.SHA == r.sha("key") && first.Source == event.Source && first.AsOf.Equal(event.AsOf) {
				records[last].Changes = append(records[last].Changes, r.change())
			}
		}
		return records, nil
	}
	if event.RepoID != 0 {
		event.NamedAt = schemas.NotNamed // the sightings of names have rows of their own
	}
	switch raw := r.excerpt(0, r.Number("raw_length")); r.Number("kind") {
	case 1:
		event.Kind, event.Commit = schemas.KindCommit, r.commit(raw)
	case 2:
		event.Kind, event.Pull = schemas.KindPull, new(schemas.Pull)
		if err := json.Unmarshal([]byte(r.Text("pull")), event.Pull); err != nil {
			return nil, fmt.Errorf("pull request %s#%d: %w", event.Repo, r.Number("number"), err)
		}
		if event.Pull.Body != nil {
			event.Pull.Body = &raw
		}
	default:
		event.Kind, event.Text = schemas.KindText, raw
	}
	record := schemas.Record{Event: event, Parser: version}
	if r.Text("dialect") != "" {
		record.Changes = []schemas.Change{r.change()}
	}
	return append(records, record), nil
}

func (r row) commit(message string) *schemas.Commit {
	var authors, committers [2]schemas.Person
	copy(authors[:], r.people("commit_author"))
	copy(committers[:], r.people("committer"))
	commit := &schemas.Commit{
		SHA: r.sha("key"), Parents: int(r.Number("parents")), Message: message,
		Author: authors[0], RawAuthor: authors[1], Committer: committers[0],
		AuthoredAt: r.second("authored_at"), CommittedAt: r.second("committed_at"),
		Branch: r.Text("branch"), OffDefault: r.flag("off_default"), Mainline: r.flag("mainline"), Position: r.count("position"),
		Tags: r.list("tags"), TaggedAt: r.second("tagged_at"), Revised: true,
	}
	if head := r.sha("other_sha"); head != "" {
		commit.Merged = &schemas.MergedBranch{Head: head, Commits: r.count("commits"), FirstCommitAt: r.second("first_commit_at"), Authors: r.people("branch_authors")}
	}
	if r.flag("has_diff") {
		commit.Diff = &schemas.Diff{Additions: r.count("additions"), Deletions: r.count("deletions"), ChangedFiles: r.count("changed_files")}
		commit.Diff.Files = items(r, "files", func(f fields) schemas.File {
			return schemas.File{Path: f[0], Additions: number(f[1]), Deletions: number(f[2]), Binary: f[1] == ""}
		})
	}
	return commit
}

func (r row) change() schemas.Change {
	pair := func(f fields) schemas.Pair { return schemas.Pair{Key: f[0], Value: f[1]} }
	change := schemas.Change{
		Dialect: r.Text("dialect"), Number: r.count("number"), Forge: schemas.Forge(r.Text("forge")), NumberRepo: r.Text("number_repo"),
		Fingerprint: r.Number("fingerprint") | r.Number("twin"), // a row has only one of them
		Title:       r.excerpt(r.Number("title_start"), r.Number("title_length")), Body: r.excerpt(r.Number("body_start"), r.Number("body_length")),
		Sections: items(r, "sections", func(f fields) schemas.Pair {
			return schemas.Pair{Key: f[0], Value: r.excerpt(uint64(number(f[1])), uint64(number(f[2])))}
		}),
		SourceBranch: r.Text("source_branch"), Author: r.Text("author"), AuthorIsName: r.flag("author_is_name"), AuthorEmail: r.Text("author_email"),
		Company: r.Text("company"), IsBot: r.flag("is_bot"), MergedBy: r.Text("merged_by"),
		CoAuthors: r.list("co_authors"), Reviewers: r.list("reviewers"), Assignees: r.list("assignees"), Mentions: r.list("mentions"), Teams: r.list("teams"),
		Batch:       items(r, "batch", func(f fields) uint32 { return number(f[0]) }),
		ReleaseNote: r.Text("release_note"), NoteState: schemas.NoteState(r.Text("note_state")), ActionRequired: r.flag("action_required"),
		Labels: r.list("labels"), Commands: items(r, "commands", pair), Trailers: items(r, "trailers", pair),
		Refs: items(r, "refs", func(f fields) schemas.Ref {
			return schemas.Ref{Relation: schemas.Relation(f[0]), Repo: f[1], Number: number(f[2]), SHA: f[3], Title: f[4]}
		}),
		IsRevert: r.flag("is_revert"), IsReland: r.flag("is_reland"),
		Type: r.Text("type"), Scope: r.Text("scope"), Breaking: r.flag("breaking"), TrackerKeys: r.list("tracker_keys"),
	}
	parser.ReadUndoing(&change, r.Text("text"))
	return change
}

func (r row) flag(column string) bool    { return r.Number(column) != 0 }
func (r row) count(column string) uint32 { return uint32(r.Number(column)) }
func (r row) sha(column string) string   { return hex.EncodeToString([]byte(r.Text(column))) }

func (r row) second(column string) time.Time  { return unixMicro(r.Number(column) * 1e6) }
func (r row) instant(column string) time.Time { return unixMicro(r.Number(column)) }

func unixMicro(microseconds uint64) time.Time {
	if microseconds == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(microseconds)).UTC()
}

func (r row) excerpt(start, length uint64) string {
	text := r.Text("text")
	text = text[min(start, uint64(len(text))):]
	return text[:min(length, uint64(len(text)))]
}

func (r row) list(column string) []string {
	return items(r, column, func(f fields) string { return f[0] })
}

func (r row) people(column string) []schemas.Person {
	return items(r, column, func(f fields) schemas.Person { return schemas.Person{Name: f[0], Email: f[1]} })
}

// fields are those of one item of a list.
type fields [5]string

func items[T any](r row, column string, read func(fields) T) (list []T) {
	for rest := r.Text(column); rest != ""; {
		var item string
		var f fields
		item, rest, _ = strings.Cut(rest, "\x1e")
		for i := 0; item != "" && i < len(f); i++ {
			f[i], item, _ = strings.Cut(item, "\x1f")
		}
		list = append(list, read(f))
	}
	return list
}

func number(digits string) uint32 {
	value, _ := strconv.ParseUint(digits, 10, 32)
	return uint32(value)
}

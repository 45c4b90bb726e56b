package schemas

import (
	"reflect"
	"slices"
)

// Version is the schema's version. Raise it with any change to a table or view.
const Version = 2

// The tables that hold what the sources said, and how far they were read.
var (
	Records = &Table{
		Name: "stored_records", Comment: "What each source last said about each commit, pull request, text or tag.",
		Key: "repo, kind, place, id", Version: "version", Row: reflect.TypeFor[RecordRow](),
		Derived: []string{
			"version UInt128 MATERIALIZED bitShiftLeft(toUInt128(as_of), 64) + bitShiftLeft(toUInt64(parser), 32) + digest COMMENT 'Orders the readings of one key'",
			"size UInt32 MATERIALIZED length(record) COMMENT 'The bytes of record, to plan a fold'",
			"INDEX by_handle handle TYPE bloom_filter(0.001) GRANULARITY 8",
		},
	}
	Names = &Table{
		Name: "stored_names", Comment: "When each repository was last seen under each name.",
		Key: "repo, repo_id", Version: "named_at", Row: reflect.TypeFor[NameRow](),
	}
	DeadLetters = &Table{
		Name: "stored_dead_letters", Comment: "Refused input.",
		Key: "id", Version: "refused_at", Row: reflect.TypeFor[DeadLetterRow](),
	}
	Cursors = &Table{
		Name: "stored_cursors", Comment: "How far each source has been read.",
		Key: "key", Version: "updated_at", Row: reflect.TypeFor[CursorRow](),
	}
	Forgets = &Table{
		Name: "stored_forgets", Comment: "When each repository was last forgotten.",
		Key: "repo", Version: "forgotten_at", Row: reflect.TypeFor[ForgetRow](),
	}
)

// The tables with which writers keep order.
var (
	Leases = &Table{
		Name: "stored_leases", Comment: "The repositories that writers have yet to fold, or are folding.",
		Key: "id", Version: "is_released", Row: reflect.TypeFor[LeaseRow](),
		Derived: []string{"renewed_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row was written, by the one clock that all writers share'"},
		Expiry:  "toDateTime(renewed_at) + INTERVAL 1 HOUR WHERE is_released = 1",
	}
	// Offsets is in no backup: a database that lacks it reads its topic from the start.
	Offsets = &Table{
		Name: "stored_offsets", Comment: "How far the tables hold each partition of a records topic.",
		Key: "topic, partition", Version: "saved_at", Row: reflect.TypeFor[OffsetRow](),
		Derived: []string{"saved_at DateTime64(6, 'UTC') DEFAULT now64(6) COMMENT 'When the row was written'"},
	}
	Migrations = &Table{
		Name: "stored_migrations", Comment: "The schema versions that have been applied.",
		Key: "version", Version: "applied_at", Row: reflect.TypeFor[MigrationRow](),
	}
)

var (
	// SourceTables are all that a backup needs. Cursors come first, so that neither a
	// backup nor an interrupted `forget` has a cursor that is ahead of the rows.
	SourceTables = []*Table{Cursors, Records, DeadLetters, Names, Forgets}
	// FinishedTables hold what the fold makes of the records. They are written in
	// this order, so that no child lacks its parent, and a tag shows only once its changes do.
	FinishedTables = slices.Concat([]*Table{Merges}, changeTables, []*Table{Releases})
	// Tables lists every stored table.
	Tables = slices.Concat([]*Table{Migrations, Leases, Offsets}, SourceTables, FinishedTables)
	// Views lists the tables that users query.
	Views = slices.Concat(mergeViews, changeViews, releaseViews, []View{deadLetters})
)

// RecordRow is a row of [Records].
type RecordRow struct {
	Repo   string `ch:"repo" type:"LowCardinality(String)" doc:"The repository's name at the time"`
	Kind   Kind   `ch:"kind" type:"LowCardinality(String)" doc:"The kind of event"`
	Place  uint32 `ch:"place" codec:"Delta, LZ4" doc:"A commit's time or a pull request's number, so that neighbours are read together"`
	ID     uint64 `ch:"id" doc:"A hash of the source and of what it saw"`
	Handle uint64 `ch:"handle" doc:"The key by which the fold asks for it"`
	RepoID uint64 `ch:"repo_id" doc:"The forge's id of the repository"`
	Source string `ch:"source" type:"LowCardinality(String)" doc:"Who saw it"`
	AsOf   uint64 `ch:"as_of" doc:"The forge's update time, or the start of the git scan, in microseconds"`
	Parser uint16 `ch:"parser" doc:"The parser's version"`
	Digest uint32 `ch:"digest" doc:"A hash of the event, which settles ties"`
	Record []byte `ch:"record" codec:"ZSTD(1)" doc:"The event with its raw text, and what the parser read in it"`
}

// NameRow is a row of [Names].
type NameRow struct {
	Repo    string `ch:"repo" doc:"A name"`
	RepoID  uint64 `ch:"repo_id" doc:"The forge's id of the repository"`
	NamedAt uint64 `ch:"named_at" doc:"When it had the name, in microseconds"`
}

// DeadLetterRow is a row of [DeadLetters].
type DeadLetterRow struct {
	ID        string `ch:"id" doc:"Names it for the command dead-letters"`
	Repo      string `ch:"repo" doc:"The repository, if known"`
	Source    string `ch:"source" doc:"The source, if known"`
	Origin    string `ch:"origin" doc:"Where the input is: a file and line, or a topic, partition and offset"`
	Reason    string `ch:"reason" doc:"Why it was refused"`
	Payload   []byte `ch:"payload" codec:"ZSTD(1)" doc:"The input, up to 4 MiB of it"`
	Size      uint64 `ch:"size" doc:"The input's whole length in bytes"`
	RefusedAt uint32 `ch:"refused_at" doc:"When it was last refused"`
}

var deadLetters = func() View {
	view := viewOf(DeadLetters, "dead_letters", "One row per input that was refused.", "*")
	// The stored column orders the versions of a row, so it cannot be Nullable.
	view.Columns[indexOf(view.Columns, "refused_at")].Type = ColumnType(reflect.TypeFor[Time]())
	return view
}()

// CursorRow is a row of [Cursors].
type CursorRow struct {
	Key       string `ch:"key" doc:"What is read"`
	Repo      string `ch:"repo" doc:"The repository, if there is one"`
	Position  string `ch:"position" doc:"How far, in words"`
	State     string `ch:"state" codec:"ZSTD(1)" doc:"The source's own JSON"`
	UpdatedAt uint64 `ch:"updated_at" doc:"When it was saved, in microseconds"`
}

// ForgetRow is a row of [Forgets].
type ForgetRow struct {
	Repo        string `ch:"repo" doc:"A name of the repository"`
	ForgottenAt uint64 `ch:"forgotten_at" doc:"When it was forgotten, in microseconds"`
	Lease       uint64 `ch:"lease" doc:"The lease of the writer that is removing its rows, and 0 once they are gone"`
}

// OffsetRow is a row of [Offsets].
type OffsetRow struct {
	Topic     string `ch:"topic" doc:"The topic's name"`
	Partition uint32 `ch:"partition" doc:"The partition's number"`
	Next      uint64 `ch:"next_offset" doc:"The offset of the first message that may not be stored"`
}

// LeaseRow is a row of [Leases].
type LeaseRow struct {
	ID          uint64   `ch:"id" doc:"A random number"`
	Writer      uint64   `ch:"writer" doc:"A random number for the process that wrote the row"`
	Repos       []string `ch:"repos" doc:"The repositories whose finished rows may be out of date"`
	IsExclusive bool     `ch:"is_exclusive" doc:"The writer is folding them, and no other may"`
	IsReleased  uint8    `ch:"is_released" doc:"1 once they are folded"`
}

// MigrationRow is a row of [Migrations].
type MigrationRow struct {
	Version    uint32 `ch:"version" doc:"The schema version"`
	DatabaseID string `ch:"database_id" doc:"Made with the database, so that a wiped one is told from the old"`
	AppliedAt  uint32 `ch:"applied_at" doc:"When it was applied"`
}

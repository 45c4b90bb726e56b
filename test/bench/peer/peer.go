// Package peer holds what the benchmarks measure mergehouse against: the SQL that a
// data engineer writes in an afternoon. It keeps only commits that name a pull
// request, reads a dozen fields with regular expressions, and fuses nothing.
package peer

import _ "embed"

// Table creates peer.changes.
//
//go:embed table.sql
var Table string

// Fields computes the columns of peer.changes, from pr on, out of `message` and `author_name`.
//
//go:embed fields.sql
var Fields string

package clickhouse_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

// released has the digest of each schema version's DDL.
var released = map[int]string{2: "a05b8dfed1a47e50"}

// A database is migrated only when the version rises, so a change without one would reach no existing user.
func TestAChangedSchemaHasANewVersion(t *testing.T) {
	digest := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, clickhouse.Statements())))
	if digest != released[schemas.Version] {
		t.Errorf("the DDL's digest is %s: raise schemas.Version, and add that digest for it", digest)
	}
}

// The server does not convert a view's values to every type that the view declares.
func TestViewsGiveTheirDeclaredTypes(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	var names []string
	for _, view := range schemas.Views {
		rows, err := db.Conn().Query(t.Context(), "SELECT * FROM "+view.Name)
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range rows.ColumnTypes() {
			if want := view.Columns[i]; column.Name() != want.Name || column.DatabaseTypeName() != want.Type {
				t.Errorf("%s has %s %s, want %s %s", view.Name, column.Name(), column.DatabaseTypeName(), want.Name, want.Type)
			}
		}
		names = append(names, view.Name)
		_ = rows.Close()
	}
	slices.Sort(names)
	db.expect("SELECT name FROM system.tables WHERE database = currentDatabase() AND NOT (name LIKE 'stored%' AND comment LIKE 'Internal: %')", names...)
	db.expect("SELECT table, name FROM system.columns WHERE database = currentDatabase() AND comment = ''")
}

package schemas

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// addRandom gives each column, present or future, random values. Some columns stay zero.
func addRandom[Row any](random *rand.Rand, block *Block[Row], count int) {
	for range count {
		block.Row = *new(Row)
		for _, field := range reflect.ValueOf(&block.Row).Elem().Fields() {
			switch {
			case random.IntN(2) == 0:
			case field.CanUint():
				field.SetUint(random.Uint64() >> random.IntN(64))
			case field.Kind() == reflect.Bool:
				field.SetBool(true)
			default:
				field.SetString(strings.Repeat("\x00é", random.IntN(1<<random.IntN(10))))
			}
		}
		block.Add()
	}
}

func addRandomRows(seed uint64, rows *Rows) {
	random := rand.New(rand.NewPCG(seed, 4))
	addRandom(random, &rows.Observations, random.IntN(4))
	addRandom(random, &rows.Tags, random.IntN(3))
	addRandom(random, &rows.Sweeps, random.IntN(3))
	addRandom(random, &rows.Names, random.IntN(3))
	addRandom(random, &rows.Refusals, 1)
}

func columnsOf(rows *Rows) [][]any {
	return [][]any{rows.Observations.Columns(), rows.Tags.Columns(), rows.Sweeps.Columns(), rows.Names.Columns(), rows.Refusals.Columns()}
}

func TestEveryColumnSurvivesItsForm(t *testing.T) {
	var sent, want, got Rows
	for seed := range uint64(200) {
		if seed%4 == 0 {
			want.Reset()
			got.Reset()
		}
		sent.Reset()
		addRandomRows(seed, &sent)
		addRandomRows(seed, &want)
		form := string(sent.Append(nil))
		if got.Read(form[:len(form)-1]) {
			t.Fatal("a form that was cut short was read")
		}
		if !got.Read(form) {
			t.Fatal("a whole form was refused")
		}
		if !reflect.DeepEqual(columnsOf(&want), columnsOf(&got)) {
			t.Fatalf("(-sent +read):\n%s", cmp.Diff(columnsOf(&want), columnsOf(&got)))
		}
	}
}

func TestColumnsMayComeGoAndWiden(t *testing.T) {
	type narrow struct {
		Dropped, Kept string
		Count         uint16
	}
	type wide struct {
		Count uint64
		Added uint32
		Kept  string
	}
	narrowNames, wideNames := []string{"dropped", "kept", "count"}, []string{"count", "added", "kept"}
	older := Block[narrow]{Row: narrow{"a", "b", 300}}
	older.Add()
	var newer Block[wide]
	if !newer.readForm(string(older.appendForm(nil, narrowNames)), wideNames) {
		t.Fatal("an older form was refused")
	}
	if diff := cmp.Diff([]any{[]uint64{300}, []uint32{0}, []string{"b"}}, newer.Columns()); diff != "" {
		t.Error(diff)
	}
	if newer.readForm(string(older.appendForm(nil, narrowNames)), []string{"kept", "added", "count"}) {
		t.Error("a string was read as a number")
	}
	newer.Row.Count = 1 << 16
	newer.Add()
	if older.readForm(string(newer.appendForm(nil, wideNames)), narrowNames) {
		t.Error("a number was cut to fit")
	}
}

func FuzzReadRows(f *testing.F) {
	var seed Rows
	addRandomRows(1, &seed)
	f.Add(string(seed.Append(nil)))
	f.Fuzz(func(t *testing.T, form string) {
		var first, second Rows
		if first.Read(form) && !second.Read(string(first.Append(nil))) {
			t.Fatal("rows that were read could not be passed on")
		}
		if diff := cmp.Diff(columnsOf(&first), columnsOf(&second)); diff != "" {
			t.Fatal(diff)
		}
	})
}

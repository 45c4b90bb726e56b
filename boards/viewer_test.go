package boards_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/boards"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

// viewer runs the committed dashboards' SQL as Grafana would, as the read-only user.
type viewer struct {
	*clickhouse.Store
	queries  map[string]string // by panel title or variable name
	from, to time.Time
	// values holds a string, or a list where several may be chosen.
	values map[string]any
}

func newViewer(t *testing.T, readerDSN string) viewer {
	v := viewer{Store: open(t, readerDSN), queries: map[string]string{}, to: time.Now(), values: map[string]any{}}
	for _, board := range boards.All() {
		text, err := os.ReadFile("../deploy/grafana/dashboards/" + board.Name + ".json")
		must(t, err)
		var dashboard struct {
			Time   struct{ From time.Time }
			Panels []struct {
				Title   string
				Targets []struct{ RawSQL string }
			}
			Templating struct {
				List []struct {
					Name, Query, AllValue string
					Current               struct{ Value string }
				}
			}
		}
		must(t, json.Unmarshal(text, &dashboard))
		v.from = dashboard.Time.From
		for _, panel := range dashboard.Panels {
			v.queries[panel.Title] = panel.Targets[0].RawSQL
		}
		for _, variable := range dashboard.Templating.List {
			v.queries[variable.Name], v.values[variable.Name] = variable.Query, strings.Replace(variable.Current.Value, "$__all", variable.AllValue, 1)
		}
	}
	return v
}

// with sets a variable, as a URL can.
func (v viewer) with(variable string, value any) viewer {
	v.values = map[string]any{"repo": v.values["repo"], "branch": v.values["branch"], "bots": v.values["bots"]}
	v.values[variable] = value
	return v
}

// choosing sets a variable to the values of the options with these labels.
func (v viewer) choosing(t *testing.T, variable string, labels ...string) viewer {
	t.Helper()
	var values []string
	_, options := v.ask(t, variable)
	for _, option := range options {
		if slices.Contains(labels, option[1].(string)) {
			values = append(values, option[0].(string))
		}
	}
	if len(values) != len(labels) {
		t.Fatalf("%s offers %q, and not all of %q", variable, options, labels)
	}
	return v.with(variable, values)
}

func (v viewer) ask(t *testing.T, name string) (columns []string, rows [][]any) {
	t.Helper()
	macros := []string{"$__fromTime", fmt.Sprintf("toDateTime(%d)", v.from.Unix()), "$__toTime", fmt.Sprintf("toDateTime(%d)", v.to.Unix())}
	for variable, value := range v.values {
		if list, isList := value.([]string); isList {
			value = "{" + strings.Join(list, ",") + "}"
		}
		macros = append(macros, "${"+variable+":percentencode}", strings.ReplaceAll(url.QueryEscape(value.(string)), "+", "%20"))
	}
	query := strings.NewReplacer(macros...).Replace(v.queries[name])
	if strings.Contains(query, "$") {
		t.Fatalf("%s has an unknown macro or variable:\n%s", name, query)
	}
	columns, rows, err := v.Query(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return columns, rows
}

// answer returns a panel's rows as text, once it has checked their shape.
func (v viewer) answer(t *testing.T, title string) (lines []string) {
	t.Helper()
	panel := allPanels()[slices.IndexFunc(allPanels(), func(p boards.Panel) bool { return p.Title == title })]
	columns, rows := v.ask(t, title)
	if panel.Kind == boards.Figure && len(rows) != 1 || panel.Duration != "" && !slices.Contains(columns, panel.Duration) ||
		slices.Contains(columns, boards.LinkColumn) != slices.Contains(columns, boards.URLColumn) {
		t.Errorf("%s has %d rows, of columns %q", title, len(rows), columns)
	}
	for _, row := range rows {
		var shape string
		var cells []string
		for i, value := range row {
			kind, text := describe(value)
			if shape += kind; panel.Kind != boards.Heatmap || i == 0 {
				cells = append(cells, text)
			} else if text != "0" {
				cells = append(cells, columns[i]+"="+text)
			}
		}
		if !fits(panel.Kind, shape) || strings.HasPrefix(shape, "t") && columns[0] != "time" {
			t.Errorf("%s has a row of shape %s, under %q", title, shape, columns)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

// describe sorts a value into time, string, number or a type that no chart takes.
func describe(value any) (kind, text string) {
	switch value := value.(type) {
	case nil:
		return "n", "NULL"
	case time.Time:
		return "t", value.UTC().Format("Jan 2")
	case string:
		return "s", value
	case float64:
		return "n", strconv.FormatFloat(math.Round(value*1000)/1000, 'f', -1, 64)
	}
	if v := reflect.ValueOf(value); v.CanInt() || v.CanUint() {
		return "n", fmt.Sprint(value)
	}
	return "?", fmt.Sprint(value)
}

func fits(kind boards.Kind, shape string) bool {
	switch kind {
	case boards.Figure:
		return shape == "n"
	case boards.Timeline, boards.Trend: // the report has three colours
		return shape == "tn" || shape == "tnn" || shape == "tnnn"
	case boards.Histogram, boards.Ranking:
		return shape == "sn"
	case boards.Heatmap:
		return shape == "s"+strings.Repeat("n", 24)
	default:
		return strings.Trim(shape, "sn") == ""
	}
}

func allPanels() []boards.Panel {
	panels := []boards.Panel{boards.Header()}
	for _, board := range boards.All() {
		panels = append(panels, board.Panels...)
	}
	return panels
}

func (v viewer) expect(t *testing.T, title string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, v.answer(t, title)); diff != "" {
		t.Errorf("%s with %v (-want +got):\n%s", title, v.values, diff)
	}
}

// answered lists the panels that show something in place of their Missing text.
func (v viewer) answered(t *testing.T) (titles []string) {
	for _, panel := range allPanels()[1:] {
		if lines := v.answer(t, panel.Title); len(lines) > 0 && lines[0] != "NULL" {
			titles = append(titles, panel.Title)
		} else if panel.Missing == "" {
			t.Errorf("%s does not say why it is empty", panel.Title)
		}
	}
	return titles
}

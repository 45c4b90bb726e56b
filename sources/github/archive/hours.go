package archive

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// hour counts hours since 1970, in UTC.
type hour int64

// firstHour is where GH Archive begins.
var firstHour = hourOf(time.Date(2011, 2, 12, 0, 0, 0, 0, time.UTC))

func hourOf(t time.Time) hour { return hour(t.Unix() / 3600) }

// String spells the hour as the archive's file names do, with no leading zero.
func (h hour) String() string {
	t := time.Unix(int64(h)*3600, 0).UTC()
	return fmt.Sprintf("%s-%d", t.Format(time.DateOnly), t.Hour())
}

// span is a first and a last hour.
type span [2]hour

func (s span) String() string {
	if s[0] == s[1] {
		return s[0].String()
	}
	return s[0].String() + ".." + s[1].String()
}

// parseRange reads FROM..TO, FROM.. or a single period. Both ends are included.
func parseRange(typed string) (span, error) {
	fromText, toText, isRange := strings.Cut(typed, "..")
	from, err := parsePeriod(fromText)
	to := from
	switch {
	case err != nil:
		return span{}, err
	case isRange && toText == "":
		to[1] = 1 << 40
	case isRange:
		if to, err = parsePeriod(toText); err != nil {
			return span{}, err
		}
	}
	if to[1] < from[0] {
		return span{}, fmt.Errorf("%s ends before it starts", typed)
	}
	if to[1] < firstHour {
		return span{}, fmt.Errorf("GH Archive begins at %s", firstHour)
	}
	return span{max(from[0], firstHour), to[1]}, nil
}

func parsePeriod(typed string) (span, error) {
	for _, period := range []struct {
		layout              string
		years, months, days int
	}{{"2006", 1, 0, 0}, {"2006-1", 0, 1, 0}, {"2006-1-2", 0, 0, 1}, {layout: "2006-1-2-15"}, {layout: "2006-1-2T15"}} {
		if start, err := time.Parse(period.layout, strings.ToUpper(strings.TrimSpace(typed))); err == nil {
			next := hourOf(start.AddDate(period.years, period.months, period.days))
			return span{hourOf(start), max(hourOf(start), next-1)}, nil
		}
	}
	return span{}, fmt.Errorf("%.40q is not a year, month, day or hour such as 2015, 2015-01, 2015-01-31 or 2015-01-31-15", typed)
}

// hourSet holds hours as sorted spans that do not touch.
type hourSet []span

// search returns the index of the first span that does not end before h.
func (s hourSet) search(h hour) int {
	i, _ := slices.BinarySearchFunc(s, h, func(s span, h hour) int { return int(s[1] - h) })
	return i
}

func (s hourSet) has(h hour) bool {
	i := s.search(h)
	return i < len(s) && s[i][0] <= h
}

func (s hourSet) with(h hour) hourSet {
	joined, from := span{h, h}, s.search(h-1)
	to := from
	for ; to < len(s) && s[to][0] <= h+1; to++ {
		joined = span{min(joined[0], s[to][0]), max(joined[1], s[to][1])}
	}
	return slices.Replace(s, from, to, joined)
}

func (s hourSet) String() string {
	const shown = 10
	var names []string
	for _, span := range s[:min(len(s), shown)] {
		names = append(names, span.String())
	}
	if len(s) > shown {
		names = append(names, fmt.Sprintf("and %d more spans", len(s)-shown))
	}
	return strings.Join(names, ", ")
}

package report

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mergehouse/mergehouse/boards"
)

// number returns a value of any of ClickHouse's numeric types.
func number(value any) (n float64, isNumber bool) {
	if v := reflect.ValueOf(value); v.IsValid() && v.CanConvert(reflect.TypeFor[float64]()) {
		return v.Convert(reflect.TypeFor[float64]()).Float(), true
	}
	return 0, false
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// label writes what is no number. A time is the start of a period.
func label(value any, period string) string {
	start, isTime := value.(time.Time)
	start = start.UTC()
	switch {
	case value == nil:
		return "–"
	case !isTime:
		return text(value)
	case period == "year":
		return start.Format("2006")
	case period == "quarter":
		return fmt.Sprintf("Q%d %d", (start.Month()+2)/3, start.Year())
	case period == "month":
		return start.Format("Jan 2006")
	default:
		return start.Format("2 Jan 06")
	}
}

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func format(n float64, unit boards.Unit) string {
	switch unit {
	case boards.Share:
		if n > 0 && n < 0.0005 {
			return "<0.1%"
		}
		return short(100*n) + "%"
	case boards.Seconds:
		size, name := timeUnit(n)
		if short(n/size) != "1" {
			name += "s"
		}
		return short(n/size) + " " + name
	default:
		return whole(n)
	}
}

func whole(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// short keeps a decimal where it matters: in small numbers, and so that 99.6% is not all.
func short(n float64) string {
	if n < 10 || n > 99 && n < 100 {
		return humanize.Ftoa(math.Round(n*10) / 10)
	}
	return whole(n)
}

// timeUnit returns the unit in which a number of seconds reads best.
func timeUnit(seconds float64) (size float64, name string) {
	const minute, hour, day, year = 60, 3600, 86400, 365.25 * 86400
	switch {
	case seconds >= 2*year:
		return year, "year"
	case seconds >= 2*day:
		return day, "day"
	case seconds >= hour:
		return hour, "hour"
	case seconds >= minute:
		return minute, "minute"
	default:
		return 1, "second"
	}
}

package file

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// dates is how much a log says about when a commit was made, from least to most.
type dates uint8

const (
	noDates dates = iota
	dayOnly
	authorDate
	bothDates
)

var dateDoubts = map[dates]string{
	noDates:    "the log has no dates, so times are NULL",
	dayOnly:    "the log's dates have no time of day, so each is stored as 00:00 UTC",
	authorDate: "the log has no commit dates, so merged_at is the author date, which is too early for a rebased commit",
}

var (
	// The styles default, iso, rfc and iso-strict, without their zone.
	dateLayouts = []string{"Mon Jan 2 15:04:05 2006", time.DateTime, "Mon, 2 Jan 2006 15:04:05", "2006-01-02T15:04:05"}
	// Old commits have zones, such as +051800, that package time refuses.
	zoneSuffix = regexp.MustCompile(`^(?:Z|([+-])(\d{2,4}):?(\d\d))$`)
)

// parseDate reads every style of --date that fixes a moment, and "short". A date
// that git itself could not read gives the zero time.
func parseDate(text string) (at time.Time, hasTime bool, err error) {
	if text == "" {
		return time.Time{}, true, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return inRange(day.Unix()), false, nil
	}
	local, offset, zoned := cutZone(text)
	// Eight digits alone would be a day in a --date=format.
	if seconds, err := strconv.ParseInt(local, 10, 64); err == nil && (zoned || len(local) != 8) {
		return inRange(seconds), true, nil
	}
	for _, layout := range dateLayouts {
		if at, err := time.Parse(layout, local); err == nil && zoned {
			return inRange(at.Unix() - offset), true, nil
		} else if err == nil {
			return time.Time{}, false, errors.New("has no time zone, as with --date=local")
		}
	}
	return time.Time{}, false, errors.New("is not a full date with a time zone, as with --date=relative, human or format")
}

func cutZone(text string) (local string, offset int64, found bool) {
	start := strings.LastIndexAny(text, "+-Z")
	if start <= 0 {
		return text, 0, false
	}
	zone := zoneSuffix.FindStringSubmatch(text[start:])
	if zone == nil {
		return text, 0, false
	}
	hours, _ := strconv.ParseInt(zone[1]+zone[2], 10, 64)
	minutes, _ := strconv.ParseInt(zone[1]+zone[3], 10, 64)
	return strings.TrimSpace(text[:start]), hours*3600 + minutes*60, true
}

// inRange returns the zero time for 1970, which git shows for a broken date, and
// for a year that JSON cannot carry.
func inRange(seconds int64) time.Time {
	const year10000 = 253402300800
	if seconds <= 0 || seconds >= year10000 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

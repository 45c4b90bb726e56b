package sample

import (
	"sort"
	"time"
)

// How busy each weekday and each hour of the day (UTC) is.
var (
	dayWeights  = [7]float64{time.Sunday: 2, 9, 11, 11, 10, 9, 3}
	hourWeights = [24]float64{9, 8, 6, 5, 4, 3, 3, 4, 5, 5, 5, 4, 5, 6, 7, 9, 11, 13, 14, 13, 13, 13, 12, 11}
)

// clock spreads work over a span of hours with a weekly rhythm.
type clock struct {
	start time.Time
	// done is the work that is done before each hour, and then the total.
	done []float64
}

func newClock(end time.Time, weeks int) clock {
	hours := weeks * 7 * 24
	// The spare hour is for the last batch, whose members land seconds apart.
	start := end.UTC().Truncate(time.Hour).Add(-time.Duration(hours+1) * time.Hour)
	done := make([]float64, hours+1)
	for hour := range hours {
		at := start.Add(time.Duration(hour) * time.Hour)
		growth := 1 + float64(hour)/float64(hours)
		done[hour+1] = done[hour] + growth*dayWeights[at.Weekday()]*hourWeights[at.Hour()]
	}
	return clock{start, done}
}

// at returns when a fraction, in [0, 1), of all the work is done.
func (c clock) at(fraction float64) time.Time {
	work := fraction * c.done[len(c.done)-1]
	hour := max(sort.SearchFloat64s(c.done, work)-1, 0)
	within := (work - c.done[hour]) / (c.done[hour+1] - c.done[hour])
	return c.start.Add(time.Duration((float64(hour)+within)*3600) * time.Second)
}

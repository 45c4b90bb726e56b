package github

import "errors"

const (
	// regrowAfter is how many pages must succeed before the size doubles.
	regrowAfter = 4
	// forgetAfter is how many must succeed before a size that timed out is tried
	// again. Some timeouts have nothing to do with size, so none counts for ever.
	forgetAfter = 16
)

// pageSize finds how many items GitHub can return within its ten seconds.
type pageSize struct {
	current, largest int
	// timedOut is the size that last did, or zero, and successes counts the pages since.
	timedOut, successes int
}

func (s *pageSize) adapt(err error) {
	if errors.Is(err, errTooSlow) {
		s.current, s.timedOut, s.successes = max(s.current/2, 1), s.current, 0
	} else if err == nil {
		if s.successes++; s.successes == forgetAfter {
			s.timedOut = 0
		}
		if s.successes%regrowAfter == 0 {
			s.current = min(s.current*2+1, s.ceiling())
		}
	}
}

func (s *pageSize) ceiling() int {
	if s.timedOut == 0 {
		return s.largest
	}
	return max(s.timedOut*3/4, 1)
}

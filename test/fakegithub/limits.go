package fakegithub

import (
	"net/http"
	"strconv"
	"time"
)

// quota is a primary rate limit.
type quota struct {
	limit, used int
	reset       time.Time
}

// The quotas.
const (
	Core      = "core"
	GraphQL   = "graphql"
	Anonymous = "anonymous"
)

func (s *Server) quota(name string) *quota {
	if current := s.quotas[name]; current == nil || !s.now().Before(current.reset) {
		s.quotas[name] = &quota{limit: map[string]int{Core: 5000, GraphQL: 5000, Anonymous: 60}[name], reset: s.now().Add(time.Hour)}
	}
	return s.quotas[name]
}

// charge takes from a quota and sets its headers. It reports false if nothing was left.
func (s *Server) charge(w http.ResponseWriter, name string, cost int) bool {
	q := s.quota(name)
	allowed := q.used < q.limit
	if allowed {
		q.used += cost
		if name == GraphQL {
			s.usage.Points += cost
		} else {
			s.usage.Core += cost
		}
	}
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(q.limit))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(max(q.limit-q.used, 0)))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(q.reset.Unix(), 10))
	return allowed
}

// Exhaust spends what is left of a quota, and makes it reset in a second.
func (s *Server) Exhaust(name string) {
	s.locked(func() {
		q := s.quota(name)
		q.used, q.reset = q.limit, s.now().Add(time.Second)
	})
}

// TimeOutAbove makes every query for more pull requests than this end in a 502.
func (s *Server) TimeOutAbove(pulls int) { s.locked(func() { s.slowAbove = pulls }) }

// SecondaryLimit is a fault with status 403 or 429 that asks for a second's wait.
func SecondaryLimit(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		answer(w, status, object{
			"message":           "You have exceeded a secondary rate limit.",
			"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		})
	}
}

// BadGateway is the fault of a timeout: a 502 in HTML.
func BadGateway(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(http.StatusBadGateway)
	_, _ = w.Write([]byte("<html><body><h1>502 Bad Gateway</h1></body></html>"))
}

// QueryFailed is the fault of a timeout that arrives with status 200.
func QueryFailed(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, object{"data": nil, "errors": []object{{"message": "Something went wrong while executing your query."}}})
}

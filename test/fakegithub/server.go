// Package fakegithub is a GitHub on loopback that keeps state and follows the
// documentation: paging, order, quotas, redirects, ETags and partial errors. It
// checks each GraphQL query against the published schema and answers only what
// the query selects.
package fakegithub

import (
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/mergehouse/mergehouse/test/rig"
)

// The credentials that the server accepts.
const (
	Token        = "ghp_tokenOfTheFake"
	AppID        = 11
	Installation = 22
)

// Usage is what clients have spent.
type Usage struct {
	// Requests counts every request, refused or not.
	Requests int
	// Core is REST quota, and Points is GraphQL quota.
	Core, Points int
}

// Server is the fake. Its API is laid out as an Enterprise Server's.
type Server struct {
	URL string

	schema *ast.Schema

	mu        sync.Mutex
	repos     []*Repo
	names     map[string]*Repo // present and former
	ahead     time.Duration
	usage     Usage
	quotas    map[string]*quota
	queries   map[string]*ast.QueryDocument
	appKey    *rsa.PublicKey
	slowAbove int
	intercept func(Request) http.HandlerFunc
}

// Start runs a server until cleanup.
func Start(t rig.TB) *Server {
	t.Helper()
	schema, err := publishedSchema()
	if err != nil {
		t.Fatalf("get GitHub's GraphQL schema: %v", err)
	}
	s := &Server{schema: schema, names: map[string]*Repo{}, quotas: map[string]*quota{}, queries: map[string]*ast.QueryDocument{}}
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	s.URL = listening.URL
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead).UTC().Truncate(time.Second) }

// Advance moves the server's clock.
func (s *Server) Advance(by time.Duration) { s.locked(func() { s.ahead += by }) }

// TakeUsage returns what was spent since the last call.
func (s *Server) TakeUsage() (usage Usage) {
	s.locked(func() { usage, s.usage = s.usage, Usage{} })
	return usage
}

// TrustApp lets the holder of the key get installation tokens.
func (s *Server) TrustApp(key *rsa.PublicKey) { s.locked(func() { s.appKey = key }) }

// Request is what an interceptor sees.
type Request struct {
	*http.Request
	// N counts requests from 1, since the last TakeUsage.
	N int
	// Operation and Variables are GraphQL's.
	Operation string         `json:"operationName"`
	Variables map[string]any `json:"variables"`
	Query     string         `json:"query"`
}

// Intercept calls before ahead of each request. It may edit the server's state,
// and may return a fault to answer with.
func (s *Server) Intercept(before func(Request) http.HandlerFunc) {
	s.locked(func() { s.intercept = before })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	isGraphQL := r.URL.Path == "/api/graphql" && r.Method == http.MethodPost
	if isGraphQL && json.NewDecoder(r.Body).Decode(&request) != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	var intercept func(Request) http.HandlerFunc
	s.locked(func() {
		s.usage.Requests++
		request.Request, request.N, intercept = r, s.usage.Requests, s.intercept
		w.Header().Set("Date", s.now().Format(http.TimeFormat))
	})
	if intercept != nil {
		if fault := intercept(request); fault != nil {
			fault(w, r)
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case r.Method == http.MethodPost && r.URL.Path == fmt.Sprintf("/api/v3/app/installations/%d/access_tokens", Installation):
		s.issueToken(w, token)
	case token != Token && (token != "" || isGraphQL):
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case isGraphQL:
		s.serveGraphQL(w, request)
	default:
		s.serveREST(w, r, token != "")
	}
}

func (s *Server) issueToken(w http.ResponseWriter, signed string) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) { return s.appKey, nil }, jwt.WithValidMethods([]string{"RS256"}))
	if err != nil || claims.Issuer != strconv.Itoa(AppID) {
		refuse(w, http.StatusUnauthorized, "A JSON web token could not be decoded")
		return
	}
	answer(w, http.StatusCreated, object{"token": Token, "expires_at": s.now().Add(time.Hour)})
}

type object = map[string]any

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message, "documentation_url": "https://docs.github.com/rest"})
}

package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request, authorized bool) {
	body, moved := s.route(w, r)
	etag := `W/"` + sha(string(encode(body))) + `"`
	unchanged := body != nil && r.Header.Get("If-None-Match") == etag
	quota, cost := Anonymous, 1
	if authorized {
		if quota = Core; unchanged {
			cost = 0
		}
	}
	switch {
	case !s.charge(w, quota, cost):
		refuse(w, http.StatusForbidden, "API rate limit exceeded")
	case moved != "":
		http.Redirect(w, r, moved, http.StatusMovedPermanently)
	case body == nil:
		refuse(w, http.StatusNotFound, "Not Found")
	case unchanged:
		w.WriteHeader(http.StatusNotModified)
	default:
		w.Header().Set("ETag", etag)
		answer(w, http.StatusOK, body)
	}
}

// route returns a body, or where it has moved, or neither.
func (s *Server) route(w http.ResponseWriter, r *http.Request) (body any, moved string) {
	path, isAPI := strings.CutPrefix(r.URL.Path, "/api/v3/")
	parts := strings.Split(path, "/")
	var repo *Repo
	switch {
	case !isAPI || r.Method != http.MethodGet || len(parts) < 2:
	case len(parts) == 3 && parts[0] == "users" && parts[2] == "repos":
		if repos := s.reposOf(parts[1]); repos != nil {
			return each(page(w, r, repos), (*Repo).REST), ""
		}
	case parts[0] == "repositories":
		if i := slices.IndexFunc(s.repos, func(repo *Repo) bool { return strconv.Itoa(repo.ID) == parts[1] }); i >= 0 {
			repo, parts = s.repos[i], parts[2:]
		}
	case parts[0] == "repos" && len(parts) >= 3:
		name := parts[1] + "/" + parts[2]
		if repo, parts = s.names[strings.ToLower(name)], parts[3:]; repo != nil && !strings.EqualFold(repo.Name, name) {
			target := r.URL.JoinPath()
			target.Path = strings.Join(append([]string{"/api/v3/repositories", strconv.Itoa(repo.ID)}, parts...), "/")
			return nil, target.String()
		}
	}
	switch {
	case repo == nil:
	case len(parts) == 0:
		return repo.REST(), ""
	case len(parts) == 1 && parts[0] == "pulls":
		return each(page(w, r, repo.list(r)), func(p *Pull) object { return repo.ListedPull(*p) }), ""
	case len(parts) == 2 && parts[0] == "pulls":
		number, _ := strconv.Atoi(parts[1])
		if p := repo.pull(number); p != nil {
			return repo.FullPull(*p), ""
		}
	}
	return nil, ""
}

func (r *Repo) list(request *http.Request) []*Pull {
	query := request.URL.Query()
	list, direction := r.byCreated, cmp.Or(query.Get("direction"), "desc")
	if query.Get("sort") == "updated" {
		list, direction = r.byUpdate, cmp.Or(query.Get("direction"), "asc")
	}
	state := cmp.Or(query.Get("state"), "open")
	list = slices.DeleteFunc(slices.Clone(list), func(p *Pull) bool { return state != "all" && state != p.restState() })
	if direction == "desc" {
		slices.Reverse(list)
	}
	return list
}

func (p *Pull) restState() string {
	if p.state() == "OPEN" {
		return "open"
	}
	return "closed"
}

// page cuts a list by position, and links to the next page.
func page[T any](w http.ResponseWriter, r *http.Request, list []T) []T {
	query := r.URL.Query()
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, number = min(max(size, 1), 100), max(number, 1)
	if number*size < len(list) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return list[min((number-1)*size, len(list)):min(number*size, len(list))]
}

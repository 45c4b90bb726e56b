package fakegithub

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Server) root() object {
	return object{
		"repository": func(arguments object) any {
			if repo := s.names[strings.ToLower(fmt.Sprint(arguments["owner"], "/", arguments["name"]))]; repo != nil {
				return repo.node()
			}
			return failure{"NOT_FOUND", "Could not resolve to a Repository with that name."}
		},
		"repositoryOwner": func(arguments object) any {
			if repos := s.reposOf(fmt.Sprint(arguments["login"])); repos != nil {
				return object{"repositories": connection(each(repos, (*Repo).node))}
			}
			return nil
		},
	}
}

func (s *Server) reposOf(owner string) (repos []*Repo) {
	for _, repo := range s.repos {
		if strings.EqualFold(repo.owner(), owner) {
			repos = append(repos, repo)
		}
	}
	return repos
}

func (r *Repo) node() object {
	return object{
		"databaseId": r.ID, "nameWithOwner": r.Name, "pullRequests": r.pullRequests,
		"pullRequest": func(arguments object) any {
			if p := r.pull(integer(arguments["number"])); p != nil {
				return r.pullNode(p)
			}
			return failure{"NOT_FOUND", "Could not resolve to a PullRequest with that number."}
		},
	}
}

// pullRequests pages by key, as GitHub's cursors do.
func (r *Repo) pullRequests(arguments object) any {
	order, _ := arguments["orderBy"].(object)
	list, place := r.byCreated, createdPosition
	if order["field"] == "UPDATED_AT" {
		list, place = r.byUpdate, updatedPosition
	}
	descending, walk := order["direction"] == "DESC", slices.All[[]*Pull]
	if descending {
		walk = slices.Backward
	}
	if after, paged := arguments["after"].(string); paged {
		var at position
		if _, err := fmt.Sscan(after, &at.second, &at.number); err != nil {
			return failure{"INVALID_CURSOR_ARGUMENTS", after + " does not appear to be a valid cursor."}
		}
		if descending {
			end, _ := search(list, place, at)
			list = list[:end]
		} else {
			start, _ := search(list, place, position{at.second, at.number + 1})
			list = list[start:]
		}
	}
	states, _ := arguments["states"].([]any)
	nodes, info := []object{}, object{"hasNextPage": false, "endCursor": nil}
	for _, p := range walk(list) {
		if states != nil && !slices.Contains(states, any(p.state())) {
			continue
		}
		if len(nodes) == integer(arguments["first"]) {
			info["hasNextPage"] = true
			break
		}
		nodes, info["endCursor"] = append(nodes, r.pullNode(p)), fmt.Sprint(place(p).second, place(p).number)
	}
	return object{"nodes": nodes, "pageInfo": info}
}

func (p *Pull) state() string {
	switch {
	case !p.MergedAt.IsZero():
		return "MERGED"
	case p.Closed:
		return "CLOSED"
	default:
		return "OPEN"
	}
}

func (r *Repo) pullNode(p *Pull) object {
	commits := make([]object, p.Commits)
	for i := range commits {
		commits[i] = object{"commit": object{"authoredDate": p.FirstCommitAt.Add(time.Duration(i) * time.Second)}}
	}
	node := object{
		"number": p.Number, "state": p.state(), "title": p.Title, "body": p.Body,
		"author": actor(p.Author), "mergedBy": actor(p.MergedBy),
		"createdAt": p.CreatedAt, "updatedAt": p.UpdatedAt, "mergedAt": orNull(p.MergedAt),
		"mergeCommit": object{"oid": p.MergeSHA}, "baseRefName": "main", "headRefName": p.branch(), "headRepositoryOwner": actor(r.owner()),
		"additions": p.Additions, "deletions": p.Deletions, "changedFiles": p.Files,
		"commits": connection(commits),
		"labels":  connection(each(p.Labels, func(name string) object { return object{"name": name} })),
		"reviews": connection(each(p.Reviews, func(review Review) object {
			return object{"author": actor(review.Author), "state": review.State, "submittedAt": orNull(review.At)}
		})),
		"closingIssuesReferences": connection(each(p.Closes, func(number int) object {
			return object{"number": number, "url": fmt.Sprint(r.url(), "/issues/", number)}
		})),
		"timelineItems": p.timelineItems,
	}
	if p.Unavailable != "" {
		node[p.Unavailable] = failure{"SERVICE_UNAVAILABLE", p.Unavailable + " is unavailable."}
	}
	if p.Forbidden != "" {
		node[p.Forbidden] = failure{"FORBIDDEN", "Resource not accessible by personal access token"}
	}
	if p.Slow != "" {
		node[p.Slow] = timeout{}
	}
	return node
}

func (p *Pull) branch() string { return "topic-" + strconv.Itoa(p.Number) }

func (p *Pull) timelineItems(arguments object) any {
	types, _ := arguments["itemTypes"].([]any)
	var items []object
	add := func(itemType, typeName string, fields object) {
		if fields["__typename"] = typeName; types == nil || slices.Contains(types, any(itemType)) {
			items = append(items, fields)
		}
	}
	for _, login := range slices.Concat(p.Unassigned, p.Assignees) {
		add("ASSIGNED_EVENT", "AssignedEvent", object{"assignee": actor(login)})
	}
	for _, login := range p.Unassigned {
		add("UNASSIGNED_EVENT", "UnassignedEvent", object{"assignee": actor(login)})
	}
	if !p.EnqueuedAt.IsZero() {
		add("ADDED_TO_MERGE_QUEUE_EVENT", "AddedToMergeQueueEvent", object{"createdAt": p.EnqueuedAt})
	}
	add("MERGED_EVENT", "MergedEvent", object{"createdAt": p.MergedAt})
	return connection(items)(arguments)
}

// connection pages through a list that does not change.
func connection(items []object) resolver {
	return func(arguments object) any {
		start, _ := strconv.Atoi(fmt.Sprint(arguments["after"]))
		start = min(start, len(items))
		end := min(start+integer(arguments["first"]), len(items))
		info := object{"hasNextPage": end < len(items), "endCursor": nil}
		if end > start {
			info["endCursor"] = strconv.Itoa(end)
		}
		return object{"nodes": items[start:end], "pageInfo": info, "totalCount": len(items)}
	}
}

// actor spells an app without the suffix that REST gives it.
func actor(login string) any {
	name, isApp := strings.CutSuffix(login, "[bot]")
	switch {
	case login == "":
		return nil
	case isApp:
		return object{"__typename": "Bot", "login": name}
	default:
		return object{"__typename": "User", "login": name}
	}
}

func orNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t
}

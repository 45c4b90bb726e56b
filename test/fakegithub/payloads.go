package fakegithub

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"strings"
)

// links adds the API addresses that make up most of a real payload's bytes.
func links(fields object, base, names string) object {
	for name := range strings.FieldsSeq(names) {
		fields[name+"_url"] = "https://api.github.com/" + base + "/" + name
	}
	return fields
}

func userID(login string) uint32 { return crc32.ChecksumIEEE([]byte(login)) }

func user(login string) object {
	login = cmp.Or(login, "ghost")
	return links(object{"login": login, "id": userID(login), "html_url": "https://github.com/" + login, "site_admin": false}, "users/"+login,
		"avatar followers following gists starred subscriptions organizations repos events received_events")
}

// REST returns the repository as the REST API and webhooks give it.
func (r *Repo) REST() map[string]any {
	return links(object{
		"id": r.ID, "name": strings.TrimPrefix(r.Name, r.owner()+"/"), "full_name": r.Name, "owner": user(r.owner()),
		"html_url": r.url(), "created_at": Epoch, "updated_at": cmp.Or(r.UpdatedAt, Epoch), "default_branch": "main",
	}, "repos/"+r.Name, `forks keys collaborators teams hooks issue_events events assignees branches tags blobs git_tags git_refs
		trees statuses languages stargazers contributors subscribers subscription commits git_commits comments issue_comment
		contents compare merges archive downloads issues pulls milestones notifications labels releases`)
}

// ListedPull returns a pull request as the REST list gives it.
func (r *Repo) ListedPull(p Pull) map[string]any {
	var body any
	if p.Body != "" {
		body = p.Body
	}
	branch := func(name string) object {
		return object{"label": r.owner() + ":" + name, "ref": name, "sha": sha(r.ID, name, p.Number), "user": user(r.owner()), "repo": r.REST()}
	}
	return links(object{
		"number": p.Number, "html_url": fmt.Sprint(r.url(), "/pull/", p.Number), "state": p.restState(),
		"title": p.Title, "body": body, "user": user(p.Author),
		"labels": each(p.Labels, func(name string) object { return object{"name": name} }), "assignees": each(p.Assignees, user),
		"created_at": p.CreatedAt, "updated_at": p.UpdatedAt, "merged_at": orNull(p.MergedAt), "merge_commit_sha": p.MergeSHA,
		"head": branch(p.branch()), "base": branch("main"),
	}, fmt.Sprint("repos/", r.Name, "/pulls/", p.Number), "diff patch issue commits review_comments comments statuses")
}

// FullPull returns a pull request as it is given alone, or in an event.
func (r *Repo) FullPull(p Pull) map[string]any {
	fields := r.ListedPull(p)
	maps.Copy(fields, object{"merged": false, "merged_by": nil, "commits": p.Commits, "additions": p.Additions, "deletions": p.Deletions, "changed_files": p.Files})
	if p.state() == "MERGED" {
		fields["merged"], fields["merged_by"] = true, user(p.MergedBy)
	}
	return fields
}

// PullWebhook returns the body of a pull_request delivery.
func (r *Repo) PullWebhook(action string, p Pull) []byte {
	return encode(object{"action": action, "number": p.Number, "pull_request": r.FullPull(p), "repository": r.REST(), "sender": user(p.MergedBy)})
}

// MovedWebhook returns the body of the repository delivery for a rename or transfer from the old owner/name.
func (r *Repo) MovedWebhook(old string) []byte {
	owner, name, _ := strings.Cut(old, "/")
	action, changes := "renamed", object{"repository": object{"name": object{"from": name}}}
	if owner != r.owner() {
		action, changes = "transferred", object{"owner": object{"from": object{"organization": user(owner)}}}
	}
	return encode(object{"action": action, "changes": changes, "repository": r.REST(), "sender": user("maintainer-one")})
}

// Signature returns the X-Hub-Signature-256 of a body.
func Signature(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// Era is one of GH Archive's formats.
type Era int

// The eras.
const (
	Timeline Era = iota // until 2014
	Full                // until October 2025
	Trimmed
)

// ArchivedPull returns the line that GH Archive has for the pull request's last change.
func (r *Repo) ArchivedPull(era Era, p Pull) []byte {
	action, pull := p.restState(), r.FullPull(p)
	if action == "open" {
		action = "opened"
	}
	if era == Trimmed {
		repo := object{"id": r.ID, "name": r.REST()["name"], "url": "https://api.github.com/repos/" + r.Name}
		pull = object{"number": p.Number, "base": object{"ref": "main", "repo": repo}, "head": object{"ref": p.branch(), "repo": repo}}
		if p.state() == "MERGED" {
			action = "merged"
		}
	}
	return r.archived(era, "PullRequestEvent", p, object{"action": action, "number": p.Number, "pull_request": pull})
}

package fakegithub

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mergehouse/mergehouse/test/rig"
)

func (r *Repo) archived(era Era, kind string, p Pull, payload object) []byte {
	if era == Timeline {
		return append(encode(object{
			"type": kind, "actor": p.Author, "actor_attributes": object{"login": p.Author, "type": "User"}, "payload": payload,
			"created_at": p.UpdatedAt.In(time.FixedZone("", -8*3600)).Format("2006/01/02 15:04:05 -0700"),
			"repository": object{"id": r.ID, "owner": r.owner(), "name": r.REST()["name"], "url": r.url()},
		}), '\n')
	}
	return fmt.Appendf(nil, `{"id":"%d","type":%q,"actor":%s,"repo":%s,"payload":%s,"public":true,"created_at":%s}`+"\n",
		r.ID*1000+p.Number, kind, encode(object{"id": userID(p.Author), "login": p.Author, "url": "https://api.github.com/users/" + p.Author}),
		encode(object{"id": r.ID, "name": r.Name, "url": "https://api.github.com/repos/" + r.Name}), InOrder(payload), encode(p.UpdatedAt))
}

// memberOrder is the order of the members in GitHub's objects. The star stands for all others.
var memberOrder = strings.Fields(`action label ref sha login id name full_name owner html_url number state title user body repo *
	created_at updated_at merged_at merge_commit_sha assignees labels head base merged merged_by commits additions deletions changed_files pull_request`)

// InOrder encodes a payload with its members where GitHub puts them.
func InOrder(value any) []byte {
	fields, isObject := value.(object)
	if !isObject {
		return encode(value)
	}
	place := func(key string) int {
		if at := slices.Index(memberOrder, key); at >= 0 {
			return at
		}
		return slices.Index(memberOrder, "*")
	}
	keys := slices.Sorted(maps.Keys(fields))
	slices.SortStableFunc(keys, func(a, b string) int { return place(a) - place(b) })
	members := each(keys, func(key string) []byte { return fmt.Appendf(nil, "%q:%s", key, InOrder(fields[key])) })
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

// GenerateHour returns an hour of the Full era in the proportions of 2015: in
// each 200 events, 3 merges, 5 other pull request events and 20 comments.
func GenerateHour(seed uint64, events int) (lines []byte, merges int) {
	random := rand.New(rand.NewPCG(seed, 0))
	prose := func(words int) string {
		var text strings.Builder
		for range 1 + random.IntN(2*words) {
			text.WriteString(word(random.IntN(1+random.IntN(5000))) + " ")
		}
		return text.String()
	}
	for i := range events {
		id := random.IntN(1 << 24)
		repo := &Repo{ID: 1 + id, Name: word(id%9973) + "/" + word(id)}
		p := Merged(1 + random.IntN(5000))
		p.Author, p.Title, p.Body = word(random.IntN(1<<20)), prose(6), prose(40)
		var line []byte
		switch place := i * 37 % 200; {
		case place < 3:
			merges++
			line = repo.ArchivedPull(Full, p)
		case place < 8:
			p.MergedAt = time.Time{}
			line = repo.ArchivedPull(Full, p)
		case place < 28:
			line = repo.archived(Full, "IssueCommentEvent", p, object{
				"issue":   object{"number": p.Number, "title": p.Title, "body": p.Body, "user": user(word(id)), "repository": repo.REST()},
				"comment": object{"body": prose(40), "user": user(p.Author)},
			})
		default:
			commits := make([]object, 1+random.IntN(4))
			for c := range commits {
				id := sha(seed, i, c)
				commits[c] = object{"sha": id, "message": prose(8), "distinct": true, "url": "https://api.github.com/repos/" + repo.Name + "/commits/" + id,
					"author": object{"name": p.Author, "email": sha(p.Author) + "@example.com"}}
			}
			line = repo.archived(Full, "PushEvent", p, object{"ref": "refs/heads/main", "head": sha(seed, i), "before": sha(i, seed, "before"), "commits": commits})
		}
		lines = append(lines, line...)
	}
	return lines, merges
}

// word spells a number in syllables.
func word(n int) string {
	var letters []byte
	for n++; n > 0; n /= 80 {
		letters = append(letters, "bcdfghklmnprstvz"[n%16], "aeiou"[n/16%5])
	}
	return string(letters)
}

// Gzip joins lines into the file of an hour.
func Gzip(lines ...[]byte) []byte {
	var file bytes.Buffer
	writer := gzip.NewWriter(&file)
	_, _ = writer.Write(bytes.Join(lines, nil))
	_ = writer.Close()
	return file.Bytes()
}

// Archive is GH Archive on loopback.
type Archive struct {
	URL string

	mu      sync.Mutex
	files   map[string][]byte
	fetched []string
}

// StartArchive runs an archive with no hours until cleanup.
func StartArchive(t rig.TB) *Archive {
	a := &Archive{files: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hour := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/"), ".json.gz")
		a.mu.Lock()
		file, found := a.files[hour]
		a.fetched = append(a.fetched, hour)
		a.mu.Unlock()
		if !found {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(file)
	}))
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

// Put publishes the file of an hour such as 2015-01-01-5.
func (a *Archive) Put(hour string, file []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files[hour] = file
}

// TakeFetched returns the hours that were asked for since the last call.
func (a *Archive) TakeFetched() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	fetched := a.fetched
	a.fetched = nil
	return fetched
}

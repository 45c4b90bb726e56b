package git_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/git"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/sample"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func failsWith(t *testing.T, loaded *tables, config git.Config, want string) {
	t.Helper()
	if events, err := loaded.Read(t, newSource(t, config)); err == nil || !strings.Contains(err.Error(), want) || len(events) > 0 {
		t.Errorf("got %d events and error %v, want none and one with %q", len(events), err, want)
	}
}

func fiveMerges(t *testing.T, name string) (*gitrepo.Repo, []string) {
	repo := gitrepo.New(t, name)
	repo.Commit("root")
	var merges []string
	for i := range 5 {
		merges = append(merges, repo.Merge(fmt.Sprintf("Merge pull request #%d from two/topic", i+1), "first", "second"))
	}
	return repo, merges
}

func TestRerunReadsOnlyWhatIsNew(t *testing.T) {
	repo, _ := fiveMerges(t, "example/rerun")
	repo.Tag("v1", repo.Tip("main"))
	config := git.Config{Location: repo.Dir}
	loaded := load(t, config)
	equal(t, "events with nothing new", len(loaded.load(t, config)), 0)

	old := repo.Add("main", gitrepo.Commit{Message: "dated a year ago", Time: gitrepo.Start - 365*86400})
	events := loaded.load(t, config)
	equal(t, "events for one new commit", len(events), 1)
	equal(t, "its id", events[0].Commit.SHA, old)

	repo.Tag("v2", old)
	equal(t, "events for one new tag and its commit", len(loaded.load(t, config)), 2)
}

func TestSeveralWalkersFindEachCommitOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	dir := filepath.Join(t.TempDir(), "sample.git")
	answers, err := sample.Repository(dir, sample.Options{Seed: 1, Changes: 3000, Weeks: 400})
	if err != nil {
		t.Fatal(err)
	}
	if len(answers.Tags) < 32 {
		t.Fatalf("%d tags are too few to split the walk", len(answers.Tags))
	}
	loaded := newTables()
	events := loaded.load(t, git.Config{Location: dir, Selection: git.Selection{Branches: []string{"*"}}})
	equal(t, "commits", len(loaded.commits), answers.Commits)
	equal(t, "events", len(events), answers.Commits+len(answers.Tags)+1)
}

func TestMergedBranch(t *testing.T) {
	repo, merges := fiveMerges(t, "example/branch")
	equal(t, "merged branch", load(t, git.Config{Location: repo.Dir}).commits[merges[0]].Merged, &schemas.MergedBranch{
		Head: repo.Git("rev-parse", merges[0]+"^2"), Commits: 2, FirstCommitAt: time.Unix(gitrepo.Start+3600, 0).UTC(),
		Authors: []schemas.Person{{Name: "Author Two", Email: "two@example.com"}},
	})
}

func TestOddCommits(t *testing.T) {
	repo := gitrepo.New(t, "example/odd", "--object-format=sha256")
	zone := repo.Add("main", gitrepo.Commit{Message: "zone", Time: 1300000000, Zone: "+99900"})
	bare := repo.Commit("caf\xe9")
	declared := repo.Add("main", gitrepo.Commit{Message: "caf\xe9", Headers: "encoding ISO-8859-1\n"})
	empty := repo.Commit("")
	future := repo.Add("main", gitrepo.Commit{Message: "future", Time: 1 << 40})
	lookalike := repo.Commit("commit " + zone + "\n\n\x1e\x1f")
	huge := repo.Commit(strings.Repeat("x", schemas.MaxEventBytes+1<<20))
	last := repo.Commit("last")

	loaded := load(t, git.Config{Location: repo.Dir})
	equal(t, "time in an odd zone", loaded.commits[zone].CommittedAt, time.Unix(1300000000, 0).UTC())
	equal(t, "time out of range", loaded.commits[future].CommittedAt, time.Time{})
	for sha, want := range map[string]string{bare: "caf\uFFFD", declared: "café", empty: "", lookalike: "commit " + zone + "\n\n\x1e\x1f", last: "last"} {
		equal(t, "message", loaded.commits[sha].Message, want)
	}
	equal(t, "commits", len(loaded.commits), 7)
	equal(t, "refusals", loaded.Tally.Totals().Refusals, []string{"example/odd@" + huge + ": the commit message is over the limit of 8 MiB"})
}

func TestEmptyRepository(t *testing.T) {
	repo := gitrepo.New(t, "")
	loaded := load(t, git.Config{Location: repo.Dir})
	equal(t, "notices", loaded.Tally.Totals().Notices, []string{repo.Dir + ": the repository has no commits"})
	repo.Commit("first")
	equal(t, "name", loaded.load(t, git.Config{Location: repo.Dir})[0].Repo, "project")
}

func TestMailmap(t *testing.T) {
	repo := gitrepo.New(t, "example/mailmap")
	var commits []string
	for _, author := range []string{"one <old@example.com>", "Two <TWO@example.com>", "Shared <root@example.com>", "Other <root@example.com>", "Four <four@old.example>"} {
		commits = append(commits, repo.Add("main", gitrepo.Commit{Message: "work", Author: author}))
	}
	config := git.Config{Location: repo.Dir}
	loaded := load(t, config)
	repo.Add("main", gitrepo.Commit{Message: "map", Files: map[string]string{".mailmap": "# Comment <old@example.com>\r\n" +
		"Author One <one@example.com> <old@example.com>\r\nAuthor Two <two@example.com>\n" +
		"Author Three <three@example.com> shared <root@example.com> # why\n<four@example.com> <four@old.example>"}})
	loaded.load(t, config)
	for _, sha := range commits {
		author := loaded.commits[sha].Author
		equal(t, "author", author.Name+" "+author.Email, repo.Git("log", "-1", "--format=%aN %aE", sha))
	}
	equal(t, "raw author", loaded.commits[commits[0]].RawAuthor, schemas.Person{Name: "one", Email: "old@example.com"})

	removeObject(t, repo, "main:.mailmap")
	equal(t, "author with the map missing", load(t, config).commits[commits[0]].Author.Name, "one")
}

func removeObject(t *testing.T, repo *gitrepo.Repo, name string) {
	t.Helper()
	id := repo.Git("rev-parse", name)
	if err := os.Remove(filepath.Join(repo.Dir, "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	repo := gitrepo.New(t, "example/files")
	long := strings.Repeat("line\n", 20)
	root := repo.Add("main", gitrepo.Commit{Message: "root", Files: map[string]string{"a": long, "image": "\x00\x01"}})
	moved := repo.Add("main", gitrepo.Commit{Message: "move", Files: map[string]string{"b\tc": long + "more\n", "image": "\x00\x01"}})
	lost := repo.Add("main", gitrepo.Commit{Message: "lost", Files: map[string]string{"b\tc": long + "more\n", "gone": "x\n"}})
	same := repo.Add("main", gitrepo.Commit{Message: "nothing", Files: map[string]string{"b\tc": long + "more\n", "gone": "x\n"}})
	removeObject(t, repo, "main:gone")

	loaded := load(t, git.Config{Location: repo.Dir})
	loaded.load(t, git.Config{Location: repo.Dir, Selection: git.Selection{Files: true}})
	equal(t, "root", loaded.commits[root].Diff, &schemas.Diff{Additions: 20, ChangedFiles: 2, Files: []schemas.File{{Path: "a", Additions: 20}, {Path: "image", Binary: true}}})
	equal(t, "rename", loaded.commits[moved].Diff, &schemas.Diff{Additions: 1, ChangedFiles: 1, Files: []schemas.File{{Path: "b\tc", Additions: 1}}})
	equal(t, "missing object", loaded.commits[lost].Diff, nil)
	equal(t, "empty commit", loaded.commits[same].Diff, &schemas.Diff{})
}

func TestShallowClone(t *testing.T) {
	origin, merges := fiveMerges(t, "example/shallow")
	clone := filepath.Join(t.TempDir(), "work tree")
	gitrepo.Git(t, "", "clone", "--quiet", "--depth=2", "file://"+origin.Dir, clone)
	config := git.Config{Location: clone, Selection: git.Selection{Files: true}}
	loaded := load(t, config)
	if notices := loaded.Tally.Totals().Notices; len(notices) != 1 || !strings.Contains(notices[0], "history is cut") {
		t.Errorf("notices: %q", notices)
	}
	equal(t, "size at the edge", loaded.commits[merges[3]].Diff, nil)
	equal(t, "commits of a branch that reaches the edge", loaded.commits[merges[4]].Merged.Commits, 0)

	whole := load(t, git.Config{Location: origin.Dir, Selection: config.Selection})
	failsWith(t, whole, config, "shallow")

	gitrepo.Git(t, "", "-C", clone, "fetch", "--quiet", "--unshallow")
	loaded.load(t, config)
	equal(t, "after deepening", loaded.commits, whole.commits)
}

func TestCloneThatIsBehindTakesNothingAway(t *testing.T) {
	origin, _ := fiveMerges(t, "example/behind")
	clone := filepath.Join(t.TempDir(), "clone")
	gitrepo.Git(t, "", "clone", "--quiet", origin.Dir, clone)
	origin.Commit("newer")
	loaded := load(t, git.Config{Location: origin.Dir})
	failsWith(t, loaded, git.Config{Location: clone}, "git fetch")

	gitrepo.Git(t, "", "-C", clone, "fetch", "--quiet")
	equal(t, "events after a fetch", len(loaded.load(t, git.Config{Location: clone})), 0)
}

func TestWorkTreesReadTheDefaultBranch(t *testing.T) {
	origin, _ := fiveMerges(t, "Example/Trees")
	clone, linked := filepath.Join(t.TempDir(), "my clone"), filepath.Join(t.TempDir(), "linked")
	gitrepo.Git(t, "", "clone", "--quiet", origin.Dir, clone)
	gitrepo.Git(t, "", "-C", clone, "checkout", "--quiet", "-b", "topic", "HEAD~2")
	gitrepo.Git(t, "", "-C", clone, "worktree", "add", "--quiet", "--detach", linked)
	if err := os.Mkdir(filepath.Join(clone, "folder"), 0o755); err != nil {
		t.Fatal(err)
	}
	want := load(t, git.Config{Location: origin.Dir})
	for _, path := range []string{clone, filepath.Join(clone, "folder"), linked} {
		loaded := newTables()
		equal(t, "name", loaded.load(t, git.Config{Location: path})[0].Repo, "example/trees")
		equal(t, path, loaded.commits, want.commits)
	}
}

func TestSelectionIsRemembered(t *testing.T) {
	repo, merges := fiveMerges(t, "example/selection")
	repo.Move("release/1.0", merges[1])
	fix := repo.Add("release/1.0", gitrepo.Commit{Message: "fix"})
	for _, tag := range []string{"nightly-7", "v1.0.0-rc.1", "internal/x", "v1.0.0"} {
		repo.Tag(tag, merges[1])
	}
	loaded := load(t, git.Config{Location: repo.Dir, Selection: git.Selection{Branches: []string{"rel*"}, SkipTags: []string{"int*"}, SkipPrereleases: true}})
	equal(t, "events with no options", len(loaded.load(t, git.Config{Location: repo.Dir})), 0)
	loaded.load(t, git.Config{Location: repo.Dir, Selection: git.Selection{Branches: []string{"relase*"}}})
	equal(t, "notices", loaded.Tally.Totals().Notices, []string{repo.Dir + `: no branch matches "relase*"`})
	equal(t, "branch", loaded.commits[fix].Branch, "release/1.0")
	equal(t, "branch of a shared commit", loaded.commits[merges[0]].Branch, "main")
	equal(t, "tags", loaded.commits[merges[0]].Tags, []string{"v1.0.0"})
}

func TestConfigurationChangesNothingAndRunsNothing(t *testing.T) {
	repo, merges := fiveMerges(t, "example/config")
	repo.Add("main", gitrepo.Commit{Message: "café", Files: map[string]string{"a": "x\n", ".gitattributes": "* diff=own\n"}})
	config := git.Config{Location: repo.Dir, Selection: git.Selection{Files: true}}
	want := load(t, config)

	marker := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"core.fsmonitor", "core.pager", "core.sshCommand", "diff.external", "diff.own.textconv", "diff.own.command", "gpg.program", "remote.origin.uploadpack"} {
		repo.Git("config", key, "touch "+marker+";:")
	}
	repo.Git("config", "log.showSignature", "true")
	repo.Git("config", "i18n.logOutputEncoding", "UTF-16")
	repo.Git("replace", "--graft", merges[2])
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[core]\nabbrev = 4\nbigFileThreshold = 1\n[color]\nui = always\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("GIT_DIR", home)
	equal(t, "commits", load(t, config).commits, want.commits)

	// A partial clone would fetch what it lacks, through the program that it names.
	_ = os.Unsetenv("GIT_DIR")
	repo.Git("config", "remote.origin.url", repo.Dir)
	repo.Git("config", "remote.origin.promisor", "true")
	removeObject(t, repo, "main:a")
	load(t, config)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the repository's configuration ran a program")
	}
}

// serve offers a repository over HTTP to those who know the password.
func serve(t *testing.T, repo *gitrepo.Repo, password string) string {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(repo.Dir), "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://") + "/project.git"
}

func TestURL(t *testing.T) {
	const password = "s3cret-word"
	origin, merges := fiveMerges(t, "")
	origin.Tag("v1", merges[0])
	origin.Add("main", gitrepo.Commit{Message: "map", Files: map[string]string{".mailmap": "Proper Name <one@example.com>", "big": "content"}})
	address := serve(t, origin, password)
	config := git.Config{Location: "http://reader:" + password + "@" + address, Cache: t.TempDir()}
	loaded := load(t, config)
	equal(t, "commits", loaded.commits, load(t, git.Config{Location: origin.Dir}).commits)
	equal(t, "mapped name", loaded.commits[merges[0]].Author.Name, "Proper Name")
	clone := filepath.Join(git.CloneDir(config.Cache, "127.0.0.1/project"), "commits.git")
	equal(t, "files in the clone", strings.Count(gitrepo.Git(t, "", "--git-dir", clone, "cat-file", "--batch-all-objects", "--batch-check"), " blob "), 1)

	origin.Move("trunk", merges[3])
	origin.Add("trunk", gitrepo.Commit{Message: "rewritten"})
	origin.Git("symbolic-ref", "HEAD", "refs/heads/trunk")
	origin.Git("tag", "-d", "v1")
	loaded.load(t, config)
	equal(t, "commits after a rewrite", loaded.commits, load(t, git.Config{Location: origin.Dir}).commits)
	equal(t, "tags", len(loaded.tags), 0)

	cursors, _ := loaded.Cursors(t.Context())
	_, err := newTables().Read(t, newSource(t, git.Config{Location: "http://reader:wrong-" + password + "@" + address, Cache: config.Cache}))
	if err == nil || !strings.Contains(err.Error(), "private repository") {
		t.Errorf("with a wrong password: %v", err)
	}
	seen := fmt.Sprint(newSource(t, config).Name(), cursors, err)
	err = filepath.WalkDir(config.Cache, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			seen += path + string(content)
		}
		return err
	})
	if err != nil || strings.Contains(seen, password) {
		t.Errorf("the password is in a name, cursor, error or file (%v)", err)
	}
}

package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/schemas"
)

// A URL, or git's [user@]host:path, where the host has a dot or a user.
var urlPattern = regexp.MustCompile(`^(?i:(?:https?|ssh|git|git\+ssh|file)://|[\w.+-]+@[\w.-]+:|\w[\w-]*(?:\.[\w-]+)+:)`)

// IsURL reports whether git would clone source rather than read it in place.
func IsURL(source string) bool { return urlPattern.MatchString(source) }

// remote is a repository that is cloned into the cache.
type remote struct {
	// address has no password, so it can be printed and stored.
	address string
	login   *url.Userinfo
}

func parseRemote(source string) (*remote, error) {
	if !strings.Contains(source, "://") {
		return &remote{address: source}, nil
	}
	address, err := url.Parse(source)
	if err != nil || strings.Contains(address.Fragment+address.RawQuery, "@") || (address.Host == "" && address.Scheme != "file") {
		return nil, errors.New("a git URL is malformed; percent-encode special characters in its password")
	}
	remote := &remote{}
	if strings.HasPrefix(address.Scheme, "http") {
		// A token may stand in for the user, so both halves are secret.
		remote.login, address.User, address.RawQuery, address.Fragment = address.User, nil, "", ""
		// A browser's address goes on past the repository.
		address.Path, _, _ = strings.Cut(address.Path, "/-/")
		if parts := strings.SplitN(address.Path, "/", 4); len(parts) == 4 && strings.EqualFold(strings.TrimPrefix(address.Host, "www."), "github.com") {
			address.Path = strings.Join(parts[:3], "/")
		}
	} else if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	remote.address = strings.TrimSuffix(address.String(), "/")
	return remote, nil
}

func (m *remote) name(ctx context.Context) (string, error) {
	address, err := url.Parse(m.address)
	if err != nil || address.Scheme != "file" {
		return schemas.RepoName(m.address)
	}
	folder, err := open(ctx, address.Path)
	if err != nil {
		return "", err
	}
	return folder.name(ctx)
}

// CloneDir returns the folder of the cache that holds a repository's clones.
func CloneDir(cache, repo string) string {
	return filepath.Join(cache, fmt.Sprintf("%.80s-%016x", url.QueryEscape(repo), xxh3.HashString(repo)))
}

// git runs a command that may use the network. The user's configuration applies,
// for the sake of proxies and credentials, but cannot choose what is fetched.
func (m *remote) git(ctx context.Context, args ...string) (string, error) {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"}, name) || strings.HasPrefix(name, "GIT_TRACE")
	})
	environment = append(environment, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	options := []string{"-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", "-c", "fetch.fsckObjects=false", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=300"}
	if m.login != nil {
		// Through the environment, to stay out of the process list and the clone. The
		// empty value drops the user's own helpers, which might save the password.
		address, _ := url.Parse(m.address)
		password, _ := m.login.Password()
		environment = append(environment, "MERGEHOUSE_GIT_USER="+m.login.Username(), "MERGEHOUSE_GIT_PASSWORD="+password)
		options = append(options, "-c", "credential.helper=", "-c", "credential."+address.Scheme+"://"+address.Host+
			`.helper=!f() { printf 'username=%s\npassword=%s\n' "$MERGEHOUSE_GIT_USER" "$MERGEHOUSE_GIT_PASSWORD"; }; f`)
	}
	text, err := output(gitCommand(ctx, environment, append(options, args...)...))
	if err != nil && slices.ContainsFunc([]string{"could not read Username", "Authentication failed", "Permission denied", "not found"}, func(sign string) bool { return strings.Contains(err.Error(), sign) }) {
		err = fmt.Errorf("%w; check the address, and for a private repository set up git's credentials so that `git ls-remote` works without a prompt", err)
	}
	return text, err
}

// sync brings the clone up to date and keeps other processes out of it until release.
func (m *remote) sync(ctx context.Context, cache, name string, withFiles bool) (repo *repository, release func(), err error) {
	parent := CloneDir(cache, name)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, nil, fmt.Errorf("make the clone cache; choose a writable folder with --data: %w", err)
	}
	lock := flock.New(filepath.Join(parent, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, nil, err
	}
	release = func() { _ = lock.Close() }
	dir := filepath.Join(parent, "commits.git")
	if withFiles {
		dir = filepath.Join(parent, "files.git")
	}
	if _, err = os.Stat(dir); err == nil {
		err = m.fetch(ctx, dir)
	}
	// A git that was killed leaves its lock files behind.
	if errors.Is(err, os.ErrNotExist) || (err != nil && strings.Contains(err.Error(), ".lock")) {
		err = m.clone(ctx, dir, withFiles)
	}
	if err == nil {
		repo, err = open(ctx, dir)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return repo, release, nil
}

func (m *remote) clone(ctx context.Context, dir string, withFiles bool) error {
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(dir), os.RemoveAll(partial)); err != nil {
		return err
	}
	args := []string{"-c", "clone.defaultRemoteName=origin", "clone", "--quiet", "--bare", "--template=", "--no-single-branch"}
	if !withFiles {
		args = append(args, "--filter=tree:0")
	}
	if _, err := m.git(ctx, append(args, "--", m.address, partial)...); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func (m *remote) fetch(ctx context.Context, dir string) error {
	in := func(args ...string) (string, error) {
		return m.git(ctx, append([]string{"--git-dir=" + dir}, args...)...)
	}
	if _, err := in("config", "remote.origin.url", m.address); err != nil {
		return err
	}
	if _, err := in("fetch", "--quiet", "--prune", "--no-recurse-submodules", "--no-write-fetch-head", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return err
	}
	// A fetch does not notice that the default branch has changed.
	listing, err := in("ls-remote", "--symref", "origin", "HEAD")
	if fields := strings.Fields(listing); len(fields) > 1 && fields[0] == "ref:" && strings.HasPrefix(fields[1], "refs/heads/") {
		_, err = in("symbolic-ref", "HEAD", fields[1])
	}
	return err
}

// fetchMailmap gets the two objects that lead to .mailmap into a clone that has no files.
func (m *remote) fetchMailmap(ctx context.Context, repo *repository, tip string) error {
	fetch := func(object string) error {
		if _, err := repo.output(ctx, nil, "cat-file", "-e", object); err == nil {
			return nil
		}
		_, err := m.git(ctx, "--git-dir="+repo.dir, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--filter=tree:0", "origin", object)
		return err
	}
	commit, err := repo.output(ctx, nil, "cat-file", "commit", tip)
	if err != nil {
		return err
	}
	if err := fetch(strings.Fields(commit)[1]); err != nil {
		return err
	}
	if blob := repo.mailmapID(ctx, tip); blob != "" {
		return fetch(blob)
	}
	return nil
}

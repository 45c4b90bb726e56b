package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// open finds the repository that holds path: a work tree, a folder in one, a
// linked work tree or a bare repository.
func open(ctx context.Context, path string) (*repository, error) {
	found, err := discover(ctx, path)
	if err != nil {
		if strings.Contains(err.Error(), "not a git repository") {
			return nil, errors.New("this folder is not a git repository; to load the files in it, name them, as in folder/*.txt")
		}
		return nil, err
	}
	bare, dir, _ := strings.Cut(found, "\n")
	edges, err := os.ReadFile(filepath.Join(dir, "shallow"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &repository{dir: dir, bare: bare == "true", edges: strings.Fields(string(edges))}, nil
}

// discoveryConfig lets git find a bare repository, and one that another user owns.
// No other command needs it, since git checks neither when it is given --git-dir.
const discoveryConfig = "[safe]\n\tdirectory = *\n\tbareRepository = all\n"

// discover returns two lines: whether the repository at path is bare, and its git directory.
func discover(ctx context.Context, path string) (string, error) {
	// It takes a file, because git 2.37 and earlier ignore safe.directory in -c.
	config, err := os.CreateTemp("", "mergehouse-gitconfig-")
	if err != nil {
		return "", fmt.Errorf("make a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	defer os.Remove(config.Name())
	_, err = config.WriteString(discoveryConfig)
	if err := errors.Join(err, config.Close()); err != nil {
		return "", err
	}
	name, err := filepath.Abs(config.Name()) // -C would move a relative TMPDIR
	if err != nil {
		return "", err
	}
	environment := append(slices.Clone(sealedEnvironment()), "GIT_CONFIG_GLOBAL="+name)
	return output(gitCommand(ctx, environment, "-C", path, "rev-parse", "--is-bare-repository", "--path-format=absolute", "--git-common-dir"))
}

// name gives the repository its origin's name. A clone of a folder takes that
// folder's name, and one with no origin is named for its own.
func (r *repository) name(ctx context.Context) (string, error) {
	const maxHops = 4
	for range maxHops {
		origin, _ := r.output(ctx, nil, "config", "--get", "remote.origin.url") // fails when there is none
		if IsURL(origin) && !strings.HasPrefix(origin, "file://") {
			return schemas.RepoName(origin)
		}
		if origin = strings.TrimPrefix(origin, "file://"); !filepath.IsAbs(origin) {
			break
		}
		upstream, err := open(ctx, origin)
		if err != nil {
			break
		}
		r = upstream
	}
	return folderName(r.dir)
}

func folderName(dir string) (string, error) {
	folder := filepath.Base(strings.TrimSuffix(filepath.Clean(dir), ".git"))
	name, err := schemas.RepoName(strings.ReplaceAll(folder, ":", "-"))
	if err != nil {
		return "", fmt.Errorf("%w; name it with --repo", err)
	}
	return name, nil
}

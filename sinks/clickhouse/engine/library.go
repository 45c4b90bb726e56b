package engine

import (
	"archive/tar"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"
	"github.com/schollz/progressbar/v3"
)

// Version is the release of libchdb, ClickHouse as a library, that mergehouse is tested with.
const Version = "26.7.3-stable.1"

const libraryName = "libchdb.so"

// release is the npm package in which ClickHouse's makers ship the library for one platform.
type release struct {
	name string
	// integrity is what `npm view NAME@VERSION dist.integrity` prints. Where it is
	// empty, only npm checks the download, against the registry's own digest.
	integrity string
}

var releases = map[string]release{
	"linux/amd64":  {"@chdb/lib-linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="},
	"linux/arm64":  {name: "@chdb/lib-linux-arm64-gnu"},
	"darwin/amd64": {name: "@chdb/lib-darwin-x64"},
	"darwin/arm64": {name: "@chdb/lib-darwin-arm64"},
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

var errUnsupported = errors.New("the embedded ClickHouse is not available for " + platform + "; pass --clickhouse with the DSN of a server")

// Library returns the path of libchdb: CHDB_LIB_PATH, the file beside the
// program, or the copy in the user's cache, which it downloads the first time.
func Library(ctx context.Context, progress io.Writer) (string, error) {
	if path := os.Getenv("CHDB_LIB_PATH"); path != "" {
		if !isFile(path) {
			return "", fmt.Errorf("CHDB_LIB_PATH is %s, which is not a file; set it to the path of %s, or unset it", path, libraryName)
		}
		return filepath.Abs(path)
	}
	if program, err := os.Executable(); err == nil {
		program, _ = filepath.EvalSymlinks(program)
		if path := filepath.Join(filepath.Dir(program), libraryName); filepath.IsAbs(path) && isFile(path) {
			return path, nil
		}
	}
	release, found := releases[platform]
	if !found {
		return "", errUnsupported
	}
	cache, err := os.UserCacheDir()
	if err == nil {
		path := filepath.Join(cache, "mergehouse", "chdb-"+Version, libraryName)
		if err = release.install(ctx, path, progress); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot obtain the embedded ClickHouse: %v\nIt is the file %s of the npm package %s@%s. "+
		"Put it beside this program, name it in CHDB_LIB_PATH, or pass --clickhouse to use a server", err, libraryName, release.name, Version)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// install puts the library at path, unless it is there. The file appears whole or not at all.
func (r release) install(ctx context.Context, path string, progress io.Writer) error {
	if isFile(path) {
		return nil
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	turn := flock.New(filepath.Join(folder, "download.lock"))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, 100*time.Millisecond); err != nil || isFile(path) {
		return err
	}
	partial := filepath.Join(folder, "partial")
	_ = os.RemoveAll(partial) // what a killed download left
	defer os.RemoveAll(partial)
	if err := os.MkdirAll(partial, 0o755); err != nil {
		return err
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("npm, which downloads it, is not installed")
	}
	if progress == nil {
		slog.Info("downloading the embedded ClickHouse, once", "version", Version, "to", folder)
		progress = io.Discard
	}
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(progress), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetDescription("Downloading ClickHouse (about 180 MB, once)"), progressbar.OptionThrottle(100*time.Millisecond))
	defer bar.Close()
	archive, err := r.download(ctx, partial)
	if err != nil {
		return err
	}
	bar.Describe("Unpacking ClickHouse")
	unpacked := filepath.Join(partial, libraryName)
	if err := r.unpack(archive, unpacked); err != nil {
		return err
	}
	return os.Rename(unpacked, path)
}

// download leaves the choice of registry, proxy and login to the user's npm.
func (r release) download(ctx context.Context, folder string) (string, error) {
	var complaints strings.Builder
	npm := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", "--ignore-scripts", r.name+"@"+Version)
	npm.Dir, npm.Stderr = folder, &complaints
	name, err := npm.Output()
	if err != nil {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return "", fmt.Errorf("npm pack: %w: %s", err, first)
	}
	return filepath.Join(folder, strings.TrimSpace(string(name))), nil
}

// unpack writes the archive's library to path, and fails unless the archive has the pinned digest.
func (r release) unpack(archive, path string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha512.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if r.integrity != "" && "sha512-"+base64.StdEncoding.EncodeToString(digest.Sum(nil)) != r.integrity {
		return errors.New("the downloaded package does not have the expected digest")
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for entry := new(tar.Header); entry.Name != "package/"+libraryName; {
		if entry, err = entries.Next(); err != nil {
			return fmt.Errorf("find %s in the package: %w", libraryName, err)
		}
	}
	library, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(library, entries)
	return errors.Join(err, library.Sync(), library.Close())
}

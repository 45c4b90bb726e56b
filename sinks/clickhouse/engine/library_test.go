//go:build linux || darwin

package engine

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// localRelease puts an npm on PATH that runs script, in which $PACKAGE is a
// small package. It returns a count of npm's runs.
func localRelease(t *testing.T, script string) (r release, runs func() int) {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, name := range []string{"package/index.js", "package/" + libraryName} {
		_ = entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))})
		_, _ = io.WriteString(entries, name)
	}
	folder := t.TempDir()
	err := errors.Join(entries.Close(), zipped.Close(),
		os.WriteFile(filepath.Join(folder, "package.tgz"), archive.Bytes(), 0o600),
		os.WriteFile(filepath.Join(folder, "npm"), []byte("#!/bin/sh\necho >> \"$PACKAGE.runs\"\n"+script+"\necho got.tgz\n"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("PACKAGE", filepath.Join(folder, "package.tgz"))
	digest := sha512.Sum512(archive.Bytes())
	return release{"example", "sha512-" + base64.StdEncoding.EncodeToString(digest[:])}, func() int {
		lines, _ := os.ReadFile(filepath.Join(folder, "package.tgz.runs"))
		return len(lines)
	}
}

func TestFirstRunsAtOnceDownloadOnceOverWhatAKilledOneLeft(t *testing.T) {
	r, runs := localRelease(t, `cp "$PACKAGE" got.tgz`)
	folder := t.TempDir()
	path := filepath.Join(folder, libraryName)
	if err := errors.Join(os.Mkdir(filepath.Join(folder, "partial"), 0o700),
		os.WriteFile(filepath.Join(folder, "partial", libraryName), []byte("a long half of a library that was cut off"), 0o600)); err != nil {
		t.Fatal(err)
	}
	var installs errgroup.Group
	for range 4 {
		installs.Go(func() error { return r.install(t.Context(), path, io.Discard) })
	}
	if err := installs.Wait(); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); string(text) != "package/"+libraryName || runs() != 1 {
		t.Errorf("installed %q in %d downloads", text, runs())
	}
}

func TestFailedDownloadInstallsNothing(t *testing.T) {
	for script, want := range map[string]string{
		`head -c 50 "$PACKAGE" > got.tgz`:             "digest",
		`(cat "$PACKAGE"; echo) > got.tgz`:            "digest",
		`echo "npm error code ENOTFOUND" >&2; exit 1`: "ENOTFOUND",
	} {
		r, _ := localRelease(t, script)
		folder := t.TempDir()
		err := r.install(t.Context(), filepath.Join(folder, libraryName), io.Discard)
		left, _ := filepath.Glob(filepath.Join(folder, "*"))
		if err == nil || !strings.Contains(err.Error(), want) || len(left) != 1 {
			t.Errorf("%s: got %v and the files %v, want %q and only the lock", script, err, left, want)
		}
	}
}

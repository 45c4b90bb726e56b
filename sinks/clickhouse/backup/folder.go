// Package backup writes and reads the folder of a backup: one Parquet file for each
// table, and a manifest that is written last and so shows that the rest is whole.
package backup

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/format1"
	"github.com/mergehouse/mergehouse/schemas"
)

const manifestName = "backup.json"

// Format1Tables are those that format 1 saved. It wrote no manifest.
var Format1Tables = []string{schemas.Cursors.Name, format1.Sweeps, format1.Observations, format1.Tags, schemas.Names.Name, schemas.DeadLetters.Name}

// Folder is a backup. Its exported fields are the manifest.
type Folder struct {
	Format int `json:"format"`
	// Files is by the name of the table.
	Files map[string]File `json:"tables"`

	dir string
}

// File describes the saved rows of one table.
type File struct {
	Rows   int64  `json:"rows"`
	SHA256 string `json:"sha256"`
}

func (f *Folder) path(table string) string {
	return filepath.Join(f.dir, strings.TrimPrefix(table, "stored_")+".parquet")
}

// Rows counts the rows of all tables.
func (f *Folder) Rows() (rows int64) {
	for _, file := range f.Files {
		rows += file.Rows
	}
	return rows
}

// Create begins a backup. It never replaces one, since the new one may fail.
func Create(dir string) (*Folder, error) {
	// The files hold the text of private repositories.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() != "lost+found" { // a new volume has it
			return nil, fmt.Errorf("%s is not empty: give each backup a new folder", dir)
		}
	}
	return &Folder{Format: schemas.Version, Files: map[string]File{}, dir: dir}, nil
}

// Save stores the Parquet that write gives as a table's file.
func (f *Folder) Save(table string, write func(io.Writer) error) error {
	digest := sha256.New()
	if err := writeFile(f.path(table), func(file io.Writer) error { return write(io.MultiWriter(file, digest)) }); err != nil {
		return err
	}
	rows, err := f.countRows(table)
	f.Files[table] = File{Rows: rows, SHA256: hex.EncodeToString(digest.Sum(nil))}
	return err
}

// Finish makes the backup whole.
func (f *Folder) Finish() error {
	err := writeFile(filepath.Join(f.dir, manifestName), func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(f)
	})
	if err != nil || runtime.GOOS == "windows" { // which cannot sync a folder
		return err
	}
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Discard removes the files of a backup that failed, so that the folder can be used again.
func (f *Folder) Discard() {
	for table := range f.Files {
		_ = os.Remove(f.path(table))
	}
}

// writeFile leaves a new file on disk, or none.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Open returns a backup once it has checked every file.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir: dir}
	manifest := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(manifest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, f.checkFormat1()
	case err != nil:
		return nil, err
	case json.Unmarshal(text, f) != nil || f.Format < 2:
		return nil, damaged(manifest, errors.New("it is not the manifest of a backup"))
	case f.Format > schemas.Version:
		return nil, fmt.Errorf("the backup in %s has format %d, and this mergehouse knows only %d: upgrade mergehouse", dir, f.Format, schemas.Version)
	}
	for _, table := range schemas.SourceTables {
		if err := f.checkDigest(table.Name); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Folder) checkDigest(table string) error {
	file, err := f.open(table)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != f.Files[table].SHA256 {
		return damaged(file.Name(), errors.New("its SHA-256 is not the one in "+manifestName))
	}
	return nil
}

// checkFormat1 reads every row, since only Parquet's own checksums can show damage.
func (f *Folder) checkFormat1() error {
	if _, err := os.Stat(f.dir); err != nil {
		return err
	}
	_, noSweeps := os.Stat(f.path(format1.Sweeps))
	if _, noObservations := os.Stat(f.path(format1.Observations)); noSweeps != nil && noObservations != nil {
		return fmt.Errorf("%s has no %s: it is not a backup, or the backup was interrupted", f.dir, manifestName)
	}
	f.Format, f.Files = 1, map[string]File{}
	for _, table := range Format1Tables {
		var file File
		if err := f.EachRow(table, func(Row) error { file.Rows++; return nil }); err != nil {
			return err
		}
		f.Files[table] = file
	}
	return nil
}

func (f *Folder) open(table string) (*os.File, error) {
	file, err := os.Open(f.path(table))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the backup is not whole: %s is missing", f.path(table))
	}
	return file, err
}

func damaged(path string, cause error) error {
	return fmt.Errorf("the backup is not whole: %s is damaged: %w", path, cause)
}

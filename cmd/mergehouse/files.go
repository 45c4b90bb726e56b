package main

import (
	"os"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/sources/file"
)

// fileSource returns the source for a file or "-".
func (a *app) fileSource(spec sourceSpec) (pipeline.Source, error) {
	return file.New(file.Config{
		Path:          spec.Source,
		Stdin:         os.Stdin,
		Repo:          spec.Repo,
		StartsMessage: parser.StartsMessage,
		Formats:       []file.Format{a.githubFileFormat()},
		Filter:        a.github.archiveOnly.String(),
	}), nil
}

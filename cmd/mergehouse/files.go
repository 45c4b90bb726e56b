package main

import (
	"errors"

	"github.com/mergehouse/mergehouse/pipeline"
)

// fileSource returns the source for a file or "-".
func (a *app) fileSource(sourceSpec) (pipeline.Source, error) {
	return nil, errors.New("the file source is not built yet")
}

// Command accuracy measures the parser on real clones. docs/accuracy.md
// describes the method and holds the figures.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mergehouse/mergehouse/pipeline/parser"
)

const usage = `usage:
  accuracy numbers CLONE...            check numbers against refs/pull of GitHub mirror clones
  accuracy sample CLONE PATTERN COUNT  print random messages that match, to label
  accuracy score LABELS CLONE...       precision and recall against a file of labels
  accuracy speed CLONE...              messages parsed a second on one core, by dialect
A CLONE is a path, or NAME=PATH if it has no origin`

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(out io.Writer, args []string) error {
	p, err := parser.New(parser.Config{})
	if err != nil {
		return err
	}
	switch {
	case len(args) >= 2 && args[0] == "numbers":
		return checkNumbers(out, p, args[1:])
	case len(args) == 4 && args[0] == "sample":
		return sample(out, args[1], args[2], args[3])
	case len(args) >= 3 && args[0] == "score":
		return score(out, p, args[1], args[2:])
	case len(args) >= 2 && args[0] == "speed":
		return measureSpeed(out, p, args[1:])
	}
	return errors.New(usage)
}

// Command sample writes a generated project history.
//
//	go run ./test/sample/cmd/sample -changes 5000 -git sample.git
//	go run ./test/sample/cmd/sample -changes 1000000 -repos 200 -pulls > events.jsonl
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

func main() {
	var options sample.EventOptions
	dir := flag.String("git", "", "write a bare repository to this `folder`, or with -repos several into it, instead of events to standard output")
	flag.Uint64Var(&options.Seed, "seed", 0, "seed of the history")
	flag.StringVar(&options.Name, "name", "", "`owner/name` of the repository (default example/orchestrator)")
	flag.IntVar(&options.Changes, "changes", 1000, "changes in all")
	flag.IntVar(&options.Repositories, "repos", 1, "repositories that share the changes")
	flag.IntVar(&options.Weeks, "weeks", 0, "length of the history (default: by its size)")
	flag.BoolVar(&options.Files, "files", false, "give commits real files")
	flag.BoolVar(&options.Pulls, "pulls", false, "add the API's event for each pull request")
	flag.Func("end", "`date` on which the history ends, or \"now\" (default 2026-01-01)", func(date string) (err error) {
		if date == "now" {
			options.End = time.Now().Truncate(time.Second)
			return nil
		}
		options.End, err = time.Parse(time.DateOnly, date)
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 || options.Changes < 1 || options.Weeks < 0 {
		flag.Usage()
		os.Exit(2)
	}
	var err error
	if *dir == "" {
		err = writeEvents(options)
	} else {
		err = writeRepositories(*dir, options.Histories())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sample:", err)
		os.Exit(1)
	}
}

func writeRepositories(root string, histories []sample.Options) error {
	for _, history := range histories {
		dir := root
		if len(histories) > 1 {
			dir = filepath.Join(root, path.Base(history.Name)+".git")
		}
		if _, err := sample.Repository(dir, history); err != nil {
			return err
		}
	}
	return nil
}

func writeEvents(options sample.EventOptions) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for event := range sample.Events(options) {
		line, err := schemas.EncodeEvent(&event)
		if err != nil {
			return err
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

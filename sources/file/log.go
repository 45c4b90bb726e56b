package file

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// saveAgain names the form of log that leaves nothing in doubt.
const saveAgain = "save one whole branch with `git log --format=fuller --parents --date=iso --no-abbrev-commit`"

// titleLines is how many lines, such as a shell prompt, may come before a log.
const titleLines = 5

// gitLog is saved `git log` output. A commit's place depends on commits that may
// come later in the file, so it reads all of them before it emits any.
type gitLog struct{}

func (gitLog) Recognize(head []byte) bool {
	seen, afterCommit := 0, false
	for line := range bytes.Lines(head) {
		if line = trimEnd(uncolored(line)); len(line) == 0 {
			continue
		}
		// Read refuses the last two, and says why.
		if (afterCommit && firstHeader.Match(line)) || (seen == 0 && (oneLine.Match(line) || graphLine.Match(line))) {
			return true
		}
		if afterCommit = commitLine.Match(line); seen > titleLines {
			break
		}
		seen++
	}
	return false
}

func (gitLog) onlyRepo(given string) string { return given }

func (gitLog) Read(ctx context.Context, r io.Reader, origin, repo string, feed *pipeline.Feed) error {
	if repo == "" {
		return errors.New("saved `git log` output does not name its repository: add --repo OWNER/NAME")
	}
	// Messages wait on disk, so that memory holds only the graph.
	spool, err := os.CreateTemp("", "mergehouse-log-")
	if err != nil {
		return fmt.Errorf("reading a log needs a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	if os.Remove(spool.Name()) != nil { // Windows cannot remove an open file
		defer os.Remove(spool.Name())
	}
	defer spool.Close()

	var history graph
	writer := bufio.NewWriterSize(spool, bufferBytes)
	encoder := gob.NewEncoder(writer)
	err = scanLog(newLines(ctx, r, feed), func(e *entry) error {
		if !history.add(e) {
			feed.Skip("commits repeated in a log", 1)
			return nil
		}
		event := schemas.Event{Kind: schemas.KindCommit, Source: schemas.SourceLog, Repo: repo, Commit: e.commit()}
		if e.message.tooLong() {
			event = refuse(schemas.SourceLog, repo, origin, e.line, e.message.text, e.message.size, errLongMessage)
		}
		return encoder.Encode(&event)
	})
	if err == nil {
		err = writer.Flush()
	}
	if err != nil {
		return err
	}
	history.place()
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	decoder := gob.NewDecoder(bufio.NewReaderSize(spool, bufferBytes))
	for i := range history.nodes {
		var event schemas.Event
		if err := decoder.Decode(&event); err != nil {
			return fmt.Errorf("read the temporary file back: %w", err)
		}
		if event.Commit != nil {
			history.describe(i, event.Commit)
			event.AsOf = asOf(event.Commit, history.nodes[i].dates, history.showsParents)
		}
		if err := feed.Emit(ctx, event); err != nil {
			return err
		}
	}
	if doubts := history.doubts(); len(doubts) > 0 {
		for _, notice := range append(doubts, "to leave nothing in doubt, "+saveAgain) {
			feed.Notice(notice)
		}
	}
	return nil
}

// asOf ranks the readings of one commit. A commit never changes, so the log that
// tells more about it must win, whichever is loaded first.
func asOf(commit *schemas.Commit, dates dates, showsParents bool) time.Time {
	rank := int64(dates)
	for _, known := range []bool{commit.Merged != nil && commit.Merged.Commits > 0, commit.Committer != schemas.Person{}, showsParents} {
		if known {
			rank += 4
		}
	}
	if commit.Mainline {
		rank += 16
	}
	return time.UnixMicro(1 + rank).UTC()
}

// doubts lists what the log left open, and what was done about it.
func (g *graph) doubts() (doubts []string) {
	if g.unplaced > 0 {
		doubts = append(doubts, fmt.Sprintf("the log does not show whether %s of its commits, from line %d, are on the first-parent line. "+
			"Those that name a pull request are loaded with mainline = false, and the others are left out",
			humanize.Comma(int64(g.unplaced)), g.firstUnplacedLine))
	}
	if g.assumedParents {
		doubts = append(doubts, "the log shows no parents, so commits above any merged branch were taken to follow one another, which is wrong after --no-merges or --all")
	}
	if doubt := dateDoubts[g.worstDates]; doubt != "" {
		doubts = append(doubts, doubt)
	}
	return doubts
}

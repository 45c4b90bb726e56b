package schemas

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Event rebuilds the event that the first part of an observation was made from.
// Storing it again gives the same key and, with the same parser, the same version.
func (o *Observation) Event() (Event, error) {
	event := Event{Format: EventFormat, Source: o.Source, Repo: o.Repo, RepoID: o.RepoID, AsOf: fromMicroseconds(o.AsOf), Retracted: o.Retracted}
	if o.RepoID != 0 {
		// It is no new sighting of the name, so it must lose to the stored one.
		event.NamedAt = fromMicroseconds(1)
	}
	raw := o.Text[:o.RawLength]
	switch o.Kind {
	case observedCommit:
		event.Kind, event.Commit = KindCommit, o.commit(raw)
	case observedPull:
		event.Kind = KindPull
		if err := json.Unmarshal([]byte(o.Pull), &event.Pull); err != nil {
			return Event{}, fmt.Errorf("stored pull request %s#%d: %w", o.Repo, o.Number, err)
		}
		if event.Pull.Body != nil {
			event.Pull.Body = &raw
		}
	default:
		event.Kind, event.Text = KindText, raw
	}
	return event, nil
}

func (o *Observation) commit(message string) *Commit {
	authors := unpackPeople(o.CommitAuthor)
	commit := &Commit{
		SHA: hex.EncodeToString([]byte(o.Key)), Parents: int(o.Parents), Message: message,
		Author: authors[0], RawAuthor: authors[1], Committer: unpackPeople(o.Committer)[0],
		AuthoredAt: fromSeconds(o.AuthoredAt), CommittedAt: fromSeconds(o.CommittedAt),
		Branch: o.Branch, OffDefault: o.OffDefault, Mainline: o.Mainline, Position: o.Position,
		Tags: unpackList(o.Tags), TaggedAt: fromSeconds(o.TaggedAt), Revised: true,
	}
	if o.OtherSHA != "" {
		commit.Merged = &MergedBranch{
			Head: hex.EncodeToString([]byte(o.OtherSHA)), Commits: o.Commits,
			FirstCommitAt: fromSeconds(o.FirstCommitAt), Authors: unpackPeople(o.BranchAuthors),
		}
	}
	if o.HasDiff {
		commit.Diff = &Diff{Additions: o.Additions, Deletions: o.Deletions, ChangedFiles: o.ChangedFiles}
		for _, item := range unpackList(o.Files) {
			fields := strings.Split(item, string(fieldEnd))
			additions, _ := strconv.ParseUint(fields[1], 10, 32)
			deletions, _ := strconv.ParseUint(fields[2], 10, 32)
			commit.Diff.Files = append(commit.Diff.Files, File{fields[0], uint32(additions), uint32(deletions), fields[1] == ""})
		}
	}
	return commit
}

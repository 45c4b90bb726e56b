package schemas

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// addObservations adds a row for each change of a record, or one tombstone if it has none.
func (r *Rows) addObservations(record *Record) {
	event, row := &record.Event, &r.Observations.Row
	*row = Observation{
		Repo: event.Repo, Source: event.Source, RepoID: event.RepoID,
		AsOf: microseconds(event.AsOf), Parser: record.Parser, Retracted: event.Retracted,
	}
	switch event.Kind {
	case KindCommit:
		r.setCommit(event)
	case KindPull:
		r.setPull(event)
	default:
		hash := xxh3.HashString128(event.Text).Bytes()
		row.Kind, row.Key, row.Text = observedText, string(hash[:]), event.Text
	}
	row.RawLength = uint32(len(row.Text))
	if event.Retracted {
		row.Digest = math.MaxUint32
	}
	if len(record.Changes) == 0 || event.Retracted {
		r.Observations.Add()
		return
	}
	for part := range record.Changes[:min(len(record.Changes), math.MaxUint16)] {
		row.Part = uint16(part)
		r.setChange(event, &record.Changes[part])
		r.Observations.Add()
		row.Text, row.RawLength = "", 0 // the first part holds the raw text for all
	}
}

func (r *Rows) setCommit(event *Event) {
	commit, row, pack := event.Commit, &r.Observations.Row, &r.packer
	row.Kind, row.Key, row.Text = observedCommit, binarySHA(commit.SHA), commit.Message
	row.Parents = uint8(min(commit.Parents, math.MaxUint8))
	row.CommitAuthor, row.Committer = pack.people(commit.Author, commit.RawAuthor), pack.people(commit.Committer)
	row.AuthoredAt, row.CommittedAt = seconds(commit.AuthoredAt), seconds(commit.CommittedAt)
	row.Branch, row.OffDefault, row.Mainline, row.Position = commit.Branch, commit.OffDefault, commit.Mainline, commit.Position
	row.Tags, row.TaggedAt = pack.list(commit.Tags), seconds(commit.TaggedAt)
	if merged := commit.Merged; merged != nil {
		row.OtherSHA, row.BranchAuthors = binarySHA(merged.Head), pack.people(merged.Authors...)
		row.Commits, row.FirstCommitAt = merged.Commits, seconds(merged.FirstCommitAt)
	}
	r.setDiff(commit.Diff)
	// One git scan says one thing about a commit, so it has no ties to settle.
	if event.Source != SourceGit || row.AsOf == 0 {
		row.Digest = uint32(xxh3.HashString(fmt.Sprint(*row)))
	}
}

func (r *Rows) setPull(event *Event) {
	pull, row := *event.Pull, &r.Observations.Row
	// Events that report different fields are kept side by side, so that a thin
	// one cannot replace a rich one.
	key := binary.BigEndian.AppendUint64(nil, event.RepoID)
	key = binary.BigEndian.AppendUint32(key, pull.Number)
	row.Kind, row.Key = observedPull, string(binary.BigEndian.AppendUint32(key, pull.reportedFields()))
	if pull.Body != nil {
		row.Text, pull.Body = *pull.Body, new("")
	}
	encoded, _ := json.Marshal(&pull) // fails only on a year that JSON could not have carried here
	row.Pull, row.Digest = string(encoded), uint32(xxh3.HashSeed(encoded, xxh3.HashString(row.Text)))

	row.OtherSHA, row.Branch, row.Commits = binarySHA(pull.MergeSHA), pull.Base, pull.Commits
	row.CreatedAt, row.MergedAt = seconds(pull.CreatedAt), seconds(pull.MergedAt)
	row.FirstCommitAt, row.EnqueuedAt = seconds(pull.FirstCommitAt), seconds(pull.EnqueuedAt)
	row.KnowsLabels, row.KnowsAssignees = pull.Labels != nil, pull.Assignees != nil
	row.KnowsReviews, row.KnowsLinks = pull.Reviews != nil, pull.Closes != nil
	for _, review := range pull.Reviews {
		if strings.EqualFold(review.Author, pull.Author) {
			continue
		}
		if !strings.HasSuffix(review.Author, "[bot]") {
			row.FirstReviewAt = earliest(row.FirstReviewAt, seconds(review.At))
		}
		if review.Approved {
			row.ApprovedAt = earliest(row.ApprovedAt, seconds(review.At))
		}
	}
	r.setDiff(pull.Diff)
}

// reportedFields has a bit for each field that a source may leave out. The
// order is part of the stored key: add new ones at the end.
func (p *Pull) reportedFields() (fields uint32) {
	for bit, reported := range [...]bool{
		p.Title != "", p.Body != nil, p.Author != "", p.MergedBy != "", p.MergeSHA != "", p.Base != "", p.Head != "",
		!p.CreatedAt.IsZero(), !p.MergedAt.IsZero(), !p.FirstCommitAt.IsZero(), !p.EnqueuedAt.IsZero(), p.Commits != 0,
		p.Diff != nil, p.Diff != nil && len(p.Diff.Files) > 0, p.Labels != nil, p.Assignees != nil, p.Reviews != nil, p.Closes != nil,
	} {
		if reported {
			fields |= 1 << bit
		}
	}
	return fields
}

func earliest(a, b uint32) uint32 {
	if a == 0 || (b != 0 && b < a) {
		return b
	}
	return a
}

func (r *Rows) setDiff(diff *Diff) {
	if diff == nil {
		return
	}
	row := &r.Observations.Row
	row.HasDiff, row.Additions, row.Deletions, row.ChangedFiles = true, diff.Additions, diff.Deletions, diff.ChangedFiles
	for _, file := range diff.Files {
		if file.Binary {
			r.packer.item(file.Path, "", "")
		} else {
			r.packer.item(file.Path, decimal(file.Additions), decimal(file.Deletions))
		}
	}
	row.Files = r.packer.done()
}

func (r *Rows) setChange(event *Event, change *Change) {
	row, pack := &r.Observations.Row, &r.packer
	row.Dialect, row.Number, row.Forge, row.NumberRepo = change.Dialect, change.Number, string(change.Forge), change.NumberRepo
	row.Fingerprint, row.Twin = 0, 0
	switch {
	case change.Number == 0:
		row.Twin = change.Fingerprint
	case change.Fingerprint != 0 && event.Kind == KindCommit:
		row.Fingerprint = uint32(change.Fingerprint) | 1 // it only has to differ among the few that share a number
	}
	r.setText(change)

	row.SourceBranch, row.Author, row.AuthorEmail, row.Company = change.SourceBranch, change.Author, change.AuthorEmail, change.Company
	row.AuthorIsName = change.AuthorIsName
	row.IsBot, row.MergedBy = change.IsBot, change.MergedBy
	row.CoAuthors, row.Reviewers = pack.list(change.CoAuthors), pack.list(change.Reviewers)
	row.Mentions, row.Teams, row.TrackerKeys = pack.list(change.Mentions), pack.list(change.Teams), pack.list(change.TrackerKeys)
	row.ReleaseNote, row.NoteState, row.ActionRequired = change.ReleaseNote, string(change.NoteState), change.ActionRequired
	row.Commands, row.Trailers = pack.pairs(change.Commands), pack.pairs(change.Trailers)
	row.IsRevert, row.IsReland = change.IsRevert, change.IsReland
	row.Type, row.Scope, row.Breaking = change.Type, change.Scope, change.Breaking
	for _, number := range change.Batch {
		pack.item(decimal(number))
	}
	row.Batch = pack.done()
	for _, ref := range change.Refs {
		pack.ref(ref)
	}
	row.Refs = pack.done()

	labels, assignees := change.Labels, change.Assignees
	if row.KnowsLabels {
		labels = slices.Sorted(slices.Values(event.Pull.Labels))
	}
	if row.KnowsAssignees {
		assignees = nil
		for _, login := range event.Pull.Assignees {
			assignees = append(assignees, strings.ToLower(login))
		}
	}
	row.Labels, row.Assignees = pack.list(labels), pack.list(assignees)
	if row.KnowsLinks {
		row.Links = pack.links(event, change)
	}
}

// setText stores parsed text as places in the raw text, which holds nearly all of it.
func (r *Rows) setText(change *Change) {
	row := &r.Observations.Row
	var extra []byte
	place := func(from uint32, text string) (start, length uint32) {
		if from <= uint32(len(row.Text)) {
			if at := strings.Index(row.Text[from:], text); at >= 0 {
				return from + uint32(at), uint32(len(text))
			}
		}
		extra = append(extra, text...)
		return uint32(len(row.Text) + len(extra) - len(text)), uint32(len(text))
	}
	row.TitleStart, row.TitleLength = place(0, change.Title)
	row.TitleHash = uint16(xxh3.HashString(change.Title))
	row.BodyStart, row.BodyLength = place(0, change.Body)
	// Sections come in order, so the search goes on from the last one found. After
	// a few that are not there it gives up, to stay linear.
	from, misses := uint32(0), 0
	for _, section := range change.Sections {
		start, length := place(from, section.Value)
		if int(start) < len(row.Text) {
			from = start + length
		} else if misses++; misses > 8 {
			from = math.MaxUint32
		}
		r.packer.item(section.Key, decimal(start), decimal(length))
	}
	row.Sections = r.packer.done()
	row.Text += string(extra)
}

func (p *packer) ref(ref Ref) {
	p.item(string(ref.Relation), ref.Repo, decimal(ref.Number), ref.SHA, ref.Title)
}

// links packs the closing issues that were linked by hand. Those that the text
// names stay with the text, so that an edit can take them back.
func (p *packer) links(event *Event, change *Change) string {
	for _, issue := range event.Pull.Closes {
		ref := Ref{Relation: Closes, Repo: issue.Repo, Number: issue.Number}
		if ref.Repo == event.Repo {
			ref.Repo = ""
		}
		if !slices.Contains(change.Refs, ref) {
			p.ref(ref)
		}
	}
	return p.done()
}

package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// settleRefs leaves one reference for each target and relation, and none to the
// change itself. undone is what the title says that the change reverts.
func (r *reader) settleRefs(undone schemas.Ref) {
	c := r.change
	if undone.Number > 0 {
		r.refs = append(r.refs, schemas.Ref{Relation: schemas.Reverts, Repo: undone.Repo, Number: undone.Number})
	}
	if len(r.refs) == 0 && undone.Title == "" {
		return
	}
	r.refs = unique(slices.DeleteFunc(r.refs, r.isSelf))
	r.dropWeakRefs()
	r.join(schemas.CherryPicks, "")
	r.join(schemas.Reverts, undone.Title)
	c.IsRevert = c.IsRevert || slices.ContainsFunc(r.refs, func(ref schemas.Ref) bool { return ref.Relation == schemas.Reverts })
}

// isSelf minds that only GitHub numbers issues and changes in one series.
func (r *reader) isSelf(ref schemas.Ref) bool {
	c := r.change
	if ref.SHA != "" {
		return r.commit != nil && strings.HasPrefix(r.commit.SHA, ref.SHA)
	}
	return ref.Number == 0 || ref.Number == c.Number && (ref.Repo == c.NumberRepo || ref.Repo == "") &&
		(c.Forge == schemas.ForgeGitHub || ref.Relation != schemas.Closes)
}

// dropWeakRefs drops "mentions" and "relates" where the text says more about the target.
func (r *reader) dropWeakRefs() {
	if len(r.refs) < 2 {
		return
	}
	type target struct {
		repo   string
		number uint32
	}
	strongest := map[target]int{}
	for _, ref := range r.refs {
		key := target{ref.Repo, ref.Number}
		strongest[key] = max(strongest[key], strength(ref.Relation))
	}
	r.refs = slices.DeleteFunc(r.refs, func(ref schemas.Ref) bool {
		return strength(ref.Relation) < strongest[target{ref.Repo, ref.Number}]
	})
}

func strength(relation schemas.Relation) int {
	switch relation {
	case schemas.Mentions:
		return 0
	case schemas.Relates:
		return 1
	}
	return 2
}

// join makes one reference of a number, a commit id and a title, when the text
// gives no more than one of each for a relation.
func (r *reader) join(relation schemas.Relation, title string) {
	numbers, ids, first := 0, 0, -1
	joined := schemas.Ref{Relation: relation, Title: title}
	for i, ref := range r.refs {
		if ref.Relation != relation {
			continue
		}
		if first < 0 {
			first = i
		}
		if ref.SHA != "" {
			ids, joined.SHA = ids+1, ref.SHA
		} else {
			numbers, joined.Repo, joined.Number = numbers+1, ref.Repo, ref.Number
		}
	}
	switch {
	case first < 0 && title != "":
		r.refs = append(r.refs, joined)
	case first >= 0 && numbers <= 1 && ids <= 1:
		r.refs = slices.DeleteFunc(r.refs, func(ref schemas.Ref) bool { return ref.Relation == relation })
		r.refs = slices.Insert(r.refs, first, joined)
	}
}

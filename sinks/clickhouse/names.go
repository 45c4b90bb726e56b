package clickhouse

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// families returns the names that renames have joined to these.
func (s *Store) families(ctx context.Context, names []string) ([]*fold.Family, error) {
	known := map[string]bool{}
	for _, name := range names {
		known[name] = true
	}
	for {
		var row schemas.NameRow
		var sightings []schemas.NameRow
		asked := len(known)
		err := aboutRepos(slices.Collect(maps.Keys(known)), `SELECT repo, repo_id, max(named_at) FROM stored_names
			WHERE repo_id GLOBAL IN (SELECT repo_id FROM stored_names WHERE repo IN repos) GROUP BY repo, repo_id`,
		).each(ctx, s, func() error {
			sightings, known[row.Repo] = append(sightings, row), true
			return nil
		}, &row.Repo, &row.RepoID, &row.NamedAt)
		if err != nil || len(known) == asked {
			return fold.Families(names, sightings), err
		}
	}
}

// newlyRenamed returns the families that have rows which were folded under other renames than today's.
func (s *Store) newlyRenamed(ctx context.Context, families []*fold.Family) (renamed []*fold.Family, err error) {
	familyOf := map[string]*fold.Family{}
	for _, family := range families {
		if family.Naming() != 0 {
			for _, name := range family.EverShown() {
				familyOf[name] = family
			}
		}
	}
	if len(familyOf) == 0 {
		return nil, nil
	}
	var name string
	var naming uint64
	found := map[*fold.Family]bool{}
	query := fromEachFinishedTable("SELECT DISTINCT repo, naming FROM $table FINAL WHERE repo IN repos AND NOT is_removed")
	err = aboutRepos(slices.Collect(maps.Keys(familyOf)), query).each(ctx, s, func() error {
		if family := familyOf[name]; naming != family.Naming() && !found[family] {
			found[family], renamed = true, append(renamed, family)
		}
		return nil
	}, &name, &naming)
	return renamed, err
}

// fromEachFinishedTable joins the answers of a query in which $table stands for each one that has no parent.
func fromEachFinishedTable(query string) string {
	var queries []string
	for _, table := range schemas.FinishedTables {
		if table.Parent == nil {
			queries = append(queries, strings.ReplaceAll(query, "$table", table.Name))
		}
	}
	return strings.Join(queries, " UNION ALL ")
}

// shownAs returns the repository that users mean by each name, which may be a
// former one, or one that the tables have set apart as name~ID.
func (s *Store) shownAs(ctx context.Context, names ...string) ([]fold.Repo, error) {
	asked := slices.Clone(names)
	for _, name := range names {
		if end := strings.LastIndexByte(name, '~'); end > 0 {
			asked = append(asked, name[:end])
		}
	}
	families, err := s.families(ctx, asked)
	byName := map[string]fold.Repo{}
	for _, family := range families {
		for _, name := range family.Names {
			if _, isSetApart := byName[name]; !isSetApart {
				byName[name] = fold.Repo{Name: family.Current(name, 0), Family: family}
			}
		}
		for _, shown := range family.Shown() {
			if !slices.Contains(family.Names, shown) {
				byName[shown] = fold.Repo{Name: shown, Family: family}
			}
		}
	}
	repos := make([]fold.Repo, len(names))
	for i, name := range names {
		repos[i] = byName[name]
	}
	return repos, s.explain(err)
}

// gitNames returns the names under which a repository's records that know no id are stored.
func gitNames(repo fold.Repo) []string {
	names := []string{repo.Name}
	for _, member := range repo.Family.Members(repo.Name) {
		if member.RepoID == 0 {
			names = append(names, member.Repo)
		}
	}
	return names
}

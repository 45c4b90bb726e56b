package clickhouse

import (
	"context"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/schemas"
)

// RepoSummary is what is loaded of one repository.
type RepoSummary struct {
	Repo        string     `ch:"repo" json:"repo"`
	Changes     uint64     `ch:"changes" json:"changes"`
	Sources     []string   `ch:"seen_in" json:"sources"`
	LastMergeAt *time.Time `ch:"last_merge_at" json:"last_merge_at"`
}

// Repos summarises each repository, by name.
func (s *Store) Repos(ctx context.Context) ([]RepoSummary, error) {
	return selectAll[RepoSummary](ctx, s, `SELECT repo, count() AS changes, arraySort(groupUniqArrayArray(sources)) AS seen_in, max(merged_at) AS last_merge_at
		FROM merges GROUP BY repo ORDER BY repo`)
}

// Unfolded counts the repositories that have records which their rows may not show yet.
func (s *Store) Unfolded(ctx context.Context) (repos uint64, err error) {
	err = s.conn.QueryRow(ctx, "SELECT uniqExactArray(repos) FROM stored_leases FINAL WHERE is_released = 0").Scan(&repos)
	return repos, s.explain(err)
}

// DeadLetter is a row of dead_letters, less its payload.
type DeadLetter struct {
	ID        string     `ch:"id"`
	Origin    string     `ch:"origin"`
	Reason    string     `ch:"reason"`
	Size      uint64     `ch:"size"`
	RefusedAt *time.Time `ch:"refused_at"`
}

// DeadLetters lists the newest dead letters, and says how many there are in all.
func (s *Store) DeadLetters(ctx context.Context, limit int) (newest []DeadLetter, total uint64, err error) {
	if err := s.conn.QueryRow(ctx, "SELECT count() FROM dead_letters").Scan(&total); err != nil || limit == 0 {
		return nil, total, s.explain(err)
	}
	newest, err = selectAll[DeadLetter](ctx, s, "SELECT id, origin, reason, size, refused_at FROM dead_letters ORDER BY refused_at DESC, origin LIMIT $1", limit)
	return newest, total, err
}

// DeadLetterPayloads calls visit with each of these dead letters, or with all if ids is empty.
func (s *Store) DeadLetterPayloads(ctx context.Context, ids []string, visit func(id string, letter schemas.DeadLetter) error) error {
	rows, err := s.conn.Query(ch.Context(ctx, ch.WithSettings(ch.Settings{"max_block_size": 64})),
		"SELECT id, origin, payload, toInt64(size) FROM dead_letters WHERE empty($1) OR has($1, id)", append([]string{}, ids...))
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		var id, payload string
		var letter schemas.DeadLetter
		if err := rows.Scan(&id, &letter.Origin, &payload, &letter.Size); err != nil {
			return err
		}
		letter.Payload = []byte(payload)
		if err := visit(id, letter); err != nil {
			return err
		}
	}
	return s.explain(rows.Err())
}

// Landing is a commit as `landings` has it, with the number of changes that it lands.
type Landing struct {
	Repo     string `ch:"repo"`
	SHA      string `ch:"sha"`
	Branch   string `ch:"branch"`
	Mainline bool   `ch:"mainline"`
	Changes  uint64 `ch:"changes"`
}

// Release is a row of `releases`.
type Release struct {
	Repo string `ch:"repo"`
	Tag  string `ch:"tag"`
	SHA  string `ch:"sha"`
}

// History is what the tables hold of a git repository.
type History struct {
	Landings []Landing
	Releases []Release
}

// Histories returns that of each repository, which may be given by a former name.
func (s *Store) Histories(ctx context.Context, repos []string) ([]History, error) {
	shown, err := s.shownAs(ctx, repos...)
	if err != nil {
		return nil, err
	}
	current := make([]string, len(shown))
	for i, repo := range shown {
		current[i] = repo.Name
	}
	landings, err := selectAll[Landing](ctx, s, "SELECT repo, sha, branch, mainline, count() AS changes FROM landings WHERE repo IN $1 GROUP BY ALL", current)
	if err != nil {
		return nil, err
	}
	releases, err := selectAll[Release](ctx, s, "SELECT repo, tag, sha FROM releases WHERE repo IN $1", current)
	histories := make([]History, len(current))
	for i, repo := range current {
		for _, landing := range landings {
			if landing.Repo == repo {
				histories[i].Landings = append(histories[i].Landings, landing)
			}
		}
		for _, release := range releases {
			if release.Repo == repo {
				histories[i].Releases = append(histories[i].Releases, release)
			}
		}
	}
	return histories, err
}

// LoadState is how far a repository's git history is loaded.
type LoadState struct {
	// Name is the repository's name today.
	Name string
	// Swept says that a scan of the whole history has arrived in full. Otherwise Loaded
	// names the repositories that have one, and this one if anything of it is stored.
	Swept  bool
	Loaded []string
	// Cursor is the git source's state, or "".
	Cursor string
}

// LoadState returns that of a repository, which may be given by a former name.
func (s *Store) LoadState(ctx context.Context, name string) (state LoadState, err error) {
	shown, err := s.shownAs(ctx, name)
	if err != nil {
		return state, err
	}
	state.Name = shown[0].Name
	err = s.conn.QueryRow(ctx, `SELECT (SELECT count() > 0 FROM stored_records WHERE kind = 'sweep' AND source = 'git' AND repo IN $1) = 1,
		(SELECT argMax(state, updated_at) FROM stored_cursors WHERE startsWith(key, 'git:') AND repo IN $1)`, gitNames(shown[0])).Scan(&state.Swept, &state.Cursor)
	_, state.Cursor = unwrapState(state.Cursor)
	if err == nil && !state.Swept {
		err = s.conn.QueryRow(ctx, `SELECT groupUniqArray(repo) FROM (
			SELECT repo FROM releases UNION ALL SELECT toString(repo) FROM stored_records WHERE kind = 'sweep' UNION ALL SELECT repo FROM merges WHERE repo = $1 LIMIT 1)`, state.Name).Scan(&state.Loaded)
	}
	return state, s.explain(err)
}

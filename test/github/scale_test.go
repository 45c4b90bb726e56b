package github_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

var pulls = flag.Int("pulls", 2000, "how many pull requests the large loads have")

// wantRepository compares every row with the fake's present state.
func (w *world) wantRepository(repo *fake.Repo) {
	w.t.Helper()
	var want []string
	for _, pull := range repo.Pulls() {
		if !pull.MergedAt.IsZero() {
			want = append(want, fmt.Sprint(pull.Number, " ", pull.Title, " ", strings.Join(slices.Sorted(slices.Values(pull.Labels)), ","),
				" reviewer-one,reviewer-two ", pull.Reviews[1].At.Unix(), pull.MergedAt.Unix(), pull.Additions))
		}
	}
	got := strings.Split(w.query(`SELECT pr, title, arrayStringConcat(arraySort(labels), ','), arrayStringConcat(arraySort(reviewers), ','),
		toUnixTimestamp(approved_at), toUnixTimestamp(merged_at), additions FROM merges ORDER BY pr`), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			w.t.Fatalf("got row %q, want %q", got[i], want[i])
		}
	}
	if len(got) != len(want) {
		w.t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func TestALoadFitsTheQuota(t *testing.T) {
	w := newWorld(t)
	repo := w.github.AddRepo("example/widgets", *pulls)
	began := time.Now()
	w.backfill("github:example/widgets")
	took, usage := time.Since(began), w.github.TakeUsage()
	t.Logf("%d pull requests: %d requests, %d points, %v", *pulls, usage.Requests, usage.Points, took)
	if usage.Requests*100_000 > 1500**pulls || usage.Points*100_000 > 5000**pulls {
		t.Errorf("over 1,500 requests or 5,000 points for each 100,000")
	}
	w.wantRepository(repo)
	w.backfill("github:example/widgets")
	if idle := w.github.TakeUsage(); idle != (fake.Usage{Requests: 1}) {
		t.Errorf("a run with nothing new cost %+v", idle)
	}
}

func TestALoadSurvivesFaultsEditsAndAKill(t *testing.T) {
	w := newWorld(t)
	repo := w.github.AddRepo("example/widgets", *pulls)
	for number := 50; number <= *pulls; number += 50 {
		repo.Edit(number, func(pull *fake.Pull) { pull.MergedAt, pull.UpdatedAt, pull.Closed = time.Time{}, pull.MergedAt, true })
	}
	doomed := w.command("backfill", "github:example/widgets")
	var (
		pages   = *pulls / 89
		reached = make(chan struct{})
		killed  = make(chan struct{})
		starts  atomic.Int32
	)
	w.github.Intercept(func(r fake.Request) http.HandlerFunc {
		if order, _ := r.Variables["order"].(map[string]any); order["field"] != "CREATED_AT" {
			return nil // edits end with the history, so that there is a last state to compare with
		}
		if r.Variables["after"] == nil {
			starts.Add(1)
		}
		random := rand.New(rand.NewPCG(uint64(r.N), 0))
		repo.Edit(1+random.IntN(*pulls), func(pull *fake.Pull) { pull.Title, pull.Labels = fmt.Sprint("Edit ", r.N), pull.Labels[:1] })
		repo.Edit(50*(1+random.IntN(*pulls/50)), fake.Merge)
		switch {
		case r.N == pages*3/4:
			close(reached)
			<-killed
		case r.N%300 == 5:
			return fake.SecondaryLimit(http.StatusForbidden)
		case r.N%300 == 20:
			return fake.SecondaryLimit(http.StatusTooManyRequests)
		case r.N%300 == 24:
			w.github.Exhaust(fake.GraphQL)
		case r.N%40 == 7:
			return fake.BadGateway
		case r.N%80 == 27:
			return fake.QueryFailed
		}
		return nil
	})
	if err := doomed.Start(); err != nil {
		t.Fatal(err)
	}
	select {
	case <-reached:
	case <-time.After(10 * time.Minute):
		t.Fatal("the first run did not get far enough to be killed")
	}
	w.await("a saved cursor", func() bool { return w.query("SELECT count() FROM stored_cursors") != "0" })
	_ = doomed.Process.Kill()
	_ = doomed.Wait()
	close(killed)

	w.backfill("github:example/widgets")
	t.Logf("%d pull requests: %+v", *pulls, w.github.TakeUsage())
	w.wantRepository(repo)
	if starts.Load() != 1 {
		t.Errorf("the history was started %d times", starts.Load())
	}
}

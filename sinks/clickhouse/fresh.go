package clickhouse

import (
	"context"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// freshRecords are what this writer has just stored of a repository. If the table
// holds nothing else of it, as on a first load, the fold need not read them back.
type freshRecords struct {
	records []*schemas.Record
	ids     []uint64
	// sum is that of freshSum over the rows.
	sum    uint64
	weight int
}

const freshSum = "sum(bitXor(id, as_of + parser + digest + size))"

// add returns the memory that the record takes.
func (f *freshRecords) add(row *schemas.RecordRow, record *schemas.Record) (weight int) {
	f.records, f.ids = append(f.records, record), append(f.ids, row.ID)
	f.sum += row.ID ^ (row.AsOf + uint64(row.Parser) + uint64(row.Digest) + uint64(len(row.Record)))
	weight = size{1, len(row.Record)}.weight(1)
	f.weight += weight
	return weight
}

// checkFresh drops each job's fresh records unless they are exactly what is stored, each once.
func (s *Store) checkFresh(ctx context.Context, jobs []*job, stored map[string]size) error {
	var names []string
	for _, j := range jobs {
		if j.fresh == nil {
			continue
		}
		slices.Sort(j.fresh.ids)
		if count := len(j.fresh.records); count == stored[j.Name].rows && count == len(slices.Compact(j.fresh.ids)) {
			names = append(names, j.Name)
		}
	}
	sums := map[string]uint64{}
	if len(names) > 0 {
		var name string
		var sum uint64
		err := aboutRepos(names, "SELECT toString(repo), "+freshSum+" FROM stored_records WHERE repo IN repos GROUP BY repo").each(ctx, s, func() error {
			sums[name] = sum
			return nil
		}, &name, &sum)
		if err != nil {
			return err
		}
	}
	for _, j := range jobs {
		if sum, found := sums[j.Name]; j.fresh != nil && (!found || sum != j.fresh.sum) {
			j.fresh = nil
		}
	}
	return nil
}

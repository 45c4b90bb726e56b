package backup

import (
	"cmp"
	"slices"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/format1"
	"github.com/mergehouse/mergehouse/schemas"
)

// Format1Records calls write with batches of the records of a backup in format 1.
func (f *Folder) Format1Records(write func([]schemas.Record) error) error {
	parts, err := f.furtherParts()
	if err != nil {
		return err
	}
	var records []schemas.Record
	var bytes int
	for _, table := range []string{format1.Observations, format1.Tags, format1.Sweeps} {
		err := f.EachRow(table, func(first Row) (err error) {
			if format1.ContinuesRecord(first) {
				return nil
			}
			for _, row := range append([]Row{first}, parts[commitOf(first)]...) {
				if records, err = format1.Append(records, table, row); err != nil {
					return damaged(f.path(table), err)
				}
				bytes += row.Bytes()
			}
			if bytes > pipeline.Bulk.Bytes {
				err = write(records)
				records, bytes = nil, 0
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return write(records)
}

type commit struct{ repo, source, sha string }

func commitOf(row Row) commit { return commit{row.Text("repo"), row.Text("source"), row.Text("key")} }

// furtherParts returns, in order, the rows after the first of each commit that lands several
// changes. The file has no order, so they may lie anywhere. It also has the rows of earlier
// readings, which format1.Append tells apart.
func (f *Folder) furtherParts() (map[commit][]Row, error) {
	parts := map[commit][]Row{}
	err := f.EachRow(format1.Observations, func(row Row) error {
		if format1.ContinuesRecord(row) {
			parts[commitOf(row)] = append(parts[commitOf(row)], row.clone())
		}
		return nil
	})
	for _, rows := range parts {
		slices.SortFunc(rows, func(a, b Row) int {
			return cmp.Or(cmp.Compare(a.Number("part"), b.Number("part")), cmp.Compare(b.Number("digest"), a.Number("digest")))
		})
	}
	return parts, err
}

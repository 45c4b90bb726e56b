package export

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroupBytes bounds memory: a row group is held whole until it is written.
	rowGroupBytes = 64 << 20
	batchRows     = 64
)

// writeParquet has the server pack each row into bytes, and files its values under Parquet's columns.
func writeParquet(ctx context.Context, q *Query, w io.Writer) error {
	columns, err := q.columns(ctx)
	if err != nil {
		return err
	}
	var schema schemaBuilder
	var names, packed []string
	var fields []field
	for _, column := range columns {
		if slices.Contains(names, column.Name) {
			return Refusal{fmt.Sprintf("Parquet cannot hold two columns named %s; rename one with AS", column.Name)}
		}
		f := schema.field(parseType(column.Type), 0, 0)
		names, fields = append(names, column.Name), append(fields, f)
		packed = append(packed, f.pack(quote(column.Name, "`")))
	}
	root := group(names, fields)
	file := parquet.NewWriter(w, parquet.NewSchema("result", root.node), parquet.Compression(&parquet.Snappy))

	var (
		row        = shredder{leaves: make([][]parquet.Value, schema.leaves)}
		batch      = make([]parquet.Row, batchRows)
		held       int
		groupBytes int
	)
	writeBatch := func() error {
		_, err := file.WriteRows(batch[:held])
		if held = 0; err == nil && groupBytes >= rowGroupBytes {
			groupBytes, err = 0, file.Flush()
		}
		return err
	}
	err = q.stream(ctx, concat(packed...), nil, func(cells []sql.NullString) error {
		row.input = []byte(cells[0].String)
		groupBytes += len(row.input)
		root.read(&row, 0)
		batch[held] = row.take(batch[held][:0])
		if held++; held < batchRows {
			return nil
		}
		return writeBatch()
	})
	if err == nil {
		err = writeBatch()
	}
	if err != nil {
		return err // with no footer, so that nothing takes the file for whole
	}
	return file.Close()
}

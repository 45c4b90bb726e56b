package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"github.com/mergehouse/mergehouse/schemas"
)

// Row is one row of a table of plain columns. It is a format1.Row, and is valid
// only during the call that gets it.
type Row struct {
	columns map[string]int
	values  parquet.Row
}

func (r Row) value(column string) (value parquet.Value) {
	if index, found := r.columns[column]; found {
		return r.values[index]
	}
	return value
}

// Text returns a copy of a string.
func (r Row) Text(column string) string {
	if value := r.value(column); value.Kind() == parquet.ByteArray {
		return string(value.ByteArray())
	}
	return ""
}

// Number returns a number, or 1 for true.
func (r Row) Number(column string) uint64 {
	value := r.value(column)
	if value.Kind() == parquet.Int32 {
		return uint64(value.Uint32())
	}
	return value.Uint64()
}

// Bytes is roughly the memory that the row takes.
func (r Row) Bytes() (bytes int) {
	for _, value := range r.values {
		if bytes += 24; value.Kind() == parquet.ByteArray {
			bytes += len(value.ByteArray())
		}
	}
	return bytes
}

func (r Row) clone() Row { return Row{r.columns, r.values.Clone()} }

// Decode returns the row as a row struct, whose columns are given.
func (r Row) Decode(row reflect.Type, columns []schemas.Column) (reflect.Value, error) {
	decoded := reflect.New(row).Elem()
	for _, column := range columns {
		_, found := r.columns[column.Name]
		switch field := decoded.FieldByIndex(column.Field); {
		case !found:
			return decoded, fmt.Errorf("the file has no column %s", column.Name)
		case field.Kind() == reflect.String:
			field.SetString(r.Text(column.Name))
		case field.Type() == reflect.TypeFor[[]byte]():
			field.SetBytes([]byte(r.Text(column.Name)))
		case field.Kind() == reflect.Bool:
			field.SetBool(r.Number(column.Name) != 0)
		case field.CanInt():
			field.SetInt(int64(r.Number(column.Name)))
		case field.CanUint() && field.Type() != reflect.TypeFor[schemas.Time](): // which is saved in milliseconds
			field.SetUint(r.Number(column.Name))
		default:
			return decoded, fmt.Errorf("a backup cannot hold column %s, of type %s", column.Name, column.Type)
		}
	}
	return decoded, nil
}

func (f *Folder) countRows(table string) (int64, error) {
	file, err := f.open(table)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	saved, err := openParquet(file)
	if err != nil {
		return 0, err
	}
	return saved.NumRows(), nil
}

func openParquet(file *os.File) (*parquet.File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	saved, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(file.Name(), err)
	}
	return saved, nil
}

// EachRow calls visit with each saved row of a table. It holds one page of each column at a time.
func (f *Folder) EachRow(table string, visit func(Row) error) error {
	file, err := f.open(table)
	if err != nil {
		return err
	}
	defer file.Close()
	saved, err := openParquet(file)
	if err != nil {
		return err
	}
	columns := map[string]int{}
	for i, path := range saved.Schema().Columns() {
		columns[path[0]] = i
	}
	reader := parquet.NewReader(saved)
	defer reader.Close()
	for batch, left := make([]parquet.Row, 64), saved.NumRows(); left > 0; {
		count, err := reader.ReadRows(batch)
		if left -= int64(count); err != nil && (left > 0 || !errors.Is(err, io.EOF)) {
			return damaged(file.Name(), err)
		}
		for _, values := range batch[:count] {
			if len(values) != len(saved.Schema().Columns()) {
				return damaged(file.Name(), errors.New("a row does not have one value for each column"))
			}
			if err := visit(Row{columns, values}); err != nil {
				return err
			}
		}
	}
	return nil
}

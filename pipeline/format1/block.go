package format1

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"

	"github.com/minio/minlz"

	"github.com/mergehouse/mergehouse/schemas"
)

// A block is blockMagic, eight bytes of the time at which its oldest event was
// published, four of its count of records, four of the length of its tables, and
// those in pieces that MinLZ has compressed, each after four bytes of length.
//
// The tables are a list, and a table is its row count and a list of columns. Each
// item of a list is a name and a body, both after their length. A column is a mark
// and then its values: varints, or strings after their length.
const (
	blockMagic    = "MHR\x01"
	headerBytes   = len(blockMagic) + 8 + 4 + 4
	maxBlockBytes = 32 << 20
	numbersMark   = '#'
)

var errDamaged = errors.New("the block of records is damaged")

// IsBlock reports whether a message of the records topic is in format 1.
func IsBlock(message []byte) bool { return bytes.HasPrefix(message, []byte(blockMagic)) }

// ReadBlock returns the records of such a message.
func ReadBlock(message []byte) (batch schemas.RecordBatch, err error) {
	if len(message) < headerBytes {
		return batch, errDamaged
	}
	header := message[len(blockMagic):]
	batch.PublishedAt = time.UnixMilli(int64(binary.BigEndian.Uint64(header)))
	tables, err := decompress(message[headerBytes:], int(binary.BigEndian.Uint32(header[12:])))
	if err != nil {
		return batch, err
	}
	err = eachItem(string(tables), func(name, body string) error {
		row, count, err := readTable(body)
		for ; err == nil && row.index < count; row.index++ {
			batch.Records, err = Append(batch.Records, name, row)
		}
		return err
	})
	return batch, err
}

func decompress(pieces []byte, size int) (tables []byte, err error) {
	for size <= maxBlockBytes && len(pieces) > 0 {
		if len(pieces) < 4 || int64(binary.BigEndian.Uint32(pieces)) > int64(len(pieces)-4) {
			return nil, errDamaged
		}
		piece := pieces[4:][:binary.BigEndian.Uint32(pieces)]
		if length, err := minlz.DecodedLen(piece); err != nil || length > size-len(tables) {
			return nil, errDamaged
		}
		if tables, err = minlz.AppendDecoded(tables, piece); err != nil {
			return nil, errDamaged
		}
		pieces = pieces[4+len(piece):]
	}
	if len(tables) != size {
		return nil, errDamaged
	}
	return tables, nil
}

// blockRow is one row of a block's table.
type blockRow struct {
	texts   map[string][]string
	numbers map[string][]uint64
	index   int
}

func (r *blockRow) Text(column string) string   { return valueAt(r.texts[column], r.index) }
func (r *blockRow) Number(column string) uint64 { return valueAt(r.numbers[column], r.index) }

func valueAt[T any](values []T, index int) (value T) {
	if index < len(values) {
		return values[index]
	}
	return value
}

func readTable(data string) (first *blockRow, rows int, err error) {
	first = &blockRow{texts: map[string][]string{}, numbers: map[string][]uint64{}}
	count, data, ok := cutNumber(data)
	if !ok || count > uint64(len(data)) {
		return first, 0, errDamaged
	}
	return first, int(count), eachItem(data, func(name, body string) (err error) {
		if body != "" && body[0] == numbersMark {
			first.numbers[name], err = readColumn(body, count, cutNumber)
		} else {
			first.texts[name], err = readColumn(body, count, cutString)
		}
		return err
	})
}

func readColumn[T any](body string, count uint64, cut func(string) (T, string, bool)) ([]T, error) {
	if count >= uint64(len(body)) {
		return nil, errDamaged
	}
	values, body, ok := make([]T, count), body[1:], true
	for i := 0; ok && i < len(values); i++ {
		values[i], body, ok = cut(body)
	}
	if !ok || body != "" {
		return nil, errDamaged
	}
	return values, nil
}

func eachItem(data string, visit func(name, body string) error) error {
	for data != "" {
		name, rest, ok := cutString(data)
		if !ok || len(rest) < 4 {
			return errDamaged
		}
		size, rest := binary.LittleEndian.Uint32([]byte(rest[:4])), rest[4:]
		if uint64(size) > uint64(len(rest)) {
			return errDamaged
		}
		if err := visit(name, rest[:size]); err != nil {
			return err
		}
		data = rest[size:]
	}
	return nil
}

func cutString(data string) (value, rest string, ok bool) {
	size, rest, ok := cutNumber(data)
	if !ok || size > uint64(len(rest)) {
		return "", "", false
	}
	return rest[:size], rest[size:], true
}

func cutNumber(data string) (value uint64, rest string, ok bool) {
	value, width := binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
	return value, data[max(width, 0):], width > 0
}

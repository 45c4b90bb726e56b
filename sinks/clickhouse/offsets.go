package clickhouse

import (
	"context"

	"github.com/mergehouse/mergehouse/schemas"
)

// Offsets returns how far the tables hold each partition of a topic. A partition
// that is missing has not been read, unless isComplete is false: format 1 kept no offsets.
func (s *Store) Offsets(ctx context.Context, topic string) (_ map[int]int64, isComplete bool, _ error) {
	var partitions, nexts []int64
	var first uint32
	err := s.abandonable(ctx, func() error {
		return read{query: `SELECT groupArray(toInt64(partition)), groupArray(toInt64(next_offset)), ifNull((SELECT min(version) FROM stored_migrations), 0)
			FROM stored_offsets FINAL WHERE topic = $1`, args: []any{topic}}.each(ctx, s, func() error { return nil }, &partitions, &nexts, &first)
	})
	if err != nil {
		return nil, false, err
	}
	offsets := map[int]int64{}
	for i, partition := range partitions {
		offsets[int(partition)] = nexts[i]
	}
	return offsets, first > 1, nil
}

// SaveOffsets records that the tables hold all that precedes these offsets.
func (s *Store) SaveOffsets(ctx context.Context, topic string, offsets map[int]int64) error {
	var rows []schemas.OffsetRow
	for partition, next := range offsets {
		rows = append(rows, schemas.OffsetRow{Topic: topic, Partition: uint32(partition), Next: uint64(next)})
	}
	return s.abandonable(ctx, func() error { return insert(ctx, s, schemas.Offsets, rows) })
}

// Topics returns the topics that sinks have read into this database.
func (s *Store) Topics(ctx context.Context) (topics []string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT arraySort(groupUniqArray(topic)) FROM stored_offsets").Scan(&topics)
	return topics, s.explain(err)
}

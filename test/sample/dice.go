package sample

import (
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"
)

// dice is a seeded source of the distributions that a history needs.
type dice struct{ *rand.Rand }

func newDice(seed uint64, stream string) dice {
	hash := fnv.New64a()
	hash.Write([]byte(stream))
	return dice{rand.New(rand.NewPCG(seed, hash.Sum64()))}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// skewed returns a number below n, and small ones far more often than large ones.
func (d dice) skewed(n int) int {
	u := d.Float64()
	return int(u * u * u * float64(n))
}

// around returns a long-tailed number with the given median.
func (d dice) around(median float64) float64 { return median * math.Exp(1.2*d.NormFloat64()) }

func (d dice) wait(median time.Duration) time.Duration {
	return time.Minute + time.Duration(d.around(median.Seconds()))*time.Second
}

func (d dice) sha() string {
	var id [24]byte
	for i := 0; i < len(id); i += 8 {
		binary.LittleEndian.PutUint64(id[i:], d.Uint64())
	}
	return hex.EncodeToString(id[:20])
}

func anyOf[T any](d dice, choices []T) T   { return choices[d.IntN(len(choices))] }
func favored[T any](d dice, choices []T) T { return choices[d.skewed(len(choices))] }

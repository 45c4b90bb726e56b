package saved_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/pipeline/pipelinetest"
	"github.com/mergehouse/mergehouse/sources/file"
	"github.com/mergehouse/mergehouse/sources/github/saved"
	fake "github.com/mergehouse/mergehouse/test/fakegithub"
)

// An hour's head is read from gzip and its rest is written by it, under one checksum.
func TestAnHourKeepsTheChecksOfGzip(t *testing.T) {
	load := func(content []byte) (int, error) {
		var destination pipelinetest.Destination
		events, err := destination.Read(t, file.New(file.Config{
			Path: "-", Stdin: bytes.NewReader(content), StartsMessage: func(string) bool { return false }, Formats: []file.Format{saved.Format{}},
		}))
		return len(events), err
	}
	lines, merges := fake.GenerateHour(1, 400)
	whole := fake.Gzip(lines)
	for _, cut := range []int{0, 1000, len(lines) / 2} {
		if got, err := load(slices.Concat(fake.Gzip(lines[:cut]), fake.Gzip(lines[cut:]))); got != merges || err != nil {
			t.Errorf("two members that meet at byte %d gave %d of %d merges, %v", cut, got, merges, err)
		}
	}
	wrongSum := slices.Clone(whole)
	wrongSum[len(whole)-8]++
	for _, damaged := range [][]byte{whole[:2000], whole[:len(whole)/2], whole[:len(whole)-1], wrongSum} {
		if _, err := load(damaged); strings.Count(fmt.Sprint(err), "gzip data is cut off or damaged") != 1 {
			t.Errorf("%d of %d bytes: got %v", len(damaged), len(whole), err)
		}
	}
}

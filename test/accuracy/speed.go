package main

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// measureSpeed times the parser alone, on messages as git stores them.
func measureSpeed(out io.Writer, p *parser.Parser, cloneArgs []string) error {
	byDialect := map[string][]schemas.Event{}
	for _, arg := range cloneArgs {
		_, events, err := readClone(arg)
		if err != nil {
			return err
		}
		for i := range events {
			dialect := "(no change)"
			if changes := p.Parse(&events[i]); changes != nil {
				dialect = changes[0].Dialect
			}
			byDialect[dialect] = append(byDialect[dialect], events[i])
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the collector shares the core
	fmt.Fprintln(out, "| Dialect | Messages | A second, median pass | Best pass |\n|---|--:|--:|--:|")
	for _, dialect := range slices.Sorted(maps.Keys(byDialect)) {
		events := byDialect[dialect]
		rates := make([]float64, 31)
		for pass := range rates {
			start := time.Now()
			for i := range events {
				p.Parse(&events[i])
			}
			rates[pass] = float64(len(events)) / time.Since(start).Seconds()
		}
		slices.Sort(rates)
		fmt.Fprintf(out, "| %s | %d | %.0f | %.0f |\n", dialect, len(events), rates[len(rates)/2], slices.Max(rates))
	}
	return nil
}

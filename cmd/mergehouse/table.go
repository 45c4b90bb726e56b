package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

// narrowestColumn is the width below which wrapped text stops being readable.
const narrowestColumn = 19

// numberCell matches what is aligned to the right.
var numberCell = regexp.MustCompile(`^(-?[\d.,]+(e[-+]?\d+)?%?|NULL|-|)$`)

// printTable draws a small result on standard output. No cell can steer the terminal.
func printTable(header []string, rows [][]string) error {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = math.MaxInt
	}
	_, err = fmt.Println(drawTable(header, rows, width, isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""))
	return err
}

// drawTable wraps cells to fit the width. If there are too many columns for
// that, it draws each row as a list of names and values.
func drawTable(header []string, rows [][]string, width int, bold bool) string {
	drawing := table.NewWriter()
	drawing.SetStyle(table.StyleRounded)
	drawing.Style().Format.Header = text.FormatDefault
	if bold {
		drawing.Style().Color.Header = text.Colors{text.Bold}
	}
	lines := append([][]string{header}, rows...)
	widths, fits := fitColumns(lines, width)
	if fits {
		drawing.AppendHeader(wrapCells(header, widths))
		for _, row := range rows {
			drawing.AppendRow(wrapCells(row, widths))
		}
		drawing.SetColumnConfigs(alignNumbers(len(header), rows))
		return drawing.Render()
	}
	if len(rows) == 0 {
		rows = [][]string{make([]string, len(header))}
	}
	var pairs [][]string
	for _, row := range rows {
		for i, cell := range row {
			pairs = append(pairs, []string{header[i], cell})
		}
	}
	widths, _ = fitColumns(pairs, width)
	for record := range slices.Chunk(pairs, len(header)) {
		for _, pair := range record {
			drawing.AppendRow(wrapCells(pair, widths))
		}
		drawing.AppendSeparator()
	}
	return drawing.Render()
}

// fitColumns narrows the widest columns until the table fits, and reports whether it does.
func fitColumns(rows [][]string, width int) (widths []int, fits bool) {
	widths = make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(width, text.LongestLineLen(cellText(cell))))
		}
	}
	total := 1
	for _, column := range widths {
		total += column + len(" | ")
	}
	for ; total > width && slices.Max(widths) > narrowestColumn; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths, total <= width
}

var cellSpacing = strings.NewReplacer("\r\n", "\n", "\t", "    ")

func cellText(cell string) string { return printable(cellSpacing.Replace(cell)) }

func wrapCells(cells []string, widths []int) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		lines := strings.Split(cellText(cell), "\n")
		for j, line := range lines {
			if text.StringWidthWithoutEscSequences(line) > widths[i] {
				lines[j] = text.WrapSoft(line, widths[i])
			}
		}
		row[i] = strings.Join(lines, "\n")
	}
	return row
}

func alignNumbers(columns int, rows [][]string) (configs []table.ColumnConfig) {
	for i := range columns {
		if !slices.ContainsFunc(rows, func(row []string) bool { return !numberCell.MatchString(row[i]) }) {
			configs = append(configs, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	return configs
}

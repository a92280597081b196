package salefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxFilledCells is the most cells, not counting empty ones, in one table.
const maxFilledCells = 1 << 20

var errTooManyCells = fmt.Errorf("has more than the limit of %d filled cells", maxFilledCells)

// A table is the filled cells of a sheet or a CSV file. Empty cells and rows take no memory.
type table struct {
	rows   []row
	filled int
	// layout is nil for CSV.
	layout *sheetLayout
}

type row struct {
	// number is the one that a spreadsheet shows beside it.
	number int
	cells  []storedCell
	// width counts a CSV row's cells, with the empty ones.
	width int
	// style applies to the row's cells that have no style of their own.
	style int
}

// A storedCell is a cell as the file has it, without its padding.
type storedCell struct {
	// index counts columns from 0.
	index int
	kind  cellKind
	text  string
	style int
}

type cellKind int

const (
	textCell cellKind = iota
	// A numberCell's text is plain digits with a decimal point, whatever the sheet shows.
	numberCell
	// A dateCell's text is ISO 8601.
	dateCell
	// An uncomputedCell has a formula, and no result was saved.
	uncomputedCell
)

// A cell is a stored cell with its format and any merge applied.
type cell struct {
	kind cellKind
	text string
	// shown is a number as its format shows it.
	shown string
	// fromCellAbove says that the cell is merged with a cell above it, and has that cell's value.
	fromCellAbove bool
}

// add appends a cell, unless it is empty. Cells must come in reading order. The cell's row is given without cells.
func (t *table) add(in row, c storedCell) error {
	c.text = trim(c.text)
	if c.text == "" {
		return nil
	}
	t.filled++
	if t.filled > maxFilledCells {
		return errTooManyCells
	}
	if len(t.rows) == 0 || t.rows[len(t.rows)-1].number != in.number {
		t.rows = append(t.rows, in)
	}
	last := &t.rows[len(t.rows)-1]
	last.cells = append(last.cells, c)
	return nil
}

// at returns the zero value for an empty cell.
func (r row) at(index int) storedCell {
	position, found := slices.BinarySearchFunc(r.cells, index, func(c storedCell, index int) int {
		return cmp.Compare(c.index, index)
	})
	if !found {
		return storedCell{}
	}
	return r.cells[position]
}

// source returns the row that holds a cell's value: its own, or the first of those that it is merged with.
func (t *table) source(r row, index int) row {
	if t.layout == nil {
		return r
	}
	first, merged := t.layout.mergedFrom(r.number, index)
	if !merged {
		return r
	}
	position, found := slices.BinarySearchFunc(t.rows, first, func(r row, number int) int {
		return cmp.Compare(r.number, number)
	})
	if !found {
		return row{number: first}
	}
	return t.rows[position]
}

func (t *table) cell(r row, index int) cell {
	source := t.source(r, index)
	stored := source.at(index)
	c := cell{kind: stored.kind, text: stored.text}
	if stored.kind == numberCell {
		c = t.layout.readNumber(stored, source.style)
	}
	c.fromCellAbove = source.number != r.number
	return c
}

func trim(text string) string { return strings.TrimFunc(text, isPadding) }

// isPadding includes the invisible characters that come along with pasted text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' }

// trimValue also trims direction marks, joiners and the like. They may matter in words, but not in a code or a number.
func trimValue(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return isPadding(r) || unicode.Is(unicode.Cf, r) })
}

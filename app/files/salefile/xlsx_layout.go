package salefile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A sheetLayout has a sheet's merged ranges and column styles. A range takes the same memory whatever its size.
type sheetLayout struct {
	formats *numberFormats
	// merges has, by column index, the ranges of rows that are merged down it.
	merges       map[int][]span
	columnStyles []columnStyle
	// styleOfColumn caches lookups in columnStyles.
	styleOfColumn map[int]int
}

type span struct{ first, last int }

type columnStyle struct {
	span
	style int
}

func newSheetLayout(formats *numberFormats) *sheetLayout {
	return &sheetLayout{formats: formats, merges: map[int][]span{}, styleOfColumn: map[int]int{}}
}

// addMerge takes a range such as A4:A9.
func (l *sheetLayout) addMerge(ref string) error {
	start, end, isRange := strings.Cut(ref, ":")
	if !isRange {
		return nil
	}
	left, top, startErr := excelize.CellNameToCoordinates(start)
	right, bottom, endErr := excelize.CellNameToCoordinates(end)
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if index := min(left, right) - 1; top != bottom {
		l.merges[index] = append(l.merges[index], span{min(top, bottom), max(top, bottom)})
	}
	return nil
}

func (l *sheetLayout) sortMerges() {
	for _, merges := range l.merges {
		slices.SortFunc(merges, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	}
}

// mergedFrom returns the first row of the merged range that a cell is in, if that row is above the cell.
func (l *sheetLayout) mergedFrom(rowNumber, index int) (first int, merged bool) {
	merges := l.merges[index]
	above, _ := slices.BinarySearchFunc(merges, rowNumber, func(s span, number int) int {
		return cmp.Compare(s.first, number)
	})
	if above == 0 || merges[above-1].last < rowNumber {
		return 0, false
	}
	return merges[above-1].first, true
}

// addColumnStyle counts columns from 1, as the file does.
func (l *sheetLayout) addColumnStyle(first, last, style int) {
	if style != 0 {
		l.columnStyles = append(l.columnStyles, columnStyle{span{first - 1, last - 1}, style})
	}
}

func (l *sheetLayout) columnStyle(index int) int {
	style, known := l.styleOfColumn[index]
	if !known {
		covers := func(c columnStyle) bool { return c.first <= index && index <= c.last }
		if i := slices.IndexFunc(l.columnStyles, covers); i >= 0 {
			style = l.columnStyles[i].style
		}
		l.styleOfColumn[index] = style
	}
	return style
}

// readNumber returns a date if the cell has a date format. A cell without a style has its row's or its column's.
func (l *sheetLayout) readNumber(c storedCell, rowStyle int) cell {
	if date, isDate := l.formats.date(c.text, cmp.Or(c.style, rowStyle, l.columnStyle(c.index))); isDate {
		return cell{kind: dateCell, text: date}
	}
	return cell{kind: numberCell, text: typedDigits(c.text), shown: l.formats.show(c.text, c.style)}
}

package salefile

import (
	"slices"
	"strings"
	"unicode"
)

// A table is a sheet or a CSV file, without its blank rows.
type table struct {
	rows []row
	// inspect says what a workbook knows of a cell besides its text. It is nil for CSV.
	inspect func(rowNumber, index int, text string) cell
}

type row struct {
	// number is the one that a spreadsheet shows beside it.
	number int
	texts  []string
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

type cell struct {
	kind cellKind
	text string
	// shown is a number as its format shows it.
	shown string
	// borrowed says that the cell is merged with the one above, and has that one's value.
	borrowed bool
}

func (t *table) add(number int, texts []string) {
	for i := range texts {
		texts[i] = strings.TrimFunc(texts[i], isPadding)
	}
	if !isBlank(texts) {
		t.rows = append(t.rows, row{number, texts})
	}
}

func (t *table) cell(r row, index int) cell {
	text := ""
	if index < len(r.texts) {
		text = r.texts[index]
	}
	if t.inspect == nil {
		return cell{kind: textCell, text: text}
	}
	return t.inspect(r.number, index, text)
}

func isBlank(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return text != "" })
}

// isPadding includes the invisible characters that come along with pasted text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' }

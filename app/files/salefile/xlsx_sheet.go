package salefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxNumberBytes is far longer than any number that a spreadsheet saves.
const maxNumberBytes = 400

// A sheetReader gathers a table from the elements of a sheet.
type sheetReader struct {
	book  *workbook
	found table
	// rowNumber and columnNumber belong to the last row and the last cell that were read. A row or a cell that
	// has no number in the file comes next after them.
	rowNumber, columnNumber int
	// content belongs to the cell that is being read.
	content cellContent
}

type cellContent struct {
	value, formula string
	inline         []byte
	hasFormula     bool
}

func (b *workbook) readSheet(sheet sheetEntry) (table, error) {
	if !b.has(sheet.part) {
		return table{}, fmt.Errorf("the sheet %q is missing from it", sheet.name)
	}
	reader := sheetReader{book: b, found: table{layout: newSheetLayout(b.formats)}}
	if err := b.walk(sheet.part, reader.visit); err != nil {
		return table{}, fmt.Errorf("sheet %q: %w", sheet.name, err)
	}
	reader.found.layout.sortMerges()
	// A template has such rows below its last item.
	reader.found.rows = slices.DeleteFunc(reader.found.rows, hasOnlyUncomputedCells)
	return reader.found, nil
}

func hasOnlyUncomputedCells(r row) bool {
	return !slices.ContainsFunc(r.cells, func(c storedCell) bool { return c.kind != uncomputedCell })
}

func (s *sheetReader) visit(e *element) error {
	switch {
	case e.is("c", "v"):
		s.content.value = string(e.text)
	case e.is("c", "f"):
		s.content.formula = string(e.text)
		s.content.hasFormula = len(e.text) > 0 || e.attr("t") == "shared"
	case isStringPiece(e):
		s.content.inline = append(s.content.inline, e.text...)
	case e.is("row", "c"):
		return s.endCell(e)
	case e.is("sheetData", "row"):
		s.rowNumber, s.columnNumber = s.numberOf(e), 0
	case e.is("cols", "col"):
		s.found.layout.addColumnStyle(e.number("min"), e.number("max"), e.number("style"))
	case e.is("mergeCells", "mergeCell"):
		return s.found.layout.addMerge(e.attr("ref"))
	}
	return nil
}

func (s *sheetReader) numberOf(rowElement *element) int {
	return cmp.Or(rowElement.number("r"), s.rowNumber+1)
}

func (s *sheetReader) endCell(e *element) error {
	content := s.content
	s.content = cellContent{}
	s.columnNumber++
	if name := e.attr("r"); name != "" {
		columnNumber, _, err := excelize.CellNameToCoordinates(name)
		if err != nil {
			return err
		}
		s.columnNumber = columnNumber
	}
	stored, err := s.book.valueOf(e.attr("t"), content)
	if err != nil || stored.text == "" {
		return err
	}
	stored.index, stored.style = s.columnNumber-1, e.number("s")
	in := row{number: s.numberOf(e.parent), style: e.parent.number("s")}
	if err := s.checkPosition(in.number, stored.index); err != nil {
		return err
	}
	return s.found.add(in, stored)
}

func (s *sheetReader) checkPosition(rowNumber, index int) error {
	if rowNumber < 1 || rowNumber > excelize.TotalRows || index >= excelize.MaxColumns {
		return fmt.Errorf("a cell is in row %d and column %d, which no sheet has", rowNumber, index+1)
	}
	if len(s.found.rows) == 0 {
		return nil
	}
	lastRow := s.found.rows[len(s.found.rows)-1]
	lastCell := lastRow.cells[len(lastRow.cells)-1]
	if rowNumber < lastRow.number || rowNumber == lastRow.number && index <= lastCell.index {
		return fmt.Errorf("the cell %s is out of order", cellName(rowNumber, index))
	}
	return nil
}

// valueOf reads a cell by its type, as in ECMA-376, 18.18.11.
func (b *workbook) valueOf(cellType string, content cellContent) (storedCell, error) {
	value := trim(content.value)
	switch {
	case cellType == "s" && value != "":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(b.strings) {
			return storedCell{}, errors.New("a cell refers to a text that is missing")
		}
		return storedCell{text: b.strings[index]}, nil
	case cellType == "inlineStr":
		return storedCell{text: unescape(cmp.Or(string(content.inline), value))}, nil
	case cellType == "b" && isNumber(value):
		return storedCell{text: strings.ToUpper(strconv.FormatBool(value != "0"))}, nil
	case cellType != "" && cellType != "n":
		return storedCell{text: unescape(value)}, nil
	case value == "" && content.hasFormula:
		return storedCell{kind: uncomputedCell, text: "=" + content.formula}, nil
	case isNumber(value):
		return storedCell{kind: numberCell, text: value}, nil
	default:
		return storedCell{text: value}, nil
	}
}

func isNumber(text string) bool {
	if text == "" || len(text) > maxNumberBytes {
		return false
	}
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

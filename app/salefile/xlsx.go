package salefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnzippedBytes = 32 << 20
	// maxSheetCells counts the gaps too, since one far cell makes its whole row take memory.
	maxSheetCells = 1 << 20
)

// readWorkbook reads the sheet that is named, or else the one visible sheet that has the header.
func readWorkbook(data []byte, name string) (table, *Problem) {
	// With the limits equal nothing is unpacked to disk, so the book needs no closing.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes})
	if err != nil {
		return table{}, unreadable(err)
	}
	names := book.GetSheetList()
	if len(names) == 0 {
		return table{}, &Problem{Detail: "the file is a zip archive but not an xlsx workbook; save it as .xlsx or CSV"}
	}
	candidates := slices.DeleteFunc(slices.Clone(names), func(candidate string) bool {
		if name != "" {
			return !strings.EqualFold(candidate, name)
		}
		visible, _ := book.GetSheetVisible(candidate)
		return !visible
	})
	if len(candidates) == 0 {
		return table{}, &Problem{Detail: fmt.Sprintf("the workbook has no sheet %q; --sheet takes one of %q", name, names)}
	}
	return chooseSheet(book, candidates)
}

func chooseSheet(book *excelize.File, names []string) (best table, _ *Problem) {
	var bestName string
	var complete []string
	mostColumns := -1
	for _, name := range names {
		candidate, err := readRows(book, name)
		if err != nil {
			return table{}, unreadable(err)
		}
		found := findHeader(candidate.rows)
		if found.required > mostColumns {
			best, bestName, mostColumns = candidate, name, found.required
		}
		if found.complete() {
			complete = append(complete, name)
		}
	}
	if len(complete) > 1 {
		return table{}, &Problem{Detail: fmt.Sprintf("the sheets %q all hold sales; choose one with --sheet", complete)}
	}
	cells, err := newSheetCells(book, bestName)
	if err != nil {
		return table{}, unreadable(err)
	}
	best.inspect = cells.inspect
	return best, nil
}

func readRows(book *excelize.File, name string) (found table, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return found, err
	}
	defer rows.Close()
	for number, room := 1, maxSheetCells; rows.Next(); number++ {
		texts, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return found, err
		}
		if room -= len(texts); room < 0 {
			return found, fmt.Errorf("the sheet %q has more than the limit of %d cells", name, maxSheetCells)
		}
		found.add(number, texts)
	}
	return found, rows.Error()
}

func unreadable(err error) *Problem {
	return &Problem{Detail: fmt.Sprintf("the file cannot be read as an xlsx workbook: %v", err)}
}

package salefile

import (
	"fmt"
	"strings"
)

// readWorkbook reads the sheet that is named, or else the one visible sheet that has the header.
func readWorkbook(data []byte, options Options) (table, *Problem) {
	b, err := openWorkbook(data)
	if err != nil {
		return table{}, unreadableWorkbook(err)
	}
	var names []string
	var candidates []sheetEntry
	for _, sheet := range b.sheets {
		names = append(names, sheet.name)
		if options.Sheet == "" && sheet.visible || strings.EqualFold(sheet.name, options.Sheet) {
			candidates = append(candidates, sheet)
		}
	}
	if len(candidates) == 0 {
		detail := fmt.Sprintf("the workbook has no sheet %q; --sheet takes one of %q", options.Sheet, names)
		return table{}, &Problem{Detail: detail}
	}
	return chooseSheet(b, candidates, options.Defaults)
}

// chooseSheet returns the sheet with the best header. It is a problem if several have every required column.
func chooseSheet(b *workbook, sheets []sheetEntry, defaults Defaults) (table, *Problem) {
	var best table
	var complete, exact []string
	bestRank := -1
	for _, sheet := range sheets {
		candidate, err := b.readSheet(sheet)
		if err != nil {
			return table{}, unreadableWorkbook(err)
		}
		found := findHeader(candidate.rows)
		rank := found.rank()
		if len(found.missing(defaults)) == 0 {
			complete = append(complete, sheet.name)
			rank += len(requiredColumns)
		}
		if found.exact {
			exact = append(exact, sheet.name)
		}
		if rank > bestRank {
			best, bestRank = candidate, rank
		}
	}
	// A sheet with the API's own headings is preferred. Such a sheet needs no defaults, so if any are
	// given, another sheet may be meant.
	if len(exact) > 0 && defaults == (Defaults{}) {
		complete = exact
	}
	if len(complete) > 1 {
		return table{}, &Problem{Detail: fmt.Sprintf("the sheets %q all hold sales; choose one with --sheet", complete)}
	}
	return best, nil
}

func unreadableWorkbook(err error) *Problem {
	return &Problem{Detail: fmt.Sprintf("the file cannot be read as an xlsx workbook: %v", err)}
}

package salefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A Problem is one reason why a file cannot be imported. One with the whole file has no row.
type Problem struct {
	// Row is counted as a spreadsheet does, from 1 and with blank rows.
	Row    int    `json:"row,omitempty"`
	Column string `json:"column,omitempty"`
	// Cell is the place as a spreadsheet names it, such as C4.
	Cell   string `json:"cell,omitempty"`
	Detail string `json:"detail"`
}

func (p Problem) String() string {
	switch {
	case p.Cell != "":
		return fmt.Sprintf("row %d, column %s (%s): %s", p.Row, p.Column, p.Cell, p.Detail)
	case p.Column != "":
		return fmt.Sprintf("row %d, column %s: %s", p.Row, p.Column, p.Detail)
	case p.Row != 0:
		return fmt.Sprintf("row %d: %s", p.Row, p.Detail)
	default:
		return p.Detail
	}
}

var itemField = regexp.MustCompile(`^items\[(\d+)\]\.(.+)$`)

// Locate turns a complaint about a field of a sale, as the API names it, into one about the cell that it came from.
func (f *File) Locate(s *Sale, field, complaint string) Problem {
	if match := itemField.FindStringSubmatch(field); match != nil {
		if item, _ := strconv.Atoi(match[1]); item < len(s.Rows) {
			return f.problemAt(s.Rows[item], column(match[2]), complaint)
		}
	}
	return f.problemAt(cmp.Or(s.givenIn[column(field)], s.Rows[0]), column(field), complaint)
}

func (f *File) problemAt(rowNumber int, name column, detail string) Problem {
	problem := Problem{Row: rowNumber, Column: string(name), Detail: detail}
	if index, present := f.header.indexOf[name]; present {
		problem.Cell = cellName(rowNumber, index)
	}
	return problem
}

func (f *File) complain(rowNumber int, name column, format string, args ...any) {
	f.Problems = append(f.Problems, f.problemAt(rowNumber, name, fmt.Sprintf(format, args...)))
}

// cellName is empty for a place that no sheet has.
func cellName(rowNumber, index int) string {
	name, _ := excelize.CoordinatesToCellName(index+1, rowNumber)
	return name
}

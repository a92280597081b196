package salefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A Problem is one reason why a file cannot be imported. A problem with the whole file has no row.
type Problem struct {
	// Row is the number that a spreadsheet shows: it starts at 1, and blank rows count.
	Row    int    `json:"row,omitempty"`
	Column string `json:"column,omitempty"`
	// Cell is the name that a spreadsheet shows, such as C4.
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

// Locate turns the API's message about a field of a sale into a problem at the cell that the field came from.
func (f *File) Locate(s *Sale, field, detail string) Problem {
	if match := itemField.FindStringSubmatch(field); match != nil {
		if item, _ := strconv.Atoi(match[1]); item < len(s.Rows) {
			return f.problemAt(s.Rows[item], column(match[2]), detail)
		}
	}
	return f.problemAt(cmp.Or(s.firstRowWith[column(field)], s.Rows[0]), column(field), detail)
}

func (f *File) problemAt(rowNumber int, name column, detail string) Problem {
	problem := Problem{Row: rowNumber, Column: string(name), Detail: detail}
	if index, present := f.header.indexOf[name]; present {
		problem.Cell = cellName(rowNumber, index)
	}
	return problem
}

func (f *File) addProblem(rowNumber int, name column, format string, args ...any) {
	f.Problems = append(f.Problems, f.problemAt(rowNumber, name, fmt.Sprintf(format, args...)))
}

// cellName returns a name such as C4. It is empty if the cell is outside a spreadsheet's limits.
func cellName(rowNumber, index int) string {
	name, _ := excelize.CoordinatesToCellName(index+1, rowNumber)
	return name
}

package salefile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// sheetDigits is how many digits of a number a spreadsheet keeps.
const sheetDigits = 15

// sheetCells tells numbers and dates from text. Its methods drop the library's errors,
// which are about the sheet as a whole and so have come up in newSheetCells.
type sheetCells struct {
	book     *excelize.File
	sheet    string
	from1904 bool
	// merges has, by column, the ranges that run down it.
	merges map[int][]rowRange
}

type rowRange struct{ first, last int }

func newSheetCells(book *excelize.File, sheet string) (*sheetCells, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	merges, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return nil, err
	}
	cells := &sheetCells{book: book, sheet: sheet, from1904: properties.Date1904 != nil && *properties.Date1904, merges: map[int][]rowRange{}}
	for _, merge := range merges {
		columnNumber, first, _ := excelize.CellNameToCoordinates(merge.GetStartAxis())
		_, last, _ := excelize.CellNameToCoordinates(merge.GetEndAxis())
		cells.merges[columnNumber-1] = append(cells.merges[columnNumber-1], rowRange{first, last})
	}
	return cells, nil
}

func (s *sheetCells) inspect(rowNumber, index int, text string) cell {
	for _, merged := range s.merges[index] {
		if merged.first < rowNumber && rowNumber <= merged.last {
			name := cellName(merged.first, index)
			text, _ = s.book.GetCellValue(s.sheet, name, excelize.Options{RawCellValue: true})
			above := s.classify(name, strings.TrimFunc(text, isPadding))
			above.borrowed = true
			return above
		}
	}
	return s.classify(cellName(rowNumber, index), text)
}

func (s *sheetCells) classify(name, text string) cell {
	number, err := strconv.ParseFloat(text, 64)
	if text != "" && (err != nil || math.IsNaN(number) || math.IsInf(number, 0)) {
		return cell{text: text}
	}
	switch kind, _ := s.book.GetCellType(s.sheet, name); {
	case kind == excelize.CellTypeBool:
		return cell{text: strings.ToUpper(strconv.FormatBool(number != 0))}
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return cell{text: text}
	case text == "":
		if formula, _ := s.book.GetCellFormula(s.sheet, name); formula != "" {
			return cell{kind: uncomputedCell, text: "=" + formula}
		}
		return cell{}
	}
	if isDate, hasClock := s.dateFormat(name); isDate {
		if at, err := excelize.ExcelDateToTime(number, s.from1904); err == nil {
			if !hasClock && number == math.Trunc(number) {
				return cell{kind: dateCell, text: at.Format(time.DateOnly)}
			}
			return cell{kind: dateCell, text: at.Format(time.DateTime)}
		}
	}
	shown, _ := s.book.GetCellValue(s.sheet, name)
	return cell{kind: numberCell, text: typedDigits(number), shown: shown}
}

// typedDigits undoes binary storage as a spreadsheet does: 19.899999999999999 was typed as 19.9.
func typedDigits(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', sheetDigits-1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// dateFormat reads a cell's number format, which is all that makes a number a date. The ids are those of ECMA-376, 18.8.30.
func (s *sheetCells) dateFormat(name string) (isDate, hasClock bool) {
	styleID, _ := s.book.GetCellStyle(s.sheet, name)
	style, err := s.book.GetStyle(styleID)
	if err != nil {
		return false, false
	}
	if style.CustomNumFmt != nil {
		code := strings.ToLower(formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""))
		return strings.ContainsAny(code, "ydh") && !strings.ContainsAny(code, "#?"), strings.Contains(code, "h")
	}
	within := func(first, last int) bool { return first <= style.NumFmt && style.NumFmt <= last }
	return within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58), within(18, 22)
}

package salefile

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
	spreadsheetDigits = 15

	// Excel itself stops at about 250 formats, of 255 characters each.
	maxFormats     = 10_000
	maxFormatBytes = 1024

	scratchSheet, scratchCell = "Sheet1", "A1"
)

// numberFormats are the part of a workbook's styles that says what a number means.
type numberFormats struct {
	from1904 bool
	// idOfStyle has the format of each style, and codes the formats that are not built in.
	idOfStyle []int
	codes     map[int]string

	// scratch is a workbook of one cell, since excelize formats only a number that is in a cell.
	scratch       *excelize.File
	scratchStyles map[int]int
}

func newNumberFormats() *numberFormats {
	return &numberFormats{codes: map[int]string{}, scratch: excelize.NewFile(), scratchStyles: map[int]int{}}
}

// visit reads the elements of the workbook's styles.
func (f *numberFormats) visit(e *element) error {
	switch {
	case e.is("cellXfs", "xf"):
		f.idOfStyle = append(f.idOfStyle, e.number("numFmtId"))
	case e.is("numFmts", "numFmt"):
		code := e.attr("formatCode")
		if len(f.codes) == maxFormats || len(code) > maxFormatBytes {
			return errors.New("its number formats are too many or too long")
		}
		f.codes[e.number("numFmtId")] = code
	}
	return nil
}

// idOf is 0, the General format, for a style that does not exist.
func (f *numberFormats) idOf(style int) int {
	if style < 0 || style >= len(f.idOfStyle) {
		return 0
	}
	return f.idOfStyle[style]
}

// date returns a number in ISO 8601, if the style makes it a date.
func (f *numberFormats) date(text string, style int) (_ string, isDate bool) {
	isDate, hasClock := f.dateFormat(f.idOf(style))
	if !isDate {
		return "", false
	}
	number, _ := strconv.ParseFloat(text, 64)
	at, err := excelize.ExcelDateToTime(number, f.from1904)
	if !hasClock && number == math.Trunc(number) {
		return at.Format(time.DateOnly), err == nil
	}
	return at.Format(time.DateTime), err == nil
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// dateFormat says whether a number format shows a date. Nothing else in a workbook marks a number as one.
// The built-in ids are listed in ECMA-376, 18.8.30.
func (f *numberFormats) dateFormat(id int) (isDate, hasClock bool) {
	if code, custom := f.codes[id]; custom {
		code = strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
		return strings.ContainsAny(code, "ydh") && !strings.ContainsAny(code, "#?"), strings.Contains(code, "h")
	}
	within := func(first, last int) bool { return first <= id && id <= last }
	return within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58), within(18, 22)
}

// show returns a number as a style shows it. The library fails only on an empty format, which then counts as General.
func (f *numberFormats) show(text string, style int) string {
	id := 0
	if style != 0 { // Style 0 is the workbook's default.
		id = f.idOf(style)
	}
	scratchStyle, known := f.scratchStyles[id]
	if !known {
		format := &excelize.Style{NumFmt: id}
		if code, custom := f.codes[id]; custom {
			format = &excelize.Style{CustomNumFmt: &code}
		}
		scratchStyle, _ = f.scratch.NewStyle(format)
		f.scratchStyles[id] = scratchStyle
	}
	_ = f.scratch.SetCellDefault(scratchSheet, scratchCell, text)
	_ = f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, scratchStyle)
	shown, _ := f.scratch.GetCellValue(scratchSheet, scratchCell)
	return shown
}

// typedDigits rounds away the error of binary floats, as a spreadsheet does: 19.899999999999999 was typed as 19.9.
func typedDigits(text string) string {
	number, _ := strconv.ParseFloat(text, 64)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', spreadsheetDigits-1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

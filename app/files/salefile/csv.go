package salefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	hasNUL                  = "has a NUL character (a zero byte), which does not show"
	hasReplacementCharacter = "has the replacement character \uFFFD, " +
		"where an earlier program lost a character; type it again"
	hasStrayQuote = `a quotation mark is out of place or never closed; a cell that holds one is written like "5"" heel"`

	dosEndOfFile = "\x1A"
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readCSV tries each separator, and uses the one that finds the most required columns.
func readCSV(data []byte, charset encoding.Encoding) (table, *Problem) {
	text, problem := decodeText(data, charset)
	if problem != nil {
		return table{}, problem
	}
	var best table
	mostColumns := -1
	for _, separator := range ",;\t|" {
		candidate, candidateProblem := splitCells(text, separator)
		if columns := findHeader(candidate.rows).required; columns > mostColumns {
			best, problem = candidate, candidateProblem
			mostColumns = columns
		}
		if mostColumns == len(requiredColumns) {
			break
		}
	}
	return best, problem
}

// decodeText returns UTF-8 with Unix line endings. A byte-order mark overrides the charset.
func decodeText(data []byte, charset encoding.Encoding) (string, *Problem) {
	wrongEncoding := "the text is not in the encoding that --encoding names"
	if charset == nil {
		charset = unicode.UTF8
		wrongEncoding = "the text is not UTF-8; save it as CSV UTF-8, or name its encoding, " +
			"as with --encoding gb18030 or --encoding windows-1252"
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), data)
	if err != nil {
		return "", &Problem{Detail: wrongEncoding}
	}
	text := lineEndings.Replace(string(decoded))
	for number, record := range records(text) {
		// A decoder writes U+FFFD for bytes that it cannot read.
		damaged := strings.ContainsRune(record, utf8.RuneError)
		switch {
		case damaged && charset == unicode.UTF8 && utf8.Valid(data):
			return "", &Problem{Row: number, Detail: hasReplacementCharacter}
		case damaged:
			return "", &Problem{Row: number, Detail: wrongEncoding}
		case strings.ContainsRune(record, 0):
			const advice = "; remove it, or give --encoding utf-16le if the file is UTF-16"
			return "", &Problem{Row: number, Detail: hasNUL + advice}
		}
	}
	return strings.TrimSuffix(text, dosEndOfFile), nil
}

// records yields each row's number and its text. A line break between quotation marks does not end a row.
func records(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 1
		var start, end, quotes int
		for line := range strings.Lines(text) {
			end += len(line)
			quotes += strings.Count(line, `"`)
			if quotes%2 == 1 && end < len(text) {
				continue
			}
			if !yield(number, text[start:end]) {
				return
			}
			number++
			start = end
		}
	}
}

// splitCells is strict about quotes, because an unclosed one would take in all the rows below it.
// With a problem, it also returns the rows above that problem.
func splitCells(text string, separator rune) (table, *Problem) {
	var found table
	var pending strings.Reader
	reader := csv.NewReader(&pending)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	for number, record := range records(text) {
		record, width := prepareRecord(record, string(separator))
		// The width is checked first, because the reader allocates for every cell, even an empty one.
		if width > excelize.MaxColumns {
			detail := fmt.Sprintf("has more than the %d cells that fit in a spreadsheet's row", excelize.MaxColumns)
			return found, &Problem{Row: number, Detail: detail}
		}
		pending.Reset(record)
		texts, err := reader.Read()
		if err != nil && !errors.Is(err, io.EOF) { // A blank line gives io.EOF.
			return found, &Problem{Row: number, Detail: hasStrayQuote}
		}
		for index, text := range texts {
			if err := found.add(row{number: number, width: width}, storedCell{index: index, text: text}); err != nil {
				return found, &Problem{Detail: fmt.Sprint("the file ", err)}
			}
		}
	}
	return found, nil
}

// prepareRecord counts a row's cells. It also rewrites ="042" as "042", because spreadsheets accept that
// form although it is not valid CSV.
func prepareRecord(record, separator string) (_ string, width int) {
	var prepared strings.Builder
	width = 1
	quoted := false
	for part := range strings.SplitAfterSeq(record, `"`) {
		if !quoted {
			width += strings.Count(part, separator)
			opensRow := prepared.Len() == 0 && part == `="`
			if opensRow || strings.HasSuffix(part, separator+`="`) {
				part = strings.TrimSuffix(part, `="`) + `"`
			}
		}
		prepared.WriteString(part)
		quoted = !quoted
	}
	return prepared.String(), width
}

package salefile

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readCSV takes the separator that brings out the fullest header.
func readCSV(data []byte, charset encoding.Encoding) (best table, problem *Problem) {
	text, problem := decode(data, charset)
	if problem != nil {
		return table{}, problem
	}
	mostColumns := -1
	for _, separator := range ",;\t|" {
		candidate, fault := split(text, separator)
		if columns := findHeader(candidate.rows).required; columns > mostColumns {
			best, problem, mostColumns = candidate, fault, columns
		}
		if mostColumns == len(requiredColumns) {
			break
		}
	}
	return best, problem
}

func decode(data []byte, charset encoding.Encoding) (string, *Problem) {
	complaint := "the text is not in the encoding that --encoding names"
	if charset == nil {
		charset, complaint = unicode.UTF8, "the text is not UTF-8; save it as CSV UTF-8, or name its encoding, as with --encoding gb18030 or --encoding windows-1252"
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), data)
	if err != nil {
		return "", &Problem{Detail: complaint}
	}
	// A decoder marks what it cannot read, and UTF-16 read as anything else is full of zeros.
	text := lineEndings.Replace(string(decoded))
	if at := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }); at >= 0 {
		return "", &Problem{Row: 1 + strings.Count(text[:at], "\n"), Detail: complaint}
	}
	return strings.TrimSuffix(text, "\x1A"), nil // the end-of-file mark of DOS
}

// split is strict about quotes, since one left open would swallow the rows below it.
func split(text string, separator rune) (found table, _ *Problem) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for breaksInCells := 0; ; {
		texts, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if syntax, malformed := errors.AsType[*csv.ParseError](err); malformed {
			return found, &Problem{Row: syntax.StartLine - breaksInCells,
				Detail: `a quotation mark is out of place or never closed; a cell that holds one is written like "5"" heel"`}
		}
		line, _ := reader.FieldPos(0)
		number := line - breaksInCells
		for _, text := range texts {
			breaksInCells += strings.Count(text, "\n")
		}
		found.add(number, texts)
	}
}

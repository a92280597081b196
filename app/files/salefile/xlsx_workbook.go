package salefile

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

const maxSheets = 10_000

var errNotAWorkbook = errors.New("it is a zip archive of another kind; save it as .xlsx or CSV")

// A workbook has the list of sheets, and the strings and number formats that they share.
type workbook struct {
	*archive
	sheets  []sheetEntry
	strings []string
	formats *numberFormats
}

type sheetEntry struct {
	name, part string
	visible    bool
}

func openWorkbook(data []byte) (*workbook, error) {
	parts, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	b := &workbook{archive: parts, formats: newNumberFormats()}
	if err := b.readSheetList(); err != nil {
		return nil, err
	}
	if err := b.walk("xl/styles.xml", b.formats.visit); err != nil {
		return nil, err
	}
	return b, b.readSharedStrings()
}

// findMainPart returns the name of the part that lists the sheets, which is usually xl/workbook.xml.
func (b *workbook) findMainPart() (string, error) {
	var name string
	err := b.walk("_rels/.rels", func(e *element) error {
		if strings.HasSuffix(e.attr("Type"), "/officeDocument") {
			name = e.attr("Target")
		}
		return nil
	})
	return name, err
}

// readRelationships returns, by id, the names of the parts that a part refers to.
func (b *workbook) readRelationships(part string) (map[string]string, error) {
	folder, file := path.Split(part)
	targets := map[string]string{}
	err := b.walk(path.Join(folder, "_rels", file+".rels"), func(e *element) error {
		target := e.attr("Target")
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		targets[e.attr("Id")] = target
		return nil
	})
	return targets, err
}

func (b *workbook) readSheetList() error {
	mainPart, err := b.findMainPart()
	if err != nil {
		return err
	}
	targets, err := b.readRelationships(mainPart)
	if err != nil {
		return err
	}
	err = b.walk(mainPart, func(e *element) error {
		switch {
		case e.is("workbook", "workbookPr"):
			b.formats.from1904 = e.flag("date1904")
		case len(b.sheets) > maxSheets:
			return fmt.Errorf("it has more than the limit of %d sheets", maxSheets)
		case e.is("sheets", "sheet"):
			visible := e.attr("state") == "" || e.attr("state") == "visible"
			b.sheets = append(b.sheets, sheetEntry{name: e.attr("name"), part: targets[e.attr("id")], visible: visible})
		}
		return nil
	})
	if err == nil && len(b.sheets) == 0 {
		return errNotAWorkbook
	}
	return err
}

// readSharedStrings trims each string, so that this work is not repeated for every cell that uses it.
func (b *workbook) readSharedStrings() error {
	var text []byte
	return b.walk("xl/sharedStrings.xml", func(e *element) error {
		switch {
		case isStringPiece(e):
			text = append(text, e.text...)
		case len(b.strings) > maxFilledCells:
			return fmt.Errorf("it %w", errTooManyCells)
		case e.is("sst", "si"):
			b.strings = append(b.strings, trim(unescape(string(text))))
			text = text[:0]
		}
		return nil
	})
}

// isStringPiece leaves out the pronunciation that Excel keeps beside Japanese text.
func isStringPiece(e *element) bool { return e.name == "t" && e.parent.name != "rPh" }

var escapes = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

// unescape decodes escapes such as _x000D_, which xlsx uses for UTF-16 units that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return r == '_' || r == 'x' }) {
			unit, _ := strconv.ParseUint(digits, 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

package salefile

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// These limits bound the memory that a small archive can make the XML decoder use. No real workbook comes
// near the last two.
const (
	maxUnzippedBytes = 32 << 20
	maxTokenBytes    = 1 << 20
	maxXMLDepth      = 100
)

// An archive is the zip file of a workbook. Its parts are read as streams, and only if they are needed.
// Excelize's reader is not used, because it takes memory for every empty cell before a filled or formatted one.
// BenchmarkSparseWorkbook compares the two.
type archive struct {
	parts    map[string]*zip.File
	unzipped uint64
}

func openArchive(data []byte) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a := &archive{parts: map[string]*zip.File{}}
	for _, part := range reader.File {
		a.parts[foldPartName(part.Name)] = part
	}
	return a, nil
}

func foldPartName(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (a *archive) has(name string) bool { return a.parts[foldPartName(name)] != nil }

// An element has its name without a namespace, since the strict and the usual form of xlsx differ in those.
type element struct {
	name   string
	attrs  []xml.Attr
	text   []byte
	parent *element
}

func (e *element) is(parent, name string) bool { return e.name == name && e.parent.name == parent }

func (e *element) attr(name string) string {
	for _, attr := range e.attrs {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// number is 0 for an attribute that is missing or is no number.
func (e *element) number(name string) int {
	text := e.attr(name)
	if text == "" {
		return 0
	}
	return atoi(strings.TrimSpace(text))
}

func (e *element) flag(name string) bool {
	set, _ := strconv.ParseBool(e.attr(name))
	return set
}

// walk visits each element of a part after its children. It visits nothing if the part is missing.
func (a *archive) walk(name string, visit func(*element) error) error {
	part := a.parts[foldPartName(name)]
	if part == nil {
		return nil
	}
	// The zip reader fails if a part is longer than it claims.
	if part.UncompressedSize64 > maxUnzippedBytes-a.unzipped {
		return fmt.Errorf("it is larger than the limit of %d MiB once it is unzipped", maxUnzippedBytes>>20)
	}
	a.unzipped += part.UncompressedSize64
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return walkXML(content, visit)
}

func walkXML(content io.Reader, visit func(*element) error) error {
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	decoder.CharsetReader = decodeCharset
	var path [maxXMLDepth]element
	depth := 0
	for {
		limited.N = maxTokenBytes
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return errors.New("a tag or a text in it is too long")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth == maxXMLDepth {
				return errors.New("its XML is nested too deeply")
			}
			path[depth] = element{name: token.Name.Local, attrs: token.Attr, parent: &path[depth-1]}
		case xml.CharData:
			path[depth].text = append(path[depth].text, token...)
		case xml.EndElement:
			if err := visit(&path[depth]); err != nil {
				return err
			}
			depth--
		}
	}
}

func decodeCharset(label string, content io.Reader) (io.Reader, error) {
	charset, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return charset.NewDecoder().Reader(content), nil
}

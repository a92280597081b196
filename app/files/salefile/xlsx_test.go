package salefile

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const (
	mainNamespace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	sheetPart     = "xl/worksheets/sheet1.xml"
)

func relationships(items ...string) string {
	const namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
	return `<Relationships xmlns="` + namespace + `">` + strings.Join(items, "") + `</Relationships>`
}

// relationship uses its kind as its id too.
func relationship(kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, kind, relationTypes, kind, target)
}

// sheetXML is the spring sale, with more rows below it, and more elements after the rows.
func sheetXML(moreRows, afterRows string) string {
	var rows strings.Builder
	for line := range strings.Lines(springCSV) {
		rows.WriteString("<row>")
		for text := range strings.SplitSeq(strings.TrimSpace(line), ",") {
			rows.WriteString(`<c t="inlineStr"><is><t>` + text + `</t></is></c>`)
		}
		rows.WriteString("</row>")
	}
	sheetData := `<sheetData>` + rows.String() + moreRows + `</sheetData>`
	return `<worksheet ` + mainNamespace + `>` + sheetData + afterRows + `</worksheet>`
}

// zipWorkbook builds a workbook of the spring sale, with some of its parts replaced.
func zipWorkbook(t testing.TB, replaced map[string]string) string {
	t.Helper()
	parts := map[string]string{
		"_rels/.rels": relationships(relationship("officeDocument", "xl/workbook.xml")),
		"xl/_rels/workbook.xml.rels": relationships(
			relationship("worksheet", "/"+sheetPart),
			relationship("sharedStrings", "sharedStrings.xml"),
			relationship("styles", "styles.xml"),
		),
		"xl/workbook.xml": `<workbook ` + mainNamespace + ` xmlns:r="` + relationTypes + `">` +
			`<sheets><sheet name="Plan" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
		sheetPart: sheetXML("", ""),
	}
	maps.Copy(parts, replaced)
	var saved strings.Builder
	archive := zip.NewWriter(&saved)
	// The default level takes seconds for the largest parts, under the race detector.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	for name, content := range parts {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return saved.String()
}

// repeatNumbered repeats a format with the numbers from 10 up.
func repeatNumbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, 10+i)
	}
	return text.String()
}

func sharedStrings(items string) string { return `<sst ` + mainNamespace + `>` + items + `</sst>` }

// megabytesAllocated counts garbage too, so it bounds the work as well as the memory.
func megabytesAllocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func TestEmptyCellsTakeLittleMemory(t *testing.T) {
	sheet := func(moreRows, afterRows string) string {
		return zipWorkbook(t, map[string]string{sheetPart: sheetXML(moreRows, afterRows)})
	}
	for name, content := range map[string]string{
		"far cells":  sheet(repeatNumbered(5000, `<row r="%d"><c r="XFD%[1]d" s="1"/></row>`), ""),
		"far spaces": sheet(repeatNumbered(5000, `<row r="%d"><c r="XFD%[1]d" t="str"><v> </v></c></row>`), ""),
		"last row":   sheet(`<row r="1048576"><c r="XFD1048576"/></row>`, ""),
		"one merge":  sheet("", `<mergeCells><mergeCell ref="H1:XFD1048576"/></mergeCells>`),
		"merges":     sheet("", `<mergeCells>`+repeatNumbered(5000, `<mergeCell ref="A%d:XFD%[1]d"/>`)+`</mergeCells>`),
		"one long string": zipWorkbook(t, map[string]string{
			"xl/sharedStrings.xml": sharedStrings(`<si><t>` + strings.Repeat(" ", 30_000) + `</t></si>`),
			sheetPart:              sheetXML(repeatNumbered(5000, `<row r="%d"><c t="s"><v>0</v></c></row>`), ""),
		}),
		"unused part": zipWorkbook(t, map[string]string{"xl/calcChain.xml": strings.Repeat(" ", 2*maxUnzippedBytes)}),
		"wide CSV":    springCSV + strings.Repeat(strings.Repeat(",", 16_383)+"\n", 300),
	} {
		t.Run(name, func(t *testing.T) {
			assert.Less(t, megabytesAllocated(func() { assertSpringSale(t, content, inChina) }), uint64(64))
		})
	}
}

func TestSmallFilesThatWouldTakeMuchMemoryAreRefused(t *testing.T) {
	sheet := func(moreRows string) string {
		return zipWorkbook(t, map[string]string{sheetPart: sheetXML(moreRows, "")})
	}
	sharedStringRow := `<row r="%d">` + strings.Repeat(`<c t="s"><v>0</v></c>`, 7) + `</row>`
	for want, content := range map[string]string{
		"32 MiB once it is unzipped": sheet(strings.Repeat(" ", maxUnzippedBytes)),
		"nested too deeply":          sheet(strings.Repeat("<a>", 1<<20)),
		"is too long":                sheet(`<row` + strings.Repeat(` a=""`, 1<<20) + `/>`),
		"no sheet has":               sheet(`<row r="99999999999"><c><v>1</v></c></row>`),
		"out of order":               sheet(`<row r="2"><c><v>1</v></c></row>`),
		"text that is missing":       sheet(`<row><c t="s"><v>7</v></c></row>`),
		"row 4: has more than":       springCSV + strings.Repeat(",", 4<<20),
		"is longer than": zipWorkbook(t, map[string]string{
			"xl/sharedStrings.xml": sharedStrings(`<si><t>` + strings.Repeat("1", 500_000) + `</t></si>`),
			sheetPart:              sheetXML(repeatNumbered(1000, sharedStringRow), ""),
		}),
	} {
		t.Run(want, func(t *testing.T) {
			var problems string
			assert.Less(t, megabytesAllocated(func() { problems = problemsOf(t, content, inChina) }), uint64(64))
			assert.Contains(t, problems, want)
		})
	}
}

func TestSharedStringsReadAsTheSheetShowsThem(t *testing.T) {
	sheet := strings.ReplaceAll(sheetXML("", ""), `t="inlineStr"><is><t>春季</t></is>`, `t="s"><v>0</v>`)
	file := readText(t, zipWorkbook(t, map[string]string{
		"xl/sharedStrings.xml": sharedStrings(`<si><r><t>春</t></r><r><t>_x5B63_</t></r><rPh><t>はる</t></rPh></si>`),
		sheetPart:              sheet,
	}), inChina)
	require.Len(t, file.Sales, 1, file.Problems)
	assert.Equal(t, springSale, file.Sales[0].NewSale)
}

func TestInvisibleDamageIsReportedWithItsRow(t *testing.T) {
	withNUL := springWith("042", "\"0\n42\"", "43", "4\x003")
	assert.Regexp(t, `^\[row 3: has a NUL character`, problemsOf(t, withNUL, inChina))
	assert.Regexp(t, `row 1: has a NUL.*--encoding utf-16le`, problemsOf(t, "t\x00i\x00t\x00l\x00e\x00", inChina))
	assert.Regexp(t, `row 3: has the replacement character`, problemsOf(t, springWith("43", "4\uFFFD"), inChina))
	escaped := zipWorkbook(t, map[string]string{sheetPart: strings.Replace(sheetXML("", ""), ">43<", ">4_x0000_3<", 1)})
	assert.Regexp(t, `B3.*has a NUL character`, problemsOf(t, escaped, inChina))
}

// BenchmarkSparseWorkbook shows the memory that the hand-written reader saves. The workbook takes a few kilobytes.
// It has 100 rows with one formatted cell in the last column, as a sheet does when whole rows were formatted.
func BenchmarkSparseWorkbook(b *testing.B) {
	farCells := repeatNumbered(100, `<row r="%d"><c r="XFD%[1]d" s="1"/></row>`)
	content := zipWorkbook(b, map[string]string{sheetPart: sheetXML(farCells, "")})
	b.Run("salefile", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			found, problem := readWorkbook([]byte(content), inChina)
			require.Nil(b, problem)
			require.Equal(b, "042", found.cell(found.rows[1], 1).text)
		}
	})
	b.Run("excelize", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			book, err := excelize.OpenReader(strings.NewReader(content))
			require.NoError(b, err)
			// Excelize's row iterator gives no types, styles or merges, so an import must use calls that
			// load the whole sheet.
			_, err = book.GetMergeCells("Plan")
			require.NoError(b, err)
			sku, err := book.GetCellValue("Plan", "B2")
			require.NoError(b, err)
			require.Equal(b, "042", sku)
			require.NoError(b, book.Close())
		}
	})
}

package salefile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"seckill/app/openapi"
)

const (
	heading = "title,sku,price,currency,stock,starts_at,ends_at\n"
	clean   = heading + "春季,042,19.90,CNY,1000,2027-03-01 10:00,2027-03-01 12:00\n春季,43,1299,CNY,5,2027-03-01 10:00,2027-03-01 12:00\n"
)

var (
	inChina    = Options{Zone: time.FixedZone("", 8*3600)}
	springSale = openapi.NewSale{
		Title: new("春季"), Currency: new("CNY"),
		StartsAt: new(time.Date(2027, 3, 1, 2, 0, 0, 0, time.UTC)), EndsAt: new(time.Date(2027, 3, 1, 4, 0, 0, 0, time.UTC)),
		Items: []openapi.ItemChange{
			{SKU: "042", Price: new(int64(1990)), Stock: new(int64(1000))}, {SKU: "43", Price: new(int64(129900)), Stock: new(int64(5))},
		},
	}
)

func readText(t *testing.T, content string, options Options) *File {
	t.Helper()
	file, err := Read(strings.NewReader(content), options)
	require.NoError(t, err)
	return file
}

func assertSpringSale(t *testing.T, content string, options Options) {
	t.Helper()
	file := readText(t, content, options)
	require.Empty(t, file.Problems, content)
	require.Len(t, file.Sales, 1)
	assert.Equal(t, springSale, file.Sales[0].NewSale, content)
}

func problemsOf(t *testing.T, content string, options Options) string {
	t.Helper()
	file := readText(t, content, options)
	assert.Empty(t, file.Sales)
	return fmt.Sprint(file.Problems)
}

func TestFilesAsSpreadsheetsSaveThemReadAlike(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)
	for _, content := range []string{
		clean, utf16, "\uFEFF" + clean,
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\n\n,,,,,,\n"),
		"Spring plan, final\n\n" + clean, strings.ToUpper(clean), strings.ToLower(clean), strings.ReplaceAll(clean, ",", " , "),
		"sep=;\n" + strings.NewReplacer(",", ";", "19.90", "19,90", "1000", "1.000", "1299", "1.299,00", "2027-03-01", "01.03.2027").Replace(clean),
		strings.NewReplacer("starts_at", "Starts At", "19.90", "￥19.90", "1000", `"1,000"`, "2027-03-01", "2027/3/1").Replace(clean),
	} {
		assertSpringSale(t, content, inChina)
	}
}

func TestOtherEncodingsMustBeNamed(t *testing.T) {
	content, err := simplifiedchinese.GBK.NewEncoder().String(clean)
	require.NoError(t, err)
	assert.Regexp(t, `row 2: .*not UTF-8.*--encoding`, problemsOf(t, content, inChina))
	assertSpringSale(t, content, Options{Zone: inChina.Zone, Encoding: simplifiedchinese.GB18030})
}

func TestPrices(t *testing.T) {
	for text, want := range map[string]int64{"19.9": 1990, "19,90": 1990, "1 234,50": 123450, "1,234.50": 123450, "0.07": 7, "19.90 €": 1990, "19.9000": 1990} {
		price, err := parsePrice(cell{text: text}, "EUR", "")
		require.NoError(t, err, text)
		assert.Equal(t, want, price, text)
	}
	for text, cause := range map[string]string{
		"1,234": "ambiguous", "EUR.50": "abbreviation", "1.234": "ambiguous", "0.999": "decimal places", "-5": "negative", "$5": "no sign of EUR",
		"1e3": "not a number", "1.30E+03": "scientific", "1,23,4": "not a number", "free": "not a number", "99999999999999999999": "too large",
	} {
		_, err := parsePrice(cell{text: text}, "EUR", "")
		assert.ErrorContains(t, err, cause, text)
	}
	dinars, err := parsePrice(cell{text: "1,234"}, "KWD", Comma)
	require.NoError(t, err)
	assert.EqualValues(t, 1234, dinars)
}

func TestTimes(t *testing.T) {
	berlin, err := ParseZone("Europe/Berlin")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"2027-04-03T10:00:00-03:30": "2027-04-03T13:30:00Z", "13/04/2027 1:05 pm": "2027-04-13T11:05:00Z", "4/13/2027 10:00": "2027-04-13T08:00:00Z",
		"2027年3月1日 10:00": "2027-03-01T09:00:00Z", "1 Mar 2027 10:00 UTC": "2027-03-01T10:00:00Z",
	} {
		at, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.Format(time.RFC3339))
	}
	for text, cause := range map[string]string{
		"03/04/2027 10:00": "--date-order", "2027-02-30 10:00": "calendar", "2027-03-28 02:30": "does not exist", "2027-10-31 02:30": "comes twice",
		"2027-03-01 10:00 CST": "not an offset", "2027-03-01": "no time of day", "soon": "not a date",
	} {
		_, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		assert.ErrorContains(t, err, cause, text)
	}
	assert.Contains(t, problemsOf(t, clean, Options{}), "--timezone")
	assertSpringSale(t, strings.ReplaceAll(clean, "2027-03-01", "03/01/2027"), Options{Zone: inChina.Zone, DateOrder: MonthFirst})
}

func TestProblemsNameTheirPlace(t *testing.T) {
	const times = ",2027-03-01 10:00,2027-03-01 12:00\n"
	var tooManySales strings.Builder
	for i := range 501 {
		fmt.Fprint(&tooManySales, i, ",1,1,CNY,1"+times)
	}
	for _, c := range []struct{ content, want string }{
		{"\"A title\nof two lines\"\n\n" + heading + "a,1,x,CNY,1.5" + times, `row 4, column price \(C4\).*row 4, column stock \(E4\)`},
		{clean + "春季,43,1,CNY,1" + times, `row 4, column sku .*also in row 3`},
		{clean + "春季,44,1,EUR,1" + times, `row 4, column currency .*differs from row 2`},
		{clean + "春季,44,1,CNY,2000000000" + times, `row 4, column stock .*must be from 0`},
		{clean + "a,1,19,90,CNY,1" + times, `row 4: has 8 cells`},
		{"title,sku,currency,starts_at,ends_at,price,stock,description\na,1,CNY,2027-03-01 10:00,2027-03-01 12:00,19,90,100,\n", `row 2: has 9 cells`},
		{clean + "\"a,1,1,CNY,1" + times, `row 4: a quotation mark`},
		{clean + "a,6.90123E+12,1,CNY,1" + times, `row 4, column sku .*dropped digits`},
		{strings.Replace(clean, "stock", "units", 1), `row 1, column stock: is missing`},
		{"", "no header"}, {heading, "no rows"}, {"PK\x03\x04 cut short", "cannot be read as an xlsx"},
		{heading + tooManySales.String(), "the limit is 500"},
		{heading + strings.Repeat("a,1,1,CNY,1"+times, 5001), "the limit is 5000"},
		{strings.Repeat("a", MaxBytes+1), "limit of 5 MiB"},
	} {
		assert.Regexp(t, c.want, problemsOf(t, c.content, inChina))
	}
}

// workbook is the spring sale as a person would lay it out, with any further edit.
func workbook(t *testing.T, edit func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	start, end := time.Date(2027, 3, 1, 10, 0, 0, 0, time.UTC), time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for i, cells := range [][]any{
		{"Spring plan"}, {}, {"Title", "SKU", "Price", "Currency", "Stock", "Starts at", "Ends at"},
		{"春季", 42, 19.900000000000002, "CNY", 1000, start, end}, {nil, 43, 1299, "CNY", 5, start, end},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cellName(i+1, 0), &cells))
	}
	padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("000")})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", "B4", "B4", padded))
	require.NoError(t, book.MergeCell("Sheet1", "A4", "A5"))
	require.NoError(t, edit(book))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved.String()
}

func TestWorkbooks(t *testing.T) {
	assertSpringSale(t, workbook(t, func(*excelize.File) error { return nil }), inChina)

	twoSheets := workbook(t, func(book *excelize.File) error {
		second, _ := book.NewSheet("Copy")
		return book.CopySheet(0, second)
	})
	assert.Contains(t, problemsOf(t, twoSheets, inChina), "--sheet")
	assertSpringSale(t, twoSheets, Options{Zone: inChina.Zone, Sheet: "copy"})

	for want, edit := range map[string]func(*excelize.File) error{
		`B5.*dropped digits`: func(book *excelize.File) error { return book.SetCellValue("Sheet1", "B5", 1.234567890123456e17) },
		`B5.*shows as "SKU0043"`: func(book *excelize.File) error {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"SKU"0000`)})
			return book.SetCellStyle("Sheet1", "B5", "B5", style)
		},
		`C5.*is a date`:       func(book *excelize.File) error { return book.SetCellValue("Sheet1", "C5", *springSale.StartsAt) },
		`C5.*decimal places`:  func(book *excelize.File) error { return book.SetCellValue("Sheet1", "C5", 1.234) },
		`E5.*merged across`:   func(book *excelize.File) error { return book.MergeCell("Sheet1", "E4", "E5") },
		`E5.*not a whole num`: func(book *excelize.File) error { return book.SetCellValue("Sheet1", "E5", true) },
	} {
		assert.Regexp(t, want, problemsOf(t, workbook(t, edit), inChina))
	}
}

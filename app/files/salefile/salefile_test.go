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
	englishHeader = "title,sku,price,currency,stock,starts_at,ends_at\n"
	springTimes   = "2027-03-01 10:00,2027-03-01 12:00"
	springRows    = "春季,042,19.90,CNY,1000," + springTimes + "\n春季,43,1299,CNY,5," + springTimes + "\n"
	// springCSV is the plainest file that holds springSale.
	springCSV = englishHeader + springRows
)

var (
	inChina    = Options{Zone: time.FixedZone("", 8*3600)}
	springSale = openapi.NewSale{
		Title:    new("春季"),
		Currency: new("CNY"),
		StartsAt: new(time.Date(2027, 3, 1, 2, 0, 0, 0, time.UTC)),
		EndsAt:   new(time.Date(2027, 3, 1, 4, 0, 0, 0, time.UTC)),
		Items: []openapi.ItemChange{
			{SKU: "042", Price: new(int64(1990)), Stock: new(int64(1000))},
			{SKU: "43", Price: new(int64(129900)), Stock: new(int64(5))},
		},
	}
)

// springWith returns springCSV after replacing pairs of old and new text.
func springWith(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(springCSV) }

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
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, err := encoder.String(springWith(",", "\t"))
	require.NoError(t, err)
	german := springWith(",", ";", "19.90", "19,90", "1000", "1.000", "1299", "1.299,00", "2027-03-01", "01.03.2027")
	for _, content := range []string{
		springCSV,
		utf16,
		"\uFEFF" + springCSV,
		"Spring plan, final\n\n" + springCSV,
		"sep=;\n" + german,
		strings.ToUpper(springCSV),
		strings.ToLower(springCSV),
		springWith("\n", "\r\n"),
		springWith("\n", "\r"),
		springWith("\n", "\n\n,,,,,,\n"),
		springWith(",", " , "),
		springWith("starts_at", "Starts At", "19.90", "￥19.90", "1000", `"1,000"`, "2027-03-01", "2027/3/1"),
	} {
		assertSpringSale(t, content, inChina)
	}
}

func TestOtherEncodingsMustBeNamed(t *testing.T) {
	content, err := simplifiedchinese.GBK.NewEncoder().String(springCSV)
	require.NoError(t, err)
	assert.Regexp(t, `row 2: .*not UTF-8.*--encoding`, problemsOf(t, content, inChina))
	assertSpringSale(t, content, Options{Zone: inChina.Zone, Encoding: simplifiedchinese.GB18030})
}

func TestPricesAreReadExactlyOrRefused(t *testing.T) {
	for text, want := range map[string]int64{
		"19.9":     1990,
		"19,90":    1990,
		"1 234,50": 123450,
		"1,234.50": 123450,
		"0.07":     7,
		"19.90 €":  1990,
		"19.9000":  1990,
	} {
		price, err := parsePrice(cell{text: text}, "EUR", "")
		require.NoError(t, err, text)
		assert.Equal(t, want, price, text)
	}
	for text, cause := range map[string]string{
		"1,234":                "ambiguous",
		"EUR.50":               "abbreviation",
		"1.234":                "ambiguous",
		"0.999":                "decimal places",
		"-5":                   "negative",
		"$5":                   "no sign of EUR",
		"1e3":                  "not a number",
		"1.30E+03":             "scientific",
		"1,23,4":               "not a number",
		"free":                 "not a number",
		"99999999999999999999": "too large",
	} {
		_, err := parsePrice(cell{text: text}, "EUR", "")
		assert.ErrorContains(t, err, cause, text)
	}
	dinars, err := parsePrice(cell{text: "1,234"}, "KWD", Comma)
	require.NoError(t, err)
	assert.EqualValues(t, 1234, dinars)
}

func TestTimesAreReadInTheirZoneOrRefused(t *testing.T) {
	berlin, err := ParseZone("Europe/Berlin")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"2027-04-03T10:00:00-03:30": "2027-04-03T13:30:00Z",
		"13/04/2027 1:05 pm":        "2027-04-13T11:05:00Z",
		"4/13/2027 10:00":           "2027-04-13T08:00:00Z",
		"2027年3月1日 10:00":           "2027-03-01T09:00:00Z",
		"1 Mar 2027 10:00 UTC":      "2027-03-01T10:00:00Z",
	} {
		at, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.Format(time.RFC3339))
	}
	for text, cause := range map[string]string{
		"03/04/2027 10:00":     "--date-order",
		"2027-02-30 10:00":     "calendar",
		"2027-03-28 02:30":     "does not exist",
		"2027-10-31 02:30":     "comes twice",
		"2027-03-01 10:00 CST": "not an offset",
		"2027-03-01":           "no time of day",
		"soon":                 "not a date",
	} {
		_, err := parseTime(cell{text: text}, Options{Zone: berlin}, true)
		assert.ErrorContains(t, err, cause, text)
	}
	assert.Contains(t, problemsOf(t, springCSV, Options{}), "--timezone")
	assertSpringSale(t, springWith("2027-03-01", "03/01/2027"), Options{Zone: inChina.Zone, DateOrder: MonthFirst})
}

func TestProblemsNameTheirRowAndColumn(t *testing.T) {
	const times = "," + springTimes + "\n"
	const priceNearTheEnd = "title,sku,currency,starts_at,ends_at,price,stock,description\n"
	var tooManySales strings.Builder
	for i := range 501 {
		fmt.Fprint(&tooManySales, i, ",1,1,CNY,1"+times)
	}
	for _, c := range []struct{ content, want string }{
		{
			"\"A title\nof two lines\"\n\n" + englishHeader + "a,1,x,CNY,1.5" + times,
			`row 4, column price \(C4\).*row 4, column stock \(E4\)`,
		},
		{springCSV + "春季,43,1,CNY,1" + times, `row 4, column sku .*also in row 3`},
		{springCSV + "春季,44,1,EUR,1" + times, `row 4, column currency .*differs from row 2`},
		{springCSV + "春季,44,1,CNY,2000000000" + times, `row 4, column stock .*must be from 0`},
		{springCSV + "a,1,19,90,CNY,1" + times, `row 4: has 8 cells`},
		{priceNearTheEnd + "a,1,CNY," + springTimes + ",19,90,100,\n", `row 2: has 9 cells`},
		{springCSV + "\"a,1,1,CNY,1" + times, `row 4: a quotation mark`},
		{springCSV + "a,6.90123E+12,1,CNY,1" + times, `row 4, column sku .*dropped digits`},
		{strings.Replace(springCSV, "stock", "units", 1), `row 1, column stock: is missing`},
		{"", "no header"},
		{englishHeader, "no rows"},
		{"PK\x03\x04 cut short", "cannot be read as an xlsx"},
		{englishHeader + tooManySales.String(), "the limit is 500"},
		{englishHeader + strings.Repeat("a,1,1,CNY,1"+times, 5001), "the limit is 5000"},
		{strings.Repeat("a", MaxBytes+1), "limit of 5 MiB"},
	} {
		assert.Regexp(t, c.want, problemsOf(t, c.content, inChina))
	}
}

// springWorkbook is the spring sale as a person would lay it out, with any further edit.
func springWorkbook(t *testing.T, edit func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	start, end := time.Date(2027, 3, 1, 10, 0, 0, 0, time.UTC), time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for i, cells := range [][]any{
		{"Spring plan"},
		{},
		{"Title", "SKU", "Price", "Currency", "Stock", "Starts at", "Ends at"},
		{"春季", 42, 19.900000000000002, "CNY", 1000, start, end},
		{nil, 43, 1299, "CNY", 5, start, end},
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

func TestWorkbooksAreReadAsTheSheetShowsThem(t *testing.T) {
	assertSpringSale(t, springWorkbook(t, func(*excelize.File) error { return nil }), inChina)

	twoSheets := springWorkbook(t, func(book *excelize.File) error {
		second, _ := book.NewSheet("Copy")
		return book.CopySheet(0, second)
	})
	assert.Contains(t, problemsOf(t, twoSheets, inChina), "--sheet")
	assertSpringSale(t, twoSheets, Options{Zone: inChina.Zone, Sheet: "copy"})

	setCell := func(name string, value any) func(*excelize.File) error {
		return func(book *excelize.File) error { return book.SetCellValue("Sheet1", name, value) }
	}
	for want, edit := range map[string]func(*excelize.File) error{
		`B5.*dropped digits`:  setCell("B5", 1.234567890123456e17),
		`C5.*is a date`:       setCell("C5", *springSale.StartsAt),
		`C5.*decimal places`:  setCell("C5", 1.234),
		`E5.*not a whole num`: setCell("E5", true),
		`E5.*merged across`:   func(book *excelize.File) error { return book.MergeCell("Sheet1", "E4", "E5") },
		`B5.*shows as "SKU0043"`: func(book *excelize.File) error {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"SKU"0000`)})
			return book.SetCellStyle("Sheet1", "B5", "B5", style)
		},
	} {
		assert.Regexp(t, want, problemsOf(t, springWorkbook(t, edit), inChina))
	}
}

package export

import (
	"bufio"
	"strconv"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"seckill/app/files/celltext"
)

// A Column has a heading, and a function that gives each record's cell.
type Column[T any] struct {
	name string
	cell func(*T) field
}

// A field is a cell as it is written to the file, with any quotes.
type field string

// writeHeader begins with the byte-order mark, without which Excel reads the machine's legacy encoding.
// The bufio.Writer keeps any error, and returns it from the next write or the flush.
func writeHeader[T any](out *bufio.Writer, columns []Column[T]) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	_, _ = out.WriteString("\uFEFF" + strings.Join(names, ",") + "\r\n")
}

func writeRow[T any](out *bufio.Writer, columns []Column[T], record *T) error {
	for i, column := range columns {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.WriteString(string(column.cell(record)))
	}
	_, err := out.WriteString("\r\n")
	return err
}

// text does its own quoting, because encoding/csv would change the value: it drops carriage returns, and it does
// not quote tabs or semicolons, at which an importer may split the cell.
func text[T ~string](value T) field {
	protected := celltext.Protect(string(value))
	if strings.ContainsAny(protected, "\",;\t\r\n") {
		protected = `"` + strings.ReplaceAll(protected, `"`, `""`) + `"`
	}
	return field(protected)
}

func number(value int64) field { return field(strconv.FormatInt(value, 10)) }

func timestamp(at time.Time) field { return field(at.UTC().Format("2006-01-02T15:04:05.000Z")) }

// majorUnits is empty for a currency that does not exist, which an unmatched payment may have.
func majorUnits(minorUnits int64, code string) field {
	amount, err := currency.NewAmountFromInt64(minorUnits, code)
	if err != nil {
		return ""
	}
	return field(amount.Number())
}

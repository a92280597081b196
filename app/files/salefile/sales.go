package salefile

import (
	"time"

	"seckill/app/openapi/convert"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// maxRows leaves room for rows that have only an image.
const maxRows = 10 * sale.MaxImportItems

// readSales gathers the rows below the header into sales.
func (f *File) readSales(found *table, options Options) {
	if len(found.rows) > maxRows {
		f.addProblem(0, "", "the file has %d rows, and the limit is %d, with %d items; split it",
			len(found.rows), maxRows, sale.MaxImportItems)
		return
	}
	var readers []*rowReader
	items := 0
	for _, r := range found.rows {
		if r.number <= f.header.number || f.header.isRepeatedBy(r) {
			continue
		}
		reader := &rowReader{file: f, table: found, row: r, options: options}
		if !reader.hasOnlyAnImage() {
			items++
		}
		readers = append(readers, reader)
	}
	switch {
	case len(readers) == 0:
		f.addProblem(f.header.number, "", "there are no rows below this header")
		return
	case items > sale.MaxImportItems:
		f.addProblem(0, "", "the file has %d rows of items, and the limit is %d; split it", items, sale.MaxImportItems)
		return
	}
	g := newGrouper(f)
	for _, r := range readers {
		g.add(r)
	}
	if len(f.Sales) > sale.MaxImportSales {
		f.addProblem(0, "", "the file has %d sales, and the limit is %d; split it", len(f.Sales), sale.MaxImportSales)
	}
	f.checkRules()
}

// checkRules applies the service's own rules too, so that one run shows every problem.
func (f *File) checkRules() {
	now := time.Now()
	for i := range f.Sales {
		_, faults := sale.NewImport(convert.SaleChange(&f.Sales[i].NewSale), now, random.Secure)
		for _, fault := range faults {
			f.Problems = append(f.Problems, f.Locate(&f.Sales[i], fault.Field, fault.Reason()))
		}
	}
}

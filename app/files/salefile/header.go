package salefile

import (
	"fmt"
	"regexp"
	"slices"
)

// headerSearchRows is how many rows, not counting empty ones, are searched for the header.
const headerSearchRows = 50

type header struct {
	row
	// columns has the column that each of the row's cells names. It is empty for a cell that is ignored.
	columns []column
	indexOf map[column]int
	// required counts the required columns that the header has.
	required int
	// exact says that the header has all the required columns under the API's own names.
	exact bool
}

// findHeader returns the row that looks most like a header. Of equals, it takes the first.
func findHeader(rows []row) header {
	var best header
	for _, r := range rows[:min(len(rows), headerSearchRows)] {
		if candidate := readHeader(r); candidate.rank() > best.rank() {
			best = candidate
		}
	}
	return best
}

func (h *header) rank() int {
	if h.exact {
		return h.required + 1
	}
	return h.required
}

// readHeader ignores synonyms in an exact header, where such columns are the author's notes. Reading them
// would also change the digests of the file's sales, so that a repeat of an earlier import would be refused.
func readHeader(r row) header {
	if h := newHeader(r, fieldNames.columnsOf(r)); h.required == len(requiredColumns) {
		h.exact = true
		return h
	}
	columns := allHeadings.columnsOf(r)
	if slices.Contains(columns, titleColumn) {
		rename(columns, productColumn, nameColumn)
	} else {
		rename(columns, productColumn, titleColumn)
	}
	// In Shopify's newer export, Description is HTML, and shoppers would see its tags.
	handle := slices.Index(columns, handleColumn)
	if handle >= 0 && foldHeading(r.cells[handle].text) == foldHeading(shopifyURLHandle) {
		rename(columns, descriptionColumn, "")
	}
	return newHeader(r, columns)
}

func (m headingMap) columnsOf(r row) []column {
	columns := make([]column, len(r.cells))
	for i, c := range r.cells {
		columns[i] = m[foldHeading(c.text)]
	}
	return columns
}

func rename(columns []column, from, to column) {
	for i := range columns {
		if columns[i] == from {
			columns[i] = to
		}
	}
}

func newHeader(r row, columns []column) header {
	h := header{row: r, columns: columns, indexOf: map[column]int{}}
	for i, name := range columns {
		if _, seen := h.indexOf[name]; name == "" || seen {
			continue
		}
		h.indexOf[name] = r.cells[i].index
		if slices.Contains(requiredColumns, name) {
			h.required++
		}
	}
	return h
}

// missing returns the required columns that neither the header nor a default gives.
func (h *header) missing(defaults Defaults) []column {
	return slices.DeleteFunc(slices.Clone(requiredColumns), func(name column) bool {
		_, present := h.indexOf[name]
		return present || defaults.has(name)
	})
}

// isRepeatedBy reports whether a row is another header, perhaps in another language. Joining two files gives one.
func (h *header) isRepeatedBy(r row) bool {
	for _, name := range []column{skuColumn, priceColumn} {
		if allHeadings[foldHeading(r.at(h.indexOf[name]).text)] != name {
			return false
		}
	}
	return true
}

var splitPrice = regexp.MustCompile(`^\d+,\d\d$`)

// isNarrowerThan reports whether a CSV row has too many cells. Extra cells that are empty count only if the
// price and the next cell look like one price that was split, such as 19,90.
func (h *header) isNarrowerThan(r row) bool {
	if r.width <= h.width {
		return false
	}
	if lastFilled := r.cells[len(r.cells)-1]; lastFilled.index >= h.width {
		return true
	}
	price := h.indexOf[priceColumn]
	return splitPrice.MatchString(r.at(price).text + "," + r.at(price+1).text)
}

func (f *File) checkHeader(defaults Defaults) {
	h := &f.header
	if h.required == 0 {
		f.addProblem(0, "", "the file has no header: a row near the top must name the columns "+
			"title, sku, price, currency, stock, starts_at and ends_at")
		return
	}
	for _, name := range h.missing(defaults) {
		f.addProblem(h.number, name, "is missing from the header%s", defaultHints[name])
	}
	for i, c := range h.cells {
		switch name := h.columns[i]; {
		case name == "":
			f.IgnoredColumns = append(f.IgnoredColumns, fmt.Sprintf("%.200s", c.text))
		case h.indexOf[name] != c.index:
			f.addProblem(h.number, name, "appears again in %s; remove one", cellName(h.number, c.index))
		}
	}
}

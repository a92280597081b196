package salefile

import (
	"cmp"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// A grouper finds the sale that each row belongs to.
type grouper struct {
	*File
	// byTitleAndStart has indexes into File.Sales. Sales under one key differ in their shop.
	byTitleAndStart map[titleAndStart][]int
	latest          *titleRow
	byHandle        map[string]*titleRow
}

type titleAndStart struct {
	title string
	start int64
}

// A titleRow is a row that has a title. The rows below it that have none are continuation rows, which add
// items or images to its sale.
type titleRow struct {
	reader      *rowReader
	given       openapi.NewSale
	hasProblems bool
	// saleIndex is an index into File.Sales. It is not set if the row has problems.
	saleIndex int
}

func newGrouper(file *File) *grouper {
	return &grouper{File: file, byTitleAndStart: map[titleAndStart][]int{}, byHandle: map[string]*titleRow{}}
}

func (g *grouper) add(r *rowReader) {
	if g.header.isNarrowerThan(r.row) {
		g.addProblem(r.row.number, "", "has %d cells and the header has %d; a cell that holds the separator, "+
			"such as 19,90 between commas, needs quotation marks", r.row.width, g.header.width)
		g.remember(&titleRow{reader: r, hasProblems: true})
		return
	}
	above := g.latest
	if handle := r.text(handleColumn); handle != "" {
		above = g.byHandle[handle]
	}
	title := r.text(titleColumn)
	repeatsTitle := above != nil && title == above.reader.text(titleColumn)
	switch {
	case title == "" && above == nil:
		g.addProblem(r.row.number, titleColumn, "is empty, and no row above has this product's title")
	case title == "", repeatsTitle && r.hasOnlyAnImage():
		g.addContinuationRow(r, above)
	default:
		g.addTitleRow(r)
	}
}

func (g *grouper) remember(titled *titleRow) {
	g.latest = titled
	g.byHandle[titled.reader.text(handleColumn)] = titled
}

func (g *grouper) addTitleRow(r *rowReader) {
	problemsBefore := len(g.Problems)
	given := r.saleFields()
	r.applySaleDefaults(&given)
	given.Items = []openapi.ItemChange{r.item(given.Currency)}
	titled := &titleRow{reader: r, given: given, hasProblems: len(g.Problems) > problemsBefore}
	if !titled.hasProblems {
		titled.saleIndex = g.findOrAddSale(&given, r.row.number)
		g.mergeRow(&g.Sales[titled.saleIndex], &given, r.row.number)
	}
	g.remember(titled)
}

func (g *grouper) addContinuationRow(r *rowReader, above *titleRow) {
	problemsBefore := len(g.Problems)
	given := r.saleFields()
	if !r.hasOnlyAnImage() {
		given.Items = []openapi.ItemChange{r.item(cmp.Or(given.Currency, above.given.Currency))}
	}
	if above.hasProblems || len(g.Problems) > problemsBefore {
		return
	}
	if contradicts(given.StartsAt, above.given.StartsAt) {
		g.addProblem(r.row.number, startsColumn, differsFromRow, above.reader.row.number)
	}
	if contradicts(given.ShopID, above.given.ShopID) {
		g.addProblem(r.row.number, shopColumn, differsFromRow, above.reader.row.number)
	}
	g.mergeRow(&g.Sales[above.saleIndex], &given, r.row.number)
}

// findOrAddSale returns the index of the sale that a title row belongs to.
func (g *grouper) findOrAddSale(given *openapi.NewSale, rowNumber int) int {
	key := titleAndStart{title: sale.FoldTitle(*given.Title), start: given.StartsAt.UnixMilli()}
	for _, index := range g.byTitleAndStart[key] {
		s := &g.Sales[index]
		if (s.ShopID == nil) != (given.ShopID == nil) {
			g.addProblem(rowNumber, shopColumn, "is filled in only one of this row and row %d, "+
				"which have the same title and start; fill it in both", s.Rows[0])
			return index
		}
		if s.ShopID == nil || *s.ShopID == *given.ShopID {
			return index
		}
	}
	index := len(g.Sales)
	g.byTitleAndStart[key] = append(g.byTitleAndStart[key], index)
	g.Sales = append(g.Sales, Sale{
		NewSale:      openapi.NewSale{Title: given.Title, StartsAt: given.StartsAt, ShopID: given.ShopID},
		firstRowWith: map[column]int{},
	})
	return index
}

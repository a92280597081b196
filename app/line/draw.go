package line

import (
	"context"

	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

// A DrawPage is a part of a draw's public record.
type DrawPage struct {
	Sale *sale.Sale
	// Entries are in the order in which they were drawn. Before the draw there are none.
	Entries []lineindex.Entry
	// Size counts the entries of all pages.
	Size int
}

// Draw reads the entries of a sale's draw that come after a rank.
func (r *Reader) Draw(ctx context.Context, id sale.ID, source sale.Source, afterRank, limit int) (*DrawPage, error) {
	found, err := r.catalog.VisibleSale(ctx, id, source)
	if err != nil {
		return nil, err
	}
	if found.Mode != sale.Draw {
		return nil, sale.Refuse(sale.CodeNotFound, "this sale is not a draw")
	}
	page := &DrawPage{Sale: found}
	if found.AwaitsDraw() {
		return page, nil
	}
	index, err := r.index(ctx, found)
	if err != nil {
		return nil, err
	}
	page.Entries, page.Size = index.Drawn(afterRank, limit)
	return page, nil
}

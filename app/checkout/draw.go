package checkout

import (
	"context"

	"seckill/app/line"
	"seckill/app/sale"
)

// A DrawPage is a part of a draw's public record.
type DrawPage struct {
	Sale *sale.Sale
	// Entries are in drawn order, and there are Size in all. Before the draw there are none.
	Entries []line.Entry
	Size    int
}

// Draw reads the entries of a sale's draw that follow a rank.
func (s *Service) Draw(ctx context.Context, id sale.ID, source sale.Source, afterRank, limit int) (*DrawPage, error) {
	found, err := s.VisibleSale(ctx, id, source)
	switch {
	case err != nil:
		return nil, err
	case found.Mode != sale.Draw:
		return nil, sale.Refuse(sale.CodeNotFound, "this sale is not a draw")
	case found.AwaitsDraw():
		return &DrawPage{Sale: found}, nil
	}
	l, err := s.lines.current(ctx, found)
	if err != nil {
		return nil, err
	}
	page := &DrawPage{Sale: found}
	page.Entries, page.Size = l.Drawn(afterRank, limit)
	return page, nil
}

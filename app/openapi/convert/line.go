package convert

import (
	"encoding/hex"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Draw returns nil if the sale is a race. Before the draw it hides the seed from everyone, even from operators.
func Draw(s *sale.Sale) *openapi.Draw {
	if s.Mode != sale.Draw {
		return nil
	}
	commitment := s.Line.Seed.Commitment()
	draw := &openapi.Draw{Commitment: hex.EncodeToString(commitment[:])}
	if s.Line.Drawn {
		draw.Seed = hex.EncodeToString(s.Line.Seed[:])
	}
	return draw
}

// Place returns a place in line as its shopper sees it.
func Place(p *sale.Place) openapi.Place {
	place := openapi.Place{
		Status:   p.Status,
		Position: p.Position,
		OrderID:  string(p.OrderID),
		SKU:      p.SKU,
		Quantity: p.Quantity,
	}
	if p.IsWaiting() {
		place.Price = new(p.Price)
	}
	if p.Ticket != (sale.Ticket{}) {
		place.Ticket = p.Ticket.String()
	}
	return place
}

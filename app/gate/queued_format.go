package gate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"seckill/app/sale"
)

// parseQueuedOrders reads hold, order, ...
func parseQueuedOrders(pairs []string) ([]*sale.Order, error) {
	orders := make([]*sale.Order, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		order, err := parseQueuedOrder(pairs[i], pairs[i+1])
		if err != nil {
			return nil, err
		}
		orders = append(orders, order)
	}
	return orders, nil
}

// parseQueuedOrder reads a value of the queued hash, whose lines prelude.lua lists.
func parseQueuedOrder(hold, text string) (*sale.Order, error) {
	text, hasOrigin := strings.CutPrefix(text, "2:") // format 1 has no prefix and no origin
	lines := lineReader{rest: text}

	order := &sale.Order{Status: sale.Queued}
	order.ID, order.Generation = parseHold(hold)
	order.Epoch = lines.nextNumber()
	order.CreatedAt = time.UnixMilli(lines.nextNumber()).UTC()
	order.ExpiresAt = order.CreatedAt.Add(time.Duration(lines.nextNumber()) * time.Second)
	order.Offered = lines.nextNumber() == 1
	order.Currency = lines.next()
	price := lines.nextNumber()
	order.SKU = lines.next()
	order.Quantity = lines.nextNumber()
	order.Amount = price * order.Quantity
	if hasOrigin {
		if order.Offered {
			order.Entry = lines.nextNumber()
		} else {
			order.RequestKey = sale.RequestKey(lines.next())
		}
	}
	order.Metadata = sale.Metadata(lines.next())
	order.Shopper = parseShopper(lines.rest) // the shopper comes last, because an id may contain newlines
	if lines.err != nil {
		return nil, fmt.Errorf("read queued order %s: %w", order.ID, lines.err)
	}
	return order, nil
}

// A lineReader takes lines from a text. It keeps its last error, so that the caller can check once at the end.
type lineReader struct {
	rest string
	err  error
}

func (r *lineReader) next() string {
	line, rest, found := strings.Cut(r.rest, "\n")
	if !found {
		r.err = errors.New("too few lines")
	}
	r.rest = rest
	return line
}

func (r *lineReader) nextNumber() int64 {
	number, err := strconv.ParseInt(r.next(), 10, 64)
	if err != nil {
		r.err = err
	}
	return number
}

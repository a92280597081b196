package harness

import (
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
)

// Item is an item of a sale's body, at the price 79900.
func Item(sku string, stock int) Fields { return Fields{"sku": sku, "price": 79900, "stock": stock} }

// PricedAt is a change of a sale that sets the price of item "42".
func PricedAt(price int) Fields { return Fields{"items": []Fields{{"sku": "42", "price": price}}} }

// InFuture formats the time that is d from now. A negative d gives a time in the past.
func InFuture(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339Nano) }

// SaleBody is the body of an open sale with the one item "42", with any fields replaced.
func SaleBody(stock int, replaced ...Fields) Fields {
	body := Fields{
		"title": "春季 drop", "currency": "CNY", "starts_at": InFuture(-time.Hour), "ends_at": InFuture(time.Hour),
		"items": []Fields{Item("42", stock)},
	}
	for _, more := range replaced {
		maps.Copy(body, more)
	}
	return body
}

// NewSale creates a sale from SaleBody, waits until its gate is open, and returns its id.
func (s *Shop) NewSale(stock int, replaced ...Fields) string {
	s.T.Helper()
	began := time.Now()
	response := s.AsAdmin(http.MethodPost, "/sales", SaleBody(stock, replaced...))
	id := Decode[openapi.Sale](response, http.StatusCreated).ID
	// A slow creation leaves the gate to a worker, and there may be none.
	if time.Since(began) >= time.Second &&
		s.AsAdmin(http.MethodGet, "/sales/"+id+"/audit", nil).Status != http.StatusOK {
		s.AsAdmin(http.MethodPost, "/sales/"+id+"/repair", nil)
	}
	s.Audit(id)
	return id
}

// NewDraw is like NewSale, for a draw that starts in half an hour.
func (s *Shop) NewDraw(stock int, replaced ...Fields) string {
	s.T.Helper()
	return s.NewSale(stock, append([]Fields{{"mode": "draw", "starts_at": InFuture(30 * time.Minute)}}, replaced...)...)
}

// PatchSale changes a sale.
func (s *Shop) PatchSale(saleID string, change Fields) Response {
	s.T.Helper()
	return s.AsAdmin(http.MethodPatch, "/sales/"+saleID, change)
}

// SetStock sets the stock of item "42".
func (s *Shop) SetStock(saleID string, stock int) Response {
	s.T.Helper()
	return s.PatchSale(saleID, Fields{"items": []Fields{{"sku": "42", "stock": stock}}})
}

// Extend moves a sale's payment deadlines to a time that is so far from now.
func (s *Shop) Extend(saleID string, by time.Duration) Response {
	s.T.Helper()
	return s.AsAdmin(http.MethodPost, "/sales/"+saleID+"/extend", Fields{"until": InFuture(by)})
}

// LiveFigures reads a sale's live figures.
func (s *Shop) LiveFigures(saleID string) openapi.LiveSale {
	s.T.Helper()
	return DecodeOK[openapi.LiveSale](s.AsAdmin(http.MethodGet, "/sales/"+saleID+"/live", nil))
}

// Audit returns a sale's audit. It waits while the gate is being rebuilt.
func (s *Shop) Audit(saleID string) openapi.Audit {
	s.T.Helper()
	var r Response
	Eventually(s.T, "the gate is open", func() bool {
		r = s.AsAdmin(http.MethodGet, "/sales/"+saleID+"/audit", nil)
		return r.Status != http.StatusServiceUnavailable
	})
	return DecodeOK[openapi.Audit](r)
}

// Units says where a sale's stock is.
type Units struct{ Available, Queued, Unpaid, Paid, WrittenOff int64 }

// AwaitUnits waits until the audit is clean and shows these units, which must add up to the stock.
func (s *Shop) AwaitUnits(saleID string, want Units) {
	s.T.Helper()
	var a openapi.Audit
	defer func() {
		if s.T.Failed() {
			s.T.Logf("the last audit: %+v", a)
		}
	}()
	Eventually(s.T, fmt.Sprintf("the audit is clean with %+v", want), func() bool {
		a = s.Audit(saleID)
		return a.OK && Units{a.Available, a.Queued, a.Unpaid, a.Paid, a.WrittenOff} == want
	})
	require.Equal(s.T, a.Stock, a.Available+a.Queued+a.Unpaid+a.Paid+a.WrittenOff)
}

// AddShop adds a shop to the catalogue, and returns its id.
func (s *Shop) AddShop(body Fields) string {
	s.T.Helper()
	return Decode[openapi.Shop](s.AsAdmin(http.MethodPost, "/shops", body), http.StatusCreated).ID
}

// Feed returns the ids of the sales on one page of a shopper's feed, and the cursor of the next page, if any.
func (s *Shop) Feed(shopper, query string) (ids []string, next string) {
	s.T.Helper()
	page := DecodeOK[openapi.Feed](s.AsShopper(shopper, http.MethodGet, "/v1/feed?"+query, nil))
	for _, entry := range page.Data {
		ids = append(ids, entry.Sale.ID)
	}
	if page.HasMore {
		next = page.Data[len(page.Data)-1].ID
	}
	return ids, next
}

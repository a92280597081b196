package harness

import (
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// Line sends a request about a shopper's place in line: PUT joins, GET reads and DELETE leaves.
func (s *Shop) Line(method, shopper, saleID string, body ...Fields) Response {
	s.T.Helper()
	if len(body) == 0 {
		return s.AsShopper(shopper, method, "/v1/sales/"+saleID+"/line", nil)
	}
	return s.AsShopper(shopper, method, "/v1/sales/"+saleID+"/line", body[0])
}

// Join joins a line, and returns the shopper's place.
func (s *Shop) Join(shopper, saleID string, body ...Fields) openapi.Place {
	s.T.Helper()
	return s.Line(http.MethodPut, shopper, saleID, body...).Place()
}

// Place reads a shopper's place in line.
func (s *Shop) Place(shopper, saleID string) openapi.Place {
	s.T.Helper()
	return s.Line(http.MethodGet, shopper, saleID).Place()
}

// AwaitPlace waits until a shopper's place has a status, and returns the place.
func (s *Shop) AwaitPlace(shopper, saleID string, status sale.EntryStatus) (place openapi.Place) {
	s.T.Helper()
	Eventually(s.T, fmt.Sprintf("%s is %s", shopper, status), func() bool {
		place = s.Place(shopper, saleID)
		return place.Status == status
	})
	return place
}

// AwaitOffer waits until the line has offered the shopper an order, and returns the order.
func (s *Shop) AwaitOffer(shopper, saleID string) openapi.Order {
	s.T.Helper()
	order := s.ReadOrder(openapi.Order{
		ShopperID: shopper, ID: s.AwaitPlace(shopper, saleID, sale.EntryOrdered).OrderID,
	})
	require.True(s.T, order.Offered)
	return order
}

// DrawRecord reads the public record of a draw.
func (s *Shop) DrawRecord(saleID, query string) openapi.DrawRecord {
	s.T.Helper()
	return DecodeOK[openapi.DrawRecord](s.Get("/v1/sales/" + saleID + "/draw?" + query))
}

package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
	"seckill/app/sale"
)

func (s *server) StartCheckout(c echo.Context, id string) error {
	shopper, err := s.authenticate(c)
	if err != nil {
		return err
	}
	if !s.limits.checkouts.Allow(shopper, s.Now()) {
		return errCheckoutRate
	}
	var request openapi.CheckoutRequest
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	provider := valueOf(request.Provider)
	if err := checkChoice("provider", provider, sale.ProviderShop, sale.ProviderStripe); err != nil {
		return err
	}
	checkout, err := s.Payments.StartCheckout(requestContext(c), shopper, sale.OrderID(id), provider)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Checkout{CheckoutURL: checkout.URL, Params: checkout.Params})
}

func (s *server) MarkPaid(c echo.Context, id string) error {
	var request openapi.PaymentNotice
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	order, err := s.Payments.MarkPaid(requestContext(c), sale.OrderID(id), request.PaymentID)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) MarkRefunded(c echo.Context, id string) error {
	var request openapi.PaymentNotice
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	order, err := s.Payments.MarkRefunded(requestContext(c), sale.OrderID(id), request.PaymentID)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, convert.Order(order))
}

func (s *server) ListPayments(c echo.Context, params openapi.ListPaymentsParams) error {
	query, err := paymentQuery(&params)
	if err != nil {
		return err
	}
	read := func(limit int) ([]sale.Payment, error) {
		query.Limit = limit
		return s.ReadLedger.Payments(requestContext(c), query)
	}
	return respondPage(c, params.Limit, read, convert.ListedPayment)
}

func paymentQuery(params *openapi.ListPaymentsParams) (ledger.PaymentQuery, error) {
	query := ledger.PaymentQuery{
		Status:        valueOf(params.Status),
		After:         valueOf(params.StartingAfter),
		AfterProvider: valueOf(params.StartingAfterProvider),
		AfterOrder:    params.StartingAfterOrder,
	}
	err := checkChoice("status", query.Status,
		sale.PaymentApplied, sale.PaymentRefundDue, sale.PaymentRefunded, sale.PaymentUnmatched, sale.PaymentPending)
	if err != nil {
		return query, err
	}
	query.From, err = parseTime("from", params.From)
	if err != nil {
		return query, err
	}
	query.Before, err = parseTime("before", params.Before)
	return query, err
}

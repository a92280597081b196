package convert

import (
	"seckill/app/openapi"
	"seckill/app/sale"
)

// Order returns an order's public form, which is the same for shoppers, operators and the shop's endpoints.
func Order(o *sale.Order) openapi.Order {
	payments := make([]openapi.Payment, len(o.Payments))
	for i := range o.Payments {
		payments[i] = Payment(&o.Payments[i])
	}
	return openapi.Order{
		ID:            string(o.ID),
		SaleID:        o.ID.Sale().String(),
		ShopperID:     o.Shopper.ID,
		ShopperSource: o.Shopper.Source,
		SKU:           o.SKU,
		Quantity:      o.Quantity,
		Amount:        o.Amount,
		Currency:      o.Currency,
		Status:        o.Status,
		Version:       o.Version,
		CreatedAt:     o.CreatedAt,
		ExpiresAt:     o.ExpiresAt,
		Metadata:      o.Metadata,
		Payments:      payments,
		Shipping:      o.Shipping(),
		Offered:       o.Offered,
	}
}

// Payment returns a payment as it is shown inside its order.
func Payment(p *sale.Payment) openapi.Payment {
	return openapi.Payment{
		ID:             p.ID,
		Provider:       p.Provider,
		Amount:         p.Amount,
		Currency:       p.Currency,
		Status:         p.Status,
		RefundedAmount: p.Refunded,
	}
}

// ListedPayment returns a payment as it is shown in the list of payments.
func ListedPayment(p *sale.Payment) openapi.Payment {
	payment := Payment(p)
	payment.OrderID = new(string(p.OrderID))
	payment.ReceivedAt = new(p.ReceivedAt)
	payment.Problem = paymentProblem(p)
	return payment
}

// paymentProblem says why a payment needs an operator's attention, or returns "".
func paymentProblem(p *sale.Payment) string {
	switch {
	case p.Status == sale.PaymentRefundDue && p.FailedRefund != "":
		return "refund " + p.FailedRefund + " failed at the provider; pay it back another way"
	case p.Status == sale.PaymentRefundDue:
		return p.Problem
	case p.Reused():
		return "this payment id was first reported for another order; ask the provider whether it took money twice"
	default:
		return ""
	}
}

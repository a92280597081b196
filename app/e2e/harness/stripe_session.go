package harness

import (
	"maps"
	"net/url"
	"strconv"
)

// A FakeSession is a Checkout Session of a FakeStripe.
type FakeSession struct {
	ID, Status string
	Form       url.Values
	// Refunds counts those that were made through the API.
	Refunds int
}

// Amount is the Session's total, in Stripe's units.
func (s *FakeSession) Amount() int64 {
	price, _ := strconv.ParseInt(s.Form.Get("line_items[0][price_data][unit_amount]"), 10, 64)
	quantity, _ := strconv.ParseInt(s.Form.Get("line_items[0][quantity]"), 10, 64)
	return price * quantity
}

func (s *FakeSession) metadata(prefix string) Fields {
	return Fields{
		"seckill_installation": s.Form.Get(prefix + "[seckill_installation]"),
		"seckill_order":        s.Form.Get(prefix + "[seckill_order]"),
	}
}

// Object is the Session as Stripe's API shows it.
func (s *FakeSession) Object() Fields {
	object := Fields{
		"id": s.ID, "object": "checkout.session", "status": s.Status, "payment_status": "unpaid",
		"url": "https://checkout.example/" + s.ID, "amount_total": s.Amount(),
		"currency": s.Form.Get("line_items[0][price_data][currency]"), "metadata": s.metadata("metadata"),
		"client_reference_id": s.Form.Get("client_reference_id"), "payment_intent": nil, "collected_information": nil,
	}
	if s.Status == "complete" {
		maps.Copy(object, Fields{
			"payment_status": "paid", "payment_intent": "pi_" + s.ID,
			"customer_details": Fields{
				"email": "ann@example.com", "name": "Ann", "phone": nil, "address": Fields{"country": "US"},
			},
			"collected_information": Fields{"shipping_details": Fields{
				"name": "李安",
				"address": Fields{
					"line1": "1 长安街", "line2": nil, "city": "北京", "postal_code": "100000", "country": "CN",
				},
			}},
		})
	}
	return object
}

// Charge is the Session's Charge, after refunds of that amount.
func (s *FakeSession) Charge(refunded int64) Fields {
	return Fields{
		"id": "ch_" + s.ID, "object": "charge", "status": "succeeded", "payment_intent": "pi_" + s.ID,
		"amount": s.Amount(), "amount_refunded": refunded,
		"currency": s.Form.Get("line_items[0][price_data][currency]"),
		"metadata": s.metadata("payment_intent_data[metadata]"),
	}
}

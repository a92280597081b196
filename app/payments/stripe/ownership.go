package stripe

import "seckill/app/sale"

// ownership is the metadata that marks one of Stripe's objects as ours. A shopper can set client_reference_id, but
// cannot set metadata.
type ownership struct {
	Installation string       `json:"seckill_installation"`
	OrderID      sale.OrderID `json:"seckill_order"`
}

// ownershipMetadata is an ownership in the form that the SDK sends.
func (p *Provider) ownershipMetadata(orderID sale.OrderID) map[string]string {
	return map[string]string{"seckill_installation": p.config.Installation, "seckill_order": string(orderID)}
}

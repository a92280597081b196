package orders

import (
	"encoding/json"
	"fmt"
	"time"

	"seckill/app/sale"
	"seckill/broker"
)

// messageVersion rises when a reader of the old format would misread the new one.
// A field that an old reader may ignore can be added without that.
const messageVersion = 1

// A createMessage may hold the orders of many sales. An order's id names its sale.
type createMessage struct {
	Version int          `json:"version"`
	Groups  []orderGroup `json:"lots"`
}

// An orderGroup is orders with the same terms, as most orders of one batch have. Writing the terms once cuts a
// message to a third of its size.
type orderGroup struct {
	sharedTerms
	Orders []groupedOrder `json:"orders"`
}

type sharedTerms struct {
	ShopperSource sale.Source `json:"shopper_source"`
	SKU           string      `json:"sku"`
	Quantity      int64       `json:"quantity"`
	Amount        int64       `json:"amount"`
	Currency      string      `json:"currency"`
	CreatedAt     time.Time   `json:"created_at"`
	ExpiresAt     time.Time   `json:"expires_at"`
	Offered       bool        `json:"offered,omitzero"`
	Epoch         int64       `json:"epoch"`
}

type groupedOrder struct {
	ID         sale.OrderID    `json:"id"`
	ShopperID  string          `json:"shopper_id"`
	Metadata   sale.Metadata   `json:"metadata,omitzero"`
	RequestKey sale.RequestKey `json:"request_key,omitzero"`
	Entry      int64           `json:"entry,omitzero"`
}

// A timeoutMessage names no orders. It only wakes the expirer, which asks the ledger what is due.
type timeoutMessage struct {
	Version  int       `json:"version"`
	Deadline time.Time `json:"deadline"`
}

func splitOrder(o *sale.Order) (sharedTerms, groupedOrder) {
	terms := sharedTerms{
		ShopperSource: o.Shopper.Source, SKU: o.SKU, Quantity: o.Quantity, Amount: o.Amount, Currency: o.Currency,
		CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Offered: o.Offered, Epoch: o.Epoch,
	}
	return terms, groupedOrder{
		ID: o.ID, ShopperID: o.Shopper.ID, Metadata: o.Metadata, RequestKey: o.RequestKey, Entry: o.Entry,
	}
}

func joinOrder(terms *sharedTerms, o *groupedOrder) *sale.Order {
	return &sale.Order{
		ID: o.ID, Shopper: sale.Shopper{Source: terms.ShopperSource, ID: o.ShopperID},
		SKU: terms.SKU, Quantity: terms.Quantity, Amount: terms.Amount, Currency: terms.Currency,
		CreatedAt: terms.CreatedAt, ExpiresAt: terms.ExpiresAt, Offered: terms.Offered, Epoch: terms.Epoch,
		Metadata: o.Metadata, RequestKey: o.RequestKey, Entry: o.Entry,
		Status: sale.Queued, Generation: 1,
	}
}

func encodeCreate(orders []*sale.Order) (broker.Message, error) {
	message := createMessage{Version: messageVersion}
	groupIndex := map[sharedTerms]int{}
	for _, order := range orders {
		terms, grouped := splitOrder(order)
		i, known := groupIndex[terms]
		if !known {
			i = len(message.Groups)
			groupIndex[terms] = i
			message.Groups = append(message.Groups, orderGroup{sharedTerms: terms})
		}
		message.Groups[i].Orders = append(message.Groups[i].Orders, grouped)
	}
	body, err := json.Marshal(&message)
	return broker.Message{Type: "orders.create", Count: len(orders), Body: body}, err
}

func encodeTimeout(window time.Duration, deadline time.Time) (broker.Message, error) {
	body, err := json.Marshal(&timeoutMessage{Version: messageVersion, Deadline: deadline})
	return broker.Message{Type: "orders.timeout", Body: body, Delay: window}, err
}

// decodeCreate wraps broker.ErrUnusable in each of its errors, so that the message is parked.
func decodeCreate(body []byte) ([]*sale.Order, error) {
	var message createMessage
	if err := json.Unmarshal(body, &message); err != nil {
		return nil, fmt.Errorf("%w: %w", broker.ErrUnusable, err)
	}
	if err := checkVersion(message.Version); err != nil {
		return nil, err
	}
	var orders []*sale.Order
	for _, group := range message.Groups {
		for i := range group.Orders {
			order := joinOrder(&group.sharedTerms, &group.Orders[i])
			if err := order.Validate(); err != nil {
				return nil, fmt.Errorf("%w: order %d: %w", broker.ErrUnusable, len(orders), err)
			}
			orders = append(orders, order)
		}
	}
	if len(orders) == 0 {
		return nil, fmt.Errorf("%w: it has no orders", broker.ErrUnusable)
	}
	return orders, nil
}

// decodeTimeout returns the message's deadline. Its errors wrap broker.ErrUnusable too.
func decodeTimeout(body []byte) (time.Time, error) {
	var message timeoutMessage
	if err := json.Unmarshal(body, &message); err != nil {
		return time.Time{}, fmt.Errorf("%w: %w", broker.ErrUnusable, err)
	}
	if err := checkVersion(message.Version); err != nil {
		return time.Time{}, err
	}
	if message.Deadline.IsZero() {
		return time.Time{}, fmt.Errorf("%w: it has no deadline", broker.ErrUnusable)
	}
	return message.Deadline, nil
}

func checkVersion(version int) error {
	if version != messageVersion {
		return fmt.Errorf("%w: its format is version %d, and this release reads %d",
			broker.ErrUnusable, version, messageVersion)
	}
	return nil
}

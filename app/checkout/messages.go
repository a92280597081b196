package checkout

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"seckill/app/sale"
	"seckill/broker"
)

// messageVersion rises when a reader of the old format would misread the new.
// Fields that it may ignore can be added without that.
const messageVersion = 1

// minOrderBytes lets a reader size its list at once.
const minOrderBytes = 220

// A createMessage may hold the orders of many sales, which their ids name.
type createMessage struct {
	Version int            `json:"version"`
	Orders  []messageOrder `json:"orders"`
}

type messageOrder struct {
	ID            sale.OrderID  `json:"id"`
	ShopperID     string        `json:"shopper_id"`
	ShopperSource sale.Source   `json:"shopper_source"`
	SKU           string        `json:"sku"`
	Quantity      int64         `json:"quantity"`
	Amount        int64         `json:"amount"`
	Currency      string        `json:"currency"`
	CreatedAt     time.Time     `json:"created_at"`
	ExpiresAt     time.Time     `json:"expires_at"`
	Offered       bool          `json:"offered,omitzero"`
	Epoch         int64         `json:"epoch"`
	Metadata      sale.Metadata `json:"metadata,omitzero"`
}

// An alarmMessage names no orders: their rows say which are due.
type alarmMessage struct {
	Version  int       `json:"version"`
	Deadline time.Time `json:"deadline"`
}

func encodeCreate(orders []*sale.Order) (broker.Message, error) {
	message := createMessage{messageVersion, make([]messageOrder, len(orders))}
	for i, o := range orders {
		message.Orders[i] = messageOrder{
			ID: o.ID, ShopperID: o.Shopper.ID, ShopperSource: o.Shopper.Source, SKU: o.SKU, Quantity: o.Quantity,
			Amount: o.Amount, Currency: o.Currency, CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Offered: o.Offered, Epoch: o.Epoch, Metadata: o.Metadata,
		}
	}
	body, err := json.Marshal(&message)
	return broker.Message{Type: "orders.create", Count: len(orders), Body: body}, err
}

func encodeAlarm(window time.Duration, deadline time.Time) (broker.Message, error) {
	body, err := json.Marshal(&alarmMessage{messageVersion, deadline})
	return broker.Message{Type: "orders.timeout", Body: body, Delay: window}, err
}

// DecodeCreate reads a create message. Its errors wrap broker.ErrUnusable.
func DecodeCreate(body []byte) ([]*sale.Order, error) {
	message := createMessage{Orders: make([]messageOrder, 0, len(body)/minOrderBytes)}
	if err := checkMessage(json.Unmarshal(body, &message), &message.Version); err != nil {
		return nil, err
	}
	if len(message.Orders) == 0 {
		return nil, fmt.Errorf("%w: it has no orders", broker.ErrUnusable)
	}
	orders := make([]*sale.Order, len(message.Orders))
	for i, o := range message.Orders {
		orders[i] = &sale.Order{
			ID: o.ID, Shopper: sale.Shopper{Source: o.ShopperSource, ID: o.ShopperID}, SKU: o.SKU, Quantity: o.Quantity,
			Amount: o.Amount, Currency: o.Currency, CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Offered: o.Offered, Epoch: o.Epoch, Metadata: o.Metadata,
			Status: sale.Queued, Generation: 1,
		}
		if err := orders[i].Validate(); err != nil {
			return nil, fmt.Errorf("%w: order %d: %w", broker.ErrUnusable, i, err)
		}
	}
	return orders, nil
}

// DecodeAlarm reads a delay message. Its errors wrap broker.ErrUnusable.
func DecodeAlarm(body []byte) (deadline time.Time, err error) {
	var message alarmMessage
	if err = checkMessage(json.Unmarshal(body, &message), &message.Version); err == nil && message.Deadline.IsZero() {
		err = fmt.Errorf("%w: it has no deadline", broker.ErrUnusable)
	}
	return message.Deadline, err
}

func checkMessage(decodeErr error, version *int) error {
	switch {
	case decodeErr != nil:
		return fmt.Errorf("%w: %w", broker.ErrUnusable, decodeErr)
	case *version != messageVersion:
		return fmt.Errorf("%w: its format is version %d, and this release reads %d", broker.ErrUnusable, *version, messageVersion)
	default:
		return nil
	}
}

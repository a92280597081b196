package testapp

import (
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/sale"
)

// The terms of the sale that NewSale describes.
const (
	SKU           = "phone"
	Price         = int64(500)
	Currency      = "CNY"
	PaymentWindow = 30 * time.Minute
)

// NewSale describes an open sale of one item. A shopper may order up to five units.
func NewSale(stock int64, edits ...func(*sale.Change)) sale.Change {
	start := time.Now().Add(-time.Hour)
	change := sale.Change{
		Title: new("Launch"), Currency: new(Currency), MaxQuantity: new(int64(5)),
		VisibleAt: new(start), StartsAt: new(start), EndsAt: new(start.Add(48 * time.Hour)),
		PaymentWindowSeconds: new(int64(PaymentWindow / time.Second)),
		Items:                []sale.ItemChange{{SKU: SKU, Price: new(Price), Stock: new(stock)}},
	}
	for _, edit := range edits {
		edit(&change)
	}
	return change
}

// StartsIn postpones a new sale.
func StartsIn(wait time.Duration) func(*sale.Change) {
	return func(change *sale.Change) { change.StartsAt = new(time.Now().Add(wait)) }
}

// CreateSale stores a NewSale, and opens its gate if it needs one.
func (a *App) CreateSale(stock int64, edits ...func(*sale.Change)) sale.ID {
	a.t.Helper()
	id := a.StoreSale(stock, edits...)
	require.NoError(a.t, a.Reconciler.EnsureGate(a.t.Context(), id))
	return id
}

// StoreSale puts a NewSale in the ledger only.
func (a *App) StoreSale(stock int64, edits ...func(*sale.Change)) sale.ID {
	a.t.Helper()
	draft, err := sale.New(NewSale(stock, edits...), a.Env.Now(), a.Env.Random)
	require.NoError(a.t, err)
	id, err := a.Ledger.CreateSale(a.t.Context(), &draft, ledger.Idempotency{})
	require.NoError(a.t, err)
	return id
}

// UpdateSale edits a sale in both stores.
func (a *App) UpdateSale(id sale.ID, change sale.Change) {
	a.t.Helper()
	_, err := a.Admin.UpdateSale(a.t.Context(), id, change)
	require.NoError(a.t, err)
}

// Stock is the change that sets the item's stock.
func Stock(units int64) sale.Change {
	return sale.Change{Items: []sale.ItemChange{{SKU: SKU, Stock: &units}}}
}

// StoredSale reads a sale from the ledger.
func (a *App) StoredSale(id sale.ID) *ledger.StoredSale {
	a.t.Helper()
	stored, err := a.Ledger.Sale(a.t.Context(), id)
	require.NoError(a.t, err)
	return stored
}

// GateStatus reads a sale's gate.
func (a *App) GateStatus(id sale.ID) *gate.Status {
	a.t.Helper()
	status, err := a.Gate.Status(a.t.Context(), id)
	require.NoError(a.t, err)
	return &status
}

// GateItem is the gate's counts for the item.
func (a *App) GateItem(id sale.ID) sale.Item {
	a.t.Helper()
	return a.GateStatus(id).Item(SKU)
}

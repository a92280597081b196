package reconcile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testapp"
	"seckill/app/gate"
	"seckill/app/ledger"
	"seckill/app/reconcile"
	"seckill/app/sale"
)

func TestAnAuditAccountsForEveryUnitAndForgivesWorkInFlight(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(10)
	app.QueuedOrder(id, "ann")
	app.UnpaidOrder(id, "bob")
	app.UnpaidOrder(id, "cyd")
	app.PaidOrder(id, "dee")
	_, err := app.Payments.Refund(t.Context(), app.PaidOrder(id, "eve").ID, false)
	require.NoError(t, err)

	audit, err := app.Auditor.Audit(t.Context(), id)
	require.NoError(t, err)
	audit.Unmatched = nil // These belong to no sale, so they may be another test's.
	assert.Equal(t, &reconcile.Audit{
		Stock: 10, Available: 5, Queued: 1, Unpaid: 2, Paid: 1, WrittenOff: 1,
		Money: ledger.Money{Currency: testapp.Currency, Received: 1000, Applied: 500, Owed: 500},
	}, audit)

	app.CancelInLedger(app.UnpaidOrder(id, "fay"))
	audit, err = app.Auditor.Audit(t.Context(), id)
	require.NoError(t, err)
	assert.Empty(t, audit.Problems)
}

func TestAnAuditFindsEachKindOfProblem(t *testing.T) {
	inLedger := func(statement string) func(*testapp.App, sale.ID) {
		return func(app *testapp.App, id sale.ID) { app.Exec(statement, id) }
	}
	inGate := func(hash, field, value string) func(*testapp.App, sale.ID) {
		return func(app *testapp.App, id sale.ID) { app.SetGateField(id, hash, field, value) }
	}
	const paymentsOfSale = " WHERE order_id IN (SELECT id FROM orders WHERE sale_id = ?)"

	for problem, damage := range map[string]func(*testapp.App, sale.ID){
		"is oversold: its orders use 6 units of 5": inLedger("UPDATE orders SET quantity = 3 WHERE sale_id = ?"),
		"use 2 units, but MySQL's counter says 3":  inLedger("UPDATE items SET used = 3 WHERE sale_id = ?"),
		"but MySQL's counters say 2 and 0":         inLedger("UPDATE items SET sold = 2 WHERE sale_id = ?"),
		"1 unpaid units are long past their deadline": inLedger(
			"UPDATE orders SET expires_at = UTC_TIMESTAMP(3) - INTERVAL 2 MINUTE WHERE sale_id = ?"),
		"were received, but 0 are accounted for": inLedger("UPDATE payments SET status = 'unmatched'" + paymentsOfSale),
		"its 1 applied payments do not bear out": inLedger("UPDATE payments SET amount = 1" + paymentsOfSale),

		"orders use 2 units, but the gate counts 4":  inGate("state", "used:"+testapp.SKU, "4"),
		"the stock is 5, but the gate has 6":         inGate("state", "stock:"+testapp.SKU, "6"),
		"is unpaid, but the gate has no hold for it": inGate("holds", "jwt:ann", "ord_other:1"),
		"for order ord_stray, which is not live":     inGate("holds", "jwt:zed", "ord_stray:1"),
	} {
		t.Run(problem, func(t *testing.T) {
			app := testapp.New(t)
			id := app.CreateSale(5)
			app.UnpaidOrder(id, "ann")
			app.PaidOrder(id, "bob")
			damage(app, id)

			audit, err := app.Auditor.Audit(t.Context(), id)

			require.NoError(t, err)
			assert.Contains(t, strings.Join(audit.Problems, "\n"), problem)
		})
	}
}

func TestAnAuditGivesNoResultIfTheGateIsLostBeforeItEnds(t *testing.T) {
	app := testapp.New(t)
	id := app.CreateSale(1)
	app.UnpaidOrder(id, "ann")
	app.Faulty.Before(testapp.GateStatus, func() error {
		if app.Faulty.Count(testapp.GateStatus) == 2 {
			app.LoseGate(id)
		}
		return nil
	})
	auditor := reconcile.NewAuditor(app.Env, app.Faulty.Ledger, app.Faulty.Gate, app.OrderReader)

	_, err := auditor.Audit(t.Context(), id)
	assert.ErrorIs(t, err, gate.ErrClosed, "it was lost during the audit")
	_, err = auditor.Audit(t.Context(), id)
	assert.ErrorIs(t, err, gate.ErrClosed, "it was lost before the audit")
}

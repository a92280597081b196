package sale_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/app/sale"
)

// The model test runs random steps on the real Aggregate and on a model, and compares the two after
// each step. Its parts are:
//
//	model_steps_test.go       the steps
//	model_input_test.go       the random input of the steps
//	model_store_test.go       the real rules, called as the ledger calls them
//	model_orders_test.go      the model of orders and deadlines
//	model_payments_test.go    the model of payments
//	model_line_test.go        the model of the line and the draw
//	model_invariants_test.go  what must hold after each step

// A model is one sale as the manual describes it. It calls none of the rules. It has no counters,
// versions or generations: when it needs a number, it counts.
type model struct {
	now              time.Time
	startsAt, endsAt time.Time
	extendedUntil    time.Time
	settled          bool
	maxQuantity      int64
	membersOnly      bool
	awaitsDraw       bool

	orders map[sale.OrderID]*modelOrder
	// payments and entries are in the order of their arrival.
	payments []*modelPayment
	entries  []*modelEntry

	// reached collects the rare cases that have occurred, over all runs.
	reached map[string]bool
}

// accepted is the model's result for a request that is not refused.
const accepted sale.Code = ""

// mustReach lists the cases without which a pass would prove little.
var mustReach = []string{
	string(sale.OrderOffered), string(sale.OrderPaid), string(sale.OrderCancelled), string(sale.OrderExpired),
	string(sale.OrderRejected), string(sale.OrderRefunded), string(sale.OrderExtended), string(sale.OrderRestocked),
	string(sale.RefundIsDue), string(sale.PaymentIsLate), string(sale.RefundWasMade),
	"revival by the gate",
	"revival in a settled sale",
	"no revival in a settled sale",
	"payment id reused",
	"reused payment id refunded",
	"checkout after an extension",
	"offer for an entry that was left",
	"offer for an entry that was left and rejoined",
	"entry skipped for its quantity",
	"entry barred",
	"entry closed before the draw",
	"entry added after the draw",
}

func TestAggregateFollowsTheModel(t *testing.T) {
	setDefaultFlags(t, map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.steps": "100"})
	reached := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.SampledFrom([]sale.Mode{sale.Race, sale.Draw}).Draw(t, "mode")
		t.Repeat(rapid.StateMachineActions(newMachine(mode, reached)))
	})
	for _, name := range mustReach {
		assert.True(t, reached[name], "no run reached the case %q", name)
	}
}

// setDefaultFlags sets those of the flags that the command line did not give.
func setDefaultFlags(t *testing.T, defaults map[string]string) {
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		require.NoError(t, flag.Set(name, value))
	}
}

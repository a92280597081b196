package gate

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

// A sale that has no gate yet refuses attempts with Sale.CheckAttempt. Shoppers must get the same reason either way.
func TestCheckAttemptAgreesWithAdmitScript(t *testing.T) {
	const sales, attemptsPerSale = 300, 30
	f := unloadedSale(t)
	outcomes := map[error]int{}
	for seed := range uint64(sales) {
		r := rand.New(random.Seeded(seed))
		now := time.Now()
		f.sale = randomSale(r, f.sale.ID, now)
		f.load(int64(seed + 1))
		attempts := make([]sale.Attempt, attemptsPerSale)
		for i := range attempts {
			attempts[i] = randomAttempt(r, fmt.Sprint(i), f.sale.Test)
		}

		for i, decision := range f.admitAll(attempts...) {
			item, want := checkInGo(f.sale, &attempts[i], now)
			require.NoError(t, decision.Err)
			require.Equal(t, want, decision.Refusal, "seed %d\n%+v\n%+v", seed, attempts[i], f.sale)
			if want == nil {
				require.Equal(t, item.SKU, decision.Order.SKU, "seed %d", seed)
				require.Equal(t, item.Price*attempts[i].Quantity, decision.Order.Amount, "seed %d", seed)
			}
			outcomes[want]++
		}
	}
	for _, outcome := range []error{
		nil, sale.ErrNoSuchSale, sale.ErrSKURequired, sale.ErrUnknownSKU, sale.ErrBlocked, sale.ErrLacksClaim,
		sale.ErrOverMaxQuantity, sale.ErrEnded, sale.ErrPaused, sale.ErrJoinLine, sale.ErrNotStarted,
	} {
		assert.Greater(t, outcomes[outcome], 50, "too few attempts ended in %v", outcome)
	}
}

// checkInGo is CheckAttempt, followed by the two checks that it leaves to its callers.
func checkInGo(s *sale.Sale, attempt *sale.Attempt, now time.Time) (*sale.Item, error) {
	item, err := s.CheckAttempt(attempt, now)
	switch {
	case err != nil:
		return nil, err
	case s.Mode == sale.Draw:
		return nil, sale.ErrJoinLine
	case now.Before(s.StartsAt):
		return nil, sale.ErrNotStarted
	default:
		return item, nil
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomSale never sells out. Its times are an hour from now, so Redis's clock and the test's give the same results.
func randomSale(r *rand.Rand, id sale.ID, now time.Time) *sale.Sale {
	past, future := now.Add(-time.Hour), now.Add(time.Hour)
	items := []sale.Item{{SKU: hat, Price: 250, Stock: 1000}, {SKU: "红 M", Price: 0, Stock: 1000}}
	return &sale.Sale{
		ID:            id,
		Currency:      "CNY",
		VisibleAt:     pick(r, past, past, past, past, future),
		StartsAt:      pick(r, past, past, future),
		EndsAt:        pick(r, future, future, future, past),
		MaxQuantity:   pick[int64](r, 1, 2, 3),
		PaymentWindow: time.Minute,
		Mode:          pick(r, sale.Race, sale.Race, sale.Draw),
		RequiredClaim: pick(r, "", "", "vip", "v.p"),
		Paused:        r.IntN(4) == 0,
		Test:          r.IntN(4) == 0,
		Items:         pick(r, items, items[:1], items[1:]),
		TermsVersion:  1,
	}
}

func randomAttempt(r *rand.Rand, shopperID string, isTestSale bool) sale.Attempt {
	source := pick(r, sale.Sources...)
	if isTestSale && r.IntN(2) == 0 {
		source = sale.SourceTest
	}
	// Some claims contain a required one, or would match it as a Lua pattern.
	claims := pick(r, nil, []string{"vip"}, []string{"a", "vip", "v.p"}, []string{"vips", "not-vip"}, []string{"!"})
	return sale.Attempt{
		Shopper:  sale.Shopper{Source: source, ID: shopperID},
		SKU:      pick(r, "", "", hat, hat, "红 M", "Hat"),
		Quantity: pick[int64](r, 1, 1, 2, 3, 4),
		Claims:   sale.NewClaims(claims),
		Blocked:  r.IntN(8) == 0,
	}
}

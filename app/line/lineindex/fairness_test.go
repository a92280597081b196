package lineindex_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/line/lineindex"
	"seckill/app/platform/random"
	"seckill/app/sale"
)

// This test runs the real rules, from the making of the seed to the choice of winners.
func TestScriptsWinADrawNoMoreOftenThanAnyoneElse(t *testing.T) {
	const draws, shoppers, units = 2000, 10, 2
	// Three shoppers are scripts: one repeats its join, one leaves and rejoins, and one comes last.
	const repeats, rejoins, comesLast = 0, 1, shoppers - 1
	source := random.Seeded(1)
	rng := rand.New(rand.NewPCG(1, 1))
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	var wins [shoppers]float64
	for range draws {
		s, err := sale.New(sale.Change{
			VisibleAt: new(start.Add(-time.Hour)),
			Title:     new("Draw"),
			Currency:  new("CNY"),
			Mode:      new(sale.Draw),
			StartsAt:  &start,
			EndsAt:    new(start.Add(time.Hour)),
			Items:     []sale.ItemChange{{SKU: "42", Price: new(int64(1)), Stock: new(int64(units))}},
		}, start, source)
		require.NoError(t, err)
		aggregate := sale.NewAggregate(&s, start.Add(-time.Second), nil, nil)
		aggregate.LoadEntries(nil)
		shopperOf := map[int64]int{}
		join := func(shopper int) {
			attempt := sale.Attempt{Shopper: sale.Shopper{ID: fmt.Sprint(shopper)}, Quantity: 1}
			entry, err := aggregate.Join(attempt, source)
			require.NoError(t, err)
			shopperOf[entry.Number] = shopper
		}
		for range 100 { // Two scripts come first, and ask a hundred times.
			join(repeats)
			require.NoError(t, aggregate.Leave(sale.Shopper{ID: fmt.Sprint(rejoins)}, 1))
			join(rejoins)
		}
		for _, i := range rng.Perm(shoppers - 3) {
			join(2 + i)
		}
		join(comesLast)

		aggregate.Now = start
		aggregate.HoldDrawIfDue()
		var entrants []lineindex.Entry
		added, _, _ := aggregate.ChangedEntries()
		for _, e := range added {
			if aggregate.Sale.Line.WasInDraw(e) {
				entrant := lineindex.Entry{Number: e.Number, Ticket: e.Ticket, SKU: e.SKU, Quantity: e.Quantity}
				entrants = append(entrants, entrant)
			}
		}
		require.Len(t, entrants, shoppers)
		for _, number := range lineindex.New(s.Line.Seed, entrants).FirstWaiting("42", 1, units) {
			wins[shopperOf[number]]++
		}
	}

	const chance = float64(units) / shoppers
	threeSigma := 3 * math.Sqrt(draws*chance*(1-chance))
	for shopper, won := range wins {
		assert.InDelta(t, draws*chance, won, threeSigma, "shopper %d of %v", shopper, wins)
	}
}

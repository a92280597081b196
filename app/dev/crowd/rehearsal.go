package crowd

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	// gracePeriod is how long after the payment window a rehearsal still waits for units to come back.
	gracePeriod  = 30 * time.Second
	pollInterval = 250 * time.Millisecond
)

// A Rehearsal simulates a crowd of shoppers against a running service, in a test sale of its own.
// Every order is for one unit.
type Rehearsal struct {
	// URLs are API processes. The shoppers are divided among them.
	URLs     []string
	AdminKey string
	// Mode is empty for a race.
	Mode                         sale.Mode
	Shoppers, Units, Connections int
	PaymentWindow                time.Duration
	// Of the shoppers who get an order in the rush, these percentages cancel it and let it expire. The rest pay.
	CancelPercent, AbandonPercent int
	// LinePercent of the shoppers who find a race sold out join its line.
	LinePercent int
	Seed        uint64
	// OnShopper is called, from many goroutines, when a shopper has finished in the rush.
	OnShopper func()
	// OnRushOver is called before the wait for abandoned orders to expire.
	OnRushOver func()
}

// A simulation is the state of one run of a Rehearsal.
type simulation struct {
	Rehearsal
	admin       *openapi.Client
	sale        openapi.Sale
	signer      auth.Signer
	tokenExpiry time.Time

	// listed has the id of every order that has been seen in the sale's list. The line made offers of them.
	listed map[string]bool
	offers int

	mu         sync.Mutex
	orders     map[string]placedOrder // by order id
	turnedAway []int                  // the shoppers who found the sale sold out, and did not join its line
	joined     int
}

// Run lets every shopper try once, resells the units that come back, and audits the sale.
func (r Rehearsal) Run(ctx context.Context) (*Report, error) {
	admin, err := openapi.NewAdminClient(r.URLs[0], r.AdminKey)
	if err != nil {
		return nil, err
	}
	s := &simulation{
		Rehearsal:   r,
		admin:       admin,
		signer:      auth.TestSigner(r.AdminKey),
		tokenExpiry: time.Now().Add(48 * time.Hour),
		listed:      map[string]bool{},
		orders:      map[string]placedOrder{},
	}
	if s.sale, err = s.createSale(ctx); err != nil {
		return nil, err
	}
	defer s.endSale(ctx)
	return s.run(ctx)
}

func (s *simulation) run(ctx context.Context) (*Report, error) {
	rush, err := s.rush(ctx)
	if err != nil {
		return nil, err
	}
	s.OnRushOver()
	if s.Mode == sale.Draw {
		if err := s.startDraw(ctx); err != nil {
			return nil, err
		}
	}
	audit, err := s.resell(ctx)
	if err != nil {
		return nil, err
	}

	report := s.report(rush, audit)
	if report.Statuses, err = s.countStatuses(ctx); err != nil {
		return nil, err
	}
	if s.Mode == sale.Draw {
		problems, err := s.verifyDraw(ctx)
		if err != nil {
			return nil, err
		}
		report.Problems = append(report.Problems, problems...)
	}
	return report, nil
}

func (s *simulation) createSale(ctx context.Context) (openapi.Sale, error) {
	// The sale opens well in the past, in case this machine's clock is ahead of the service's.
	visibleAt := time.Now().Add(-time.Hour)
	startsAt := visibleAt
	if s.Mode == sale.Draw {
		startsAt = time.Now().Add(6 * time.Hour) // startDraw moves this once everyone has joined.
	}
	item := openapi.ItemChange{SKU: "rehearsal", Price: new(int64(100)), Stock: new(int64(s.Units))}
	terms := openapi.NewSale{
		Title:                new("Rehearsal"),
		Currency:             new("CNY"),
		Test:                 new(true),
		Mode:                 new(cmp.Or(s.Mode, sale.Race)),
		VisibleAt:            &visibleAt,
		StartsAt:             &startsAt,
		EndsAt:               new(time.Now().Add(s.PaymentWindow + 12*time.Hour)),
		PaymentWindowSeconds: new(int64(s.PaymentWindow / time.Second)),
		Items:                []openapi.ItemChange{item},
	}
	params := &openapi.CreateSaleParams{IdempotencyKey: new(rand.Text())}
	return openapi.Decode[openapi.Sale](s.admin.CreateSale(ctx, params, terms))
}

// endSale lets the sale settle, which frees its memory in Redis. It does so even after an interrupt.
func (s *simulation) endSale(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	change := openapi.SaleChange{StartsAt: &s.sale.VisibleAt, EndsAt: new(time.Now())}
	_, _ = openapi.Decode[openapi.Sale](s.admin.UpdateSale(ctx, s.sale.ID, change))
}

// rush lets each shopper try once to buy, or in a draw to join the line.
func (s *simulation) rush(ctx context.Context) (*Tally, error) {
	return s.runTasks(ctx, s.Shoppers, func(conn *Conn, tally *Tally, shopper int) error {
		defer s.OnShopper()
		if s.Mode == sale.Draw {
			return s.joinLine(ctx, conn, tally, shopper)
		}
		return s.buy(ctx, conn, tally, shopper, placedOrder{origin: inRush, outcome: s.intendedOutcome(shopper)})
	})
}

// runTasks is RunTasks over all the URLs. It divides the tasks and the connections among them.
func (s *simulation) runTasks(ctx context.Context, count int, task func(*Conn, *Tally, int) error) (*Tally, error) {
	targets := len(s.URLs)
	connections := max(1, s.Connections/targets)
	tallies := make([]*Tally, targets)
	group, ctx := errgroup.WithContext(ctx)
	for first, url := range s.URLs {
		// This URL gets the tasks first, first+targets, first+2*targets and so on.
		share := (count - first + targets - 1) / targets
		group.Go(func() error {
			target, err := NewTarget(url)
			if err != nil {
				return err
			}
			tallies[first], err = RunTasks(
				ctx,
				target,
				connections,
				share,
				func(conn *Conn, tally *Tally, i int) error {
					return task(conn, tally, first+i*targets)
				},
			)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	total := &Tally{}
	for _, tally := range tallies {
		total.Merge(tally)
		total.Elapsed = max(total.Elapsed, tally.Elapsed)
	}
	return total, nil
}

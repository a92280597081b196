package crowd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/sale"
)

const (
	// overtime is how long past the payment window a rehearsal waits for units to come back.
	overtime     = 30 * time.Second
	pollInterval = 250 * time.Millisecond
)

// A Rehearsal plays a crowd against a running service, in a test sale of its own.
type Rehearsal struct {
	// URLs are API processes, which share the crowd.
	URLs     []string
	AdminKey string

	// Mode is empty for a race.
	Mode                         sale.Mode
	Shoppers, Units, Connections int
	PaymentWindow                time.Duration
	// Of the winners in the rush, these percentages cancel and walk away. The rest pay.
	CancelPercent, AbandonPercent int
	// LinePercent of those who lose a race join its line.
	LinePercent int
	Seed        uint64

	// OnShopper is called, from many goroutines, as each shopper of the rush is done.
	OnShopper func()
	// OnRushOver is called before the wait for abandoned units.
	OnRushOver func()
}

// A Report is what the crowd saw, beside the service's own audit.
type Report struct {
	SaleID string
	// Rush holds the answers to the purchase attempts of the rush, or to the joins of a draw.
	Rush *Tally
	// Orders were paid, cancelled or abandoned, or expired before their payment arrived.
	Orders, Paid, Cancelled, Abandoned, PaidTooLate int
	// Joined counts the shoppers who got a place in line, and Offers the orders that it made.
	Joined, Offers int
	Audit          openapi.Audit
	// Problems is empty if the audit is clean and agrees with the crowd.
	Problems []string
}

// Run plays the rush, sends those who lost back for the units that return, and audits the sale.
func (r Rehearsal) Run(ctx context.Context) (*Report, error) {
	admin, err := openapi.NewAdminClient(r.URLs[0], r.AdminKey)
	if err != nil {
		return nil, err
	}
	created, err := r.createSale(ctx, admin)
	if err != nil {
		return nil, err
	}
	defer endSale(ctx, admin, created)

	p := &play{
		Rehearsal: r, saleID: created.ID, signer: auth.TestSigner(r.AdminKey), expires: time.Now().Add(48 * time.Hour),
		listed: map[string]bool{}, fates: map[string]fate{},
	}
	report := &Report{SaleID: created.ID}
	if report.Rush, err = p.rush(ctx); err != nil {
		return nil, err
	}
	r.OnRushOver()
	if r.Mode == sale.Draw {
		if err := p.startDraw(ctx, admin, &created); err != nil {
			return nil, err
		}
	}
	if report.Audit, err = p.resell(ctx, admin); err != nil {
		return nil, err
	}
	p.summarise(report)
	if r.Mode == sale.Draw {
		problems, err := p.checkDraw(ctx, &created)
		report.Problems = append(report.Problems, problems...)
		return report, err
	}
	return report, nil
}

func (r Rehearsal) createSale(ctx context.Context, admin *openapi.Client) (openapi.Sale, error) {
	// From well before now, in case this machine's clock is ahead of the service's.
	opens := time.Now().Add(-time.Hour)
	starts := opens
	if r.Mode == sale.Draw {
		starts = time.Now().Add(6 * time.Hour) // until everyone has joined
	}
	return openapi.Answer[openapi.Sale](admin.CreateSale(ctx, &openapi.CreateSaleParams{IdempotencyKey: new(rand.Text())}, openapi.NewSale{
		Title: new("Rehearsal"), Currency: new("CNY"), Test: new(true), Mode: new(cmp.Or(r.Mode, sale.Race)),
		VisibleAt: &opens, StartsAt: &starts, EndsAt: new(time.Now().Add(r.PaymentWindow + 12*time.Hour)),
		PaymentWindowSeconds: new(int64(r.PaymentWindow / time.Second)),
		Items:                []openapi.ItemChange{{SKU: "rehearsal", Price: new(int64(100)), Stock: new(int64(r.Units))}},
	}))
}

// endSale lets the sale settle and give its memory back, also after an interrupt.
func endSale(ctx context.Context, admin *openapi.Client, s openapi.Sale) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	_, _ = openapi.Answer[openapi.Sale](admin.UpdateSale(ctx, s.ID, openapi.SaleChange{StartsAt: &s.VisibleAt, EndsAt: new(time.Now())}))
}

// resell goes on until no order is open, and either the units or the shoppers who want them have run out.
func (p *play) resell(ctx context.Context, admin *openapi.Client) (openapi.Audit, error) {
	for deadline := time.Now().Add(p.PaymentWindow + overtime); ; {
		audit, err := openapi.Answer[openapi.Audit](admin.AuditSale(ctx, p.saleID))
		if err != nil && (!isUnavailable(err) || time.Now().After(deadline)) {
			return audit, err
		}
		known := err == nil
		answered, err := p.answerOffers(ctx, admin)
		switch {
		case err != nil:
			return audit, err
		case answered > 0:
			deadline = time.Now().Add(p.PaymentWindow + overtime)
		case known && audit.Available > 0 && audit.Waiting == 0 && len(p.losers) > 0:
			if err := p.sendBack(ctx, int(audit.Available)); err != nil {
				return audit, err
			}
			deadline = time.Now().Add(p.PaymentWindow + overtime)
		case known && audit.Available+audit.Paid == audit.Stock && audit.Unpaid == 0 && min(audit.Available, audit.Waiting) == 0, time.Now().After(deadline):
			return audit, nil
		}
		if err := clock.System.Sleep(ctx, pollInterval); err != nil {
			return audit, err
		}
	}
}

func isUnavailable(err error) bool {
	problem, refused := errors.AsType[*openapi.Problem](err)
	return refused && problem.Code == sale.CodeUnavailable
}

func (p *play) summarise(report *Report) {
	counts := map[fate]int{}
	for _, outcome := range p.fates {
		counts[outcome]++
	}
	report.Paid, report.Cancelled, report.Abandoned, report.PaidTooLate = counts[pays], counts[cancels], counts[abandons], counts[paysTooLate]
	report.Orders, report.Joined, report.Offers = len(p.fates), p.joined, len(p.offers)

	audit := report.Audit
	report.Problems = audit.Problems
	complainIf := func(wrong bool, format string, args ...any) {
		if wrong {
			report.Problems = append(report.Problems, fmt.Sprintf(format, args...))
		}
	}
	complainIf(report.Paid > p.Units, "oversold: the crowd paid for %d units of %d", report.Paid, p.Units)
	complainIf(int64(report.Paid) != audit.Paid, "the crowd paid for %d units, but the service has %d as paid", report.Paid, audit.Paid)
	stranded := audit.Stock - audit.Available - audit.Paid
	complainIf(stranded != 0, "%d units are neither paid for nor back on sale", stranded)
	complainIf(min(audit.Available, audit.Waiting) > 0, "%d units are left while %d shoppers wait", audit.Available, audit.Waiting)
}

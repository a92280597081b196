package crowd

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/platform/clock"
	"seckill/app/sale"
)

// persistence is how long a shopper keeps trying through 429s, 503s and lost connections.
const persistence = time.Minute

// A fate is what becomes of an order.
type fate int

const (
	pays fate = iota
	cancels
	abandons
	paysTooLate
)

// A play is one run of a rehearsal.
type play struct {
	Rehearsal
	saleID  string
	signer  auth.Signer
	expires time.Time

	// listed holds the orders seen in the sale's list, and offers those of them that the line made.
	listed map[string]bool
	offers []string

	mu     sync.Mutex
	fates  map[string]fate // by order
	losers []int
	joined int
}

func (p *play) token(shopper int) string {
	return p.signer.Token(p.saleID+"-"+strconv.Itoa(shopper), p.expires)
}

// roll is a shopper's own throw of a hundred-sided die, for one purpose.
func (p *play) roll(shopper int, purpose uint64) int {
	return rand.New(rand.NewPCG(p.Seed+purpose, uint64(shopper))).IntN(100)
}

func (p *play) intentOf(shopper int) fate {
	switch dice := p.roll(shopper, 0); {
	case dice < p.CancelPercent:
		return cancels
	case dice < p.CancelPercent+p.AbandonPercent:
		return abandons
	default:
		return pays
	}
}

func (p *play) rush(ctx context.Context) (*Tally, error) {
	return p.wave(ctx, p.Shoppers, func(c *Conn, tally *Tally, shopper int) error {
		defer p.OnShopper()
		if p.Mode == sale.Draw {
			return p.wait(ctx, c, tally, shopper)
		}
		return p.shop(ctx, c, tally, shopper, p.intentOf(shopper))
	})
}

// sendBack gives shoppers who lost another try. Having waited, they pay.
func (p *play) sendBack(ctx context.Context, count int) error {
	count = min(count, len(p.losers))
	returning := p.losers[:count:count]
	p.losers = p.losers[count:]
	_, err := p.wave(ctx, count, func(c *Conn, tally *Tally, i int) error { return p.shop(ctx, c, tally, returning[i], pays) })
	return err
}

// wave shares the turns and the connections among the URLs.
func (p *play) wave(ctx context.Context, count int, turn func(*Conn, *Tally, int) error) (*Tally, error) {
	tallies, ways := make([]*Tally, len(p.URLs)), len(p.URLs)
	group, ctx := errgroup.WithContext(ctx)
	for way, url := range p.URLs {
		group.Go(func() error {
			target, err := NewTarget(url)
			if err != nil {
				return err
			}
			tallies[way], err = Rush(ctx, target, max(1, p.Connections/ways), (count+ways-1-way)/ways,
				func(c *Conn, tally *Tally, i int) error { return turn(c, tally, i*ways+way) })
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

func (p *play) shop(ctx context.Context, c *Conn, attempts *Tally, shopper int, intent fate) error {
	answer := insist(ctx, c, attempts, c.Request(http.MethodPost, "/v1/sales/"+p.saleID+"/orders", p.token(shopper), "{}"))
	if string(answer.Code()) != string(sale.CodeSoldOut) {
		order, err := orderIn(answer, "a purchase")
		if err != nil {
			return err
		}
		return p.finish(ctx, c, shopper, order.ID, intent)
	}
	if p.roll(shopper, 1) < p.LinePercent {
		return p.wait(ctx, c, &Tally{}, shopper)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.losers = append(p.losers, shopper)
	return nil
}

func (p *play) wait(ctx context.Context, c *Conn, tally *Tally, shopper int) error {
	orderID, err := p.join(ctx, c, tally, shopper)
	if orderID != "" {
		return p.finish(ctx, c, shopper, orderID, pays)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.joined++
	return err
}

// finish does with an order what its shopper intends, unless they have done something with it already.
func (p *play) finish(ctx context.Context, c *Conn, shopper int, orderID string, intent fate) (err error) {
	p.mu.Lock()
	_, done := p.fates[orderID]
	p.mu.Unlock()
	switch {
	case done:
		return nil
	case intent == cancels:
		_, err = orderIn(insist(ctx, c, &Tally{}, c.Request(http.MethodPost, "/v1/orders/"+orderID+"/cancel", p.token(shopper), "")), "a cancellation")
	case intent == pays:
		var order openapi.Order
		paid := c.Request(http.MethodPost, "/v1/admin/orders/"+orderID+"/pay", p.AdminKey, `{"payment_id":"rehearsal-`+orderID+`"}`)
		if order, err = orderIn(insist(ctx, c, &Tally{}, paid), "a payment"); order.Status != sale.Paid {
			intent = paysTooLate
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fates[orderID] = intent
	return err
}

// insist repeats a request until its outcome is known, as the API invites its clients to.
func insist(ctx context.Context, c *Conn, tally *Tally, request []byte) Answer {
	for began, wait := time.Now(), 50*time.Millisecond; ; wait = min(2*wait, time.Second) {
		answer := c.Do(request)
		tally.Add(answer)
		if !answer.Retryable() || time.Since(began) > persistence {
			return answer
		}
		if err := clock.System.Sleep(ctx, wait); err != nil {
			return Answer{Err: err}
		}
	}
}

func orderIn(answer Answer, what string) (order openapi.Order, err error) {
	if answer.Status != http.StatusOK && answer.Status != http.StatusAccepted {
		return order, failure(answer, what)
	}
	err = json.Unmarshal(answer.Body, &order)
	return order, err
}

func failure(answer Answer, what string) error {
	if answer.Err != nil {
		return fmt.Errorf("%s got no answer: %w", what, answer.Err)
	}
	return fmt.Errorf("%s was answered %d: %.300s", what, answer.Status, answer.Body)
}

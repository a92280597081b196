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
	"seckill/app/sale"
)

// persistence is how long a shopper keeps trying through 429s, 503s and lost connections.
const persistence = time.Minute

// A fate is what becomes of a shopper.
type fate int

const (
	loses fate = iota
	pays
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

	mu     sync.Mutex
	fates  [paysTooLate + 1]int
	losers []int
}

func (p *play) rush(ctx context.Context) (*Tally, error) {
	return p.wave(ctx, p.Shoppers, func(c *Conn, tally *Tally, shopper int) error {
		defer p.OnShopper()
		intent := pays
		if dice := rand.New(rand.NewPCG(p.Seed, uint64(shopper))).IntN(100); dice < p.CancelPercent {
			intent = cancels
		} else if dice < p.CancelPercent+p.AbandonPercent {
			intent = abandons
		}
		return p.shop(ctx, c, tally, shopper, intent)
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

func (p *play) shop(ctx context.Context, c *Conn, tally *Tally, shopper int, intent fate) error {
	outcome, err := p.act(ctx, c, tally, shopper, intent)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fates[outcome]++
	if outcome == loses {
		p.losers = append(p.losers, shopper)
	}
	return err
}

func (p *play) act(ctx context.Context, c *Conn, attempts *Tally, shopper int, intent fate) (fate, error) {
	token := p.signer.Token(p.saleID+"-"+strconv.Itoa(shopper), p.expires)
	answer := insist(ctx, c, attempts, c.Request(http.MethodPost, "/v1/sales/"+p.saleID+"/orders", token, "{}"))
	if string(answer.Code()) == string(sale.CodeSoldOut) {
		return loses, nil
	}
	order, err := orderIn(answer, "a purchase")
	if err != nil || intent == abandons {
		return intent, err
	}
	if intent == cancels {
		_, err := orderIn(insist(ctx, c, &Tally{}, c.Request(http.MethodPost, "/v1/orders/"+order.ID+"/cancel", token, "")), "a cancellation")
		return cancels, err
	}
	paid := c.Request(http.MethodPost, "/v1/admin/orders/"+order.ID+"/pay", p.AdminKey, `{"payment_id":"rehearsal-`+order.ID+`"}`)
	if order, err = orderIn(insist(ctx, c, &Tally{}, paid), "a payment"); order.Status != sale.Paid {
		return paysTooLate, err
	}
	return pays, nil
}

// insist repeats a request until its outcome is known, as the API invites its clients to.
func insist(ctx context.Context, c *Conn, tally *Tally, request []byte) Answer {
	for began, wait := time.Now(), 50*time.Millisecond; ; wait = min(2*wait, time.Second) {
		answer := c.Do(request)
		tally.Add(answer)
		if !answer.Retryable() || time.Since(began) > persistence {
			return answer
		}
		select {
		case <-ctx.Done():
			return Answer{Err: ctx.Err()}
		case <-time.After(wait):
		}
	}
}

func orderIn(answer Answer, what string) (order openapi.Order, err error) {
	if answer.Err != nil {
		return order, fmt.Errorf("%s got no answer: %w", what, answer.Err)
	}
	if answer.Status != http.StatusOK && answer.Status != http.StatusAccepted {
		return order, fmt.Errorf("%s was answered %d: %.300s", what, answer.Status, answer.Body)
	}
	err = json.Unmarshal(answer.Body, &order)
	return order, err
}

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"seckill/app/openapi"
	"seckill/app/sale"
)

// A service is a program under test: seckill or the baseline.
type service interface {
	name() string
	// command returns the program's arguments and environment.
	command(t *trial) (args, env []string)
	// open starts a sale, and returns the request that each shopper sends.
	open(ctx context.Context, t *trial) (method, path string, err error)
	// soldQuery cheaply reads how many units MySQL has committed as sold.
	soldQuery(t *trial) string
	// audit checks the service's own view, once the rows are counted.
	audit(ctx context.Context, t *trial) error
}

// services returns the services to compare, in the order in which they run.
func (b *bench) services() []service {
	if b.SkipBaseline {
		return []service{&seckill{}}
	}
	return []service{baseline{}, &seckill{}}
}

type baseline struct{}

func (baseline) name() string { return "baseline" }

func (baseline) command(t *trial) (args, env []string) {
	return []string{t.listen, t.RedisURL, t.AMQPURL, t.MySQLDSN, t.jwtSecret, strconv.Itoa(t.stock)}, []string{}
}

func (baseline) open(context.Context, *trial) (method, path string, err error) {
	return http.MethodPost, "/buy", nil
}

func (baseline) soldQuery(t *trial) string {
	return fmt.Sprintf("SELECT %d - stock FROM sales", t.stock)
}

// The baseline has no audit beyond its rows.
func (baseline) audit(context.Context, *trial) error { return nil }

// seckill is `seckill serve` with every default that env does not change.
type seckill struct {
	env []string
	// lineMode, if set, is the sale's mode, and makes the shoppers join its line instead of ordering.
	// A draw starts in an hour.
	lineMode sale.Mode
	// extraSales are opened as well as the first, and each shopper picks one of them all at random.
	extraSales int
	// signIn is nil for HS256 tokens.
	signIn signInMethod

	adminKey string
	saleID   string
	client   *openapi.Client
}

func (*seckill) name() string { return "seckill" }

func (s *seckill) command(t *trial) (args, env []string) {
	s.adminKey = rand.Text()
	return []string{"serve"}, slices.Concat(t.Env(), s.env, []string{
		"SECKILL_LISTEN=" + t.listen,
		"SECKILL_OPS_LISTEN=" + t.opsListen,
		"SECKILL_ADMIN_KEY=" + s.adminKey,
		"SECKILL_JWT_SECRET=" + t.jwtSecret,
	})
}

func (s *seckill) open(ctx context.Context, t *trial) (method, path string, err error) {
	if s.client, err = openapi.NewAdminClient("http://"+t.listen, s.adminKey); err != nil {
		return "", "", err
	}
	startsAt := time.Now()
	if s.lineMode == sale.Draw {
		startsAt = startsAt.Add(time.Hour)
	}
	terms := newSale(startsAt, t.stock)
	terms.Mode = new(cmp.Or(s.lineMode, sale.Race))
	if s.saleID, err = s.createSale(ctx, terms); err != nil {
		return "", "", err
	}
	if s.lineMode != "" {
		return http.MethodPut, "/v1/sales/" + s.saleID + "/line", nil
	}
	return http.MethodPost, ordersPath(s.saleID), nil
}

func (*seckill) soldQuery(*trial) string { return "SELECT SUM(used) FROM items" }

func (s *seckill) audit(ctx context.Context, t *trial) error {
	audit, err := openapi.Decode[openapi.Audit](s.client.AuditSale(ctx, s.saleID))
	if err != nil {
		return err
	}
	if !audit.OK || audit.Queued != 0 || audit.Available+audit.Unpaid+audit.Paid != int64(t.stock) {
		return fmt.Errorf("the audit is not clean: %+v", audit)
	}
	return nil
}

func (s *seckill) createSale(ctx context.Context, terms openapi.NewSale) (id string, err error) {
	created, err := openapi.Decode[openapi.Sale](s.client.CreateSale(ctx, &openapi.CreateSaleParams{}, terms))
	return created.ID, err
}

func (s *seckill) updateSale(ctx context.Context, id string, change openapi.SaleChange) error {
	_, err := openapi.Decode[openapi.Sale](s.client.UpdateSale(ctx, id, change))
	return err
}

func newSale(startsAt time.Time, stock int) openapi.NewSale {
	return openapi.NewSale{
		Title:    new("Benchmark"),
		Currency: new("CNY"),
		StartsAt: &startsAt,
		EndsAt:   new(startsAt.Add(time.Hour)),
		Items:    []openapi.ItemChange{{SKU: "42", Price: new(int64(79900)), Stock: new(int64(stock))}},
	}
}

// newStartedSale starts far enough in the past that a benchmark can move its end into the past too.
func newStartedSale(stock int) openapi.NewSale {
	return newSale(time.Now().Add(-10*time.Minute), stock)
}

func ordersPath(saleID string) string { return "/v1/sales/" + saleID + "/orders" }

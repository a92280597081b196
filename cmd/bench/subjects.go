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

// A subject is a service under test.
type subject interface {
	name() string
	// command returns the program's arguments and environment.
	command(t *trial) (args, env []string)
	// open starts a sale, and returns the request with which the crowd comes.
	open(ctx context.Context, t *trial) (method, path string, err error)
	// soldQuery cheaply reads how many units MySQL has committed as sold.
	soldQuery(t *trial) string
	// audit checks the service's own view, once the rows are counted.
	audit(ctx context.Context, t *trial) error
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

// product is `seckill serve` with every default that env does not change.
type product struct {
	env []string
	// joins is set for a crowd that comes to the line of a sale in that mode. A draw starts in an hour.
	joins sale.Mode
	// moreSales are opened beside the first, and the crowd spreads over them all at random.
	moreSales int
	// signIn is nil for HS256 tokens.
	signIn signIn

	adminKey, saleID string
	client           *openapi.Client
}

func (*product) name() string { return "seckill" }

func (p *product) command(t *trial) (args, env []string) {
	p.adminKey = rand.Text()
	return []string{"serve"}, append(slices.Concat(t.Env(), p.env),
		"SECKILL_LISTEN="+t.listen, "SECKILL_OPS_LISTEN="+t.opsListen, "SECKILL_ADMIN_KEY="+p.adminKey, "SECKILL_JWT_SECRET="+t.jwtSecret)
}

func (p *product) open(ctx context.Context, t *trial) (method, path string, err error) {
	if p.client, err = openapi.NewAdminClient("http://"+t.listen, p.adminKey); err != nil {
		return "", "", err
	}
	starts := time.Now()
	if p.joins == sale.Draw {
		starts = starts.Add(time.Hour)
	}
	change := newSale(starts, t.stock)
	change.Mode = new(cmp.Or(p.joins, sale.Race))
	created, err := openapi.Answer[openapi.Sale](p.client.CreateSale(ctx, &openapi.CreateSaleParams{}, change))
	p.saleID = created.ID
	if p.joins != "" {
		return http.MethodPut, "/v1/sales/" + created.ID + "/line", err
	}
	return http.MethodPost, "/v1/sales/" + created.ID + "/orders", err
}

func newSale(starts time.Time, stock int) openapi.NewSale {
	return openapi.NewSale{
		Title: new("Benchmark"), Currency: new("CNY"), StartsAt: &starts, EndsAt: new(starts.Add(time.Hour)),
		Items: []openapi.ItemChange{{SKU: "42", Price: new(int64(79900)), Stock: new(int64(stock))}},
	}
}

// openSale opens one more, with any changes to the usual terms.
func (p *product) openSale(ctx context.Context, stock int, adjust ...func(*openapi.NewSale)) (id string, err error) {
	change := newSale(time.Now().Add(-10*time.Minute), stock)
	for _, a := range adjust {
		a(&change)
	}
	created, err := openapi.Answer[openapi.Sale](p.client.CreateSale(ctx, &openapi.CreateSaleParams{}, change))
	return created.ID, err
}

func (*product) soldQuery(*trial) string { return "SELECT SUM(used) FROM items" }

func (p *product) audit(ctx context.Context, t *trial) error {
	audit, err := openapi.Answer[openapi.Audit](p.client.AuditSale(ctx, p.saleID))
	if err == nil && (!audit.OK || audit.Queued != 0 || audit.Available+audit.Unpaid+audit.Paid != int64(t.stock)) {
		err = fmt.Errorf("the audit is not clean: %+v", audit)
	}
	return err
}

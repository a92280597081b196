// Command bench measures seckill and the textbook baseline in one run, on the same private servers.
// It is not shipped. It expects the programs seckill and baseline beside its own.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"seckill/app/auth"
	"seckill/app/devstack"
)

type options struct {
	Orders       int      `default:"100000" help:"Shoppers in a run with ample stock."`
	Crowd        int      `default:"300000" help:"Shoppers in a run with scarce stock."`
	Units        int      `default:"1000" help:"Scarce stock."`
	Payments     int      `default:"50000" help:"Orders in a run of payment callbacks."`
	Entrants     int      `default:"1000000" help:"Entries in the draw."`
	Winners      int      `default:"10000" help:"Units in the draw."`
	Streams      int      `default:"10000" help:"Open event streams."`
	Followers    int      `default:"100000" help:"Followers of the shop."`
	Arrivals     []int    `default:"4000,12000" help:"Requests a second in the open-loop runs."`
	Bell         int      `default:"10000" help:"Connections that fire at once."`
	Sales        int      `default:"1000" help:"Sales that are open at once."`
	Due          int      `default:"200000" help:"Orders that fall due together."`
	Live         int      `default:"1000000" help:"Live orders in the gate that is rebuilt."`
	History      int      `default:"5000000" help:"Orders of settled sales, 500 to a sale."`
	Parts        []string `default:"orders,arrivals,bell,callbacks,line,draw,streams,sign-in,reads,feed,sales,expiry,lone,rebuild,width" enum:"orders,arrivals,bell,callbacks,line,draw,streams,sign-in,reads,feed,sales,expiry,lone,rebuild,width" help:"What to measure."`
	Connections  int      `default:"256"`
	Runs         int      `default:"3" help:"Runs of each kind, of which the median counts."`
	Million      int      `default:"1000000" help:"Shoppers in the run that measures memory; 0 leaves it out."`
	SkipBaseline bool     `help:"Measure seckill alone, as when tuning it."`
	Profile      string   `type:"path" help:"Write a two-second CPU profile of each seckill run to this folder."`
}

type bench struct {
	options
	stack     *devstack.Stack
	binDir    string
	jwtSecret string
	tokens    []string
	tenants   int
}

func main() {
	var opts options
	kong.Parse(&opts)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stack, discard, err := devstack.StartTemporary(ctx, os.Stdout)
	if err != nil {
		return err
	}
	defer discard()

	b := &bench{options: opts, stack: stack, binDir: filepath.Dir(self), jwtSecret: rand.Text() + rand.Text()}
	if err := b.describeServers(ctx); err != nil {
		return err
	}
	parts := map[string]func(context.Context) error{
		"orders": b.orders, "callbacks": b.callbacks, "line": b.line, "draw": b.draw, "streams": b.streams,
		"sign-in": b.signIns, "reads": b.reads, "feed": b.feed, "arrivals": b.arrivals, "bell": b.bell,
		"sales": b.sales, "expiry": b.expiry, "lone": b.lone, "rebuild": b.rebuild, "width": b.width,
	}
	for _, part := range b.Parts {
		if err := parts[part](ctx); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func (b *bench) orders(ctx context.Context) error {
	ample, err := b.compare(ctx, "ample stock", b.Orders, b.Orders)
	if err != nil {
		return err
	}
	scarce, err := b.compare(ctx, fmt.Sprintf("%d units", b.Units), b.Crowd, b.Units)
	if err != nil {
		return err
	}
	var million result
	if b.Million > 0 {
		if million, err = b.measure(ctx, "memory", &product{}, b.Million, b.Million); err != nil {
			return err
		}
	}
	b.report(ample, scarce, million)
	return b.overload(ctx, median(ample.product, func(r result) float64 { return r.accepted }))
}

// token gives the shoppers random ids, as a shop's would be, so that no index is filled in order.
func (b *bench) token(shopper int) string {
	for len(b.tokens) <= shopper {
		b.tokens = append(b.tokens, auth.ShopperSigner(b.jwtSecret).Token(rand.Text()[:16], time.Now().Add(24*time.Hour)))
	}
	return b.tokens[shopper]
}

type comparison struct{ baseline, product []result }

// compare lets the two take turns, so that a drift in the machine's speed falls on both.
func (b *bench) compare(ctx context.Context, name string, shoppers, stock int) (c comparison, err error) {
	for range b.Runs {
		if !b.SkipBaseline {
			r, err := b.measure(ctx, name, baseline{}, shoppers, stock)
			if err != nil {
				return c, err
			}
			c.baseline = append(c.baseline, r)
		}
		r, err := b.measure(ctx, name, &product{}, shoppers, stock)
		if err != nil {
			return c, err
		}
		c.product = append(c.product, r)
	}
	return c, nil
}

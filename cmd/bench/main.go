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

	"github.com/alecthomas/kong"

	"seckill/app/dev/servers"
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
	Chores       []int    `default:"5000,50000" help:"Orders for each command and loop to work through."`
	Parts        []string `default:"orders,arrivals,bell,callbacks,line,draw,streams,sign-in,reads,feed,sales,expiry,lone,rebuild,width,chores" enum:"orders,arrivals,bell,callbacks,line,draw,streams,sign-in,reads,feed,sales,expiry,lone,rebuild,width,chores" help:"What to measure."`
	Connections  int      `default:"256"`
	Runs         int      `default:"3" help:"Runs of each kind, of which the median counts."`
	Million      int      `default:"1000000" help:"Shoppers in the run that measures memory; 0 leaves it out."`
	SkipBaseline bool     `help:"Measure seckill alone, as when tuning it."`
	Profile      string   `type:"path" help:"Write a two-second CPU profile of each seckill run to this folder."`
}

type bench struct {
	options
	stack     *servers.Stack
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
	stack, discard, err := servers.StartTemporary(ctx, os.Stdout)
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
		"sales": b.sales, "expiry": b.expiry, "lone": b.lone, "rebuild": b.rebuild, "width": b.width, "chores": b.chores,
	}
	for _, part := range b.Parts {
		if err := parts[part](ctx); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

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
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"seckill/app/dev/servers"
)

type options struct {
	Parts        []string `default:"${parts}" enum:"${parts}" help:"What to measure."`
	Runs         int      `default:"3" help:"Runs of each kind, of which the median counts."`
	Connections  int      `default:"256" help:"Requests in flight at once."`
	SkipBaseline bool     `help:"Measure seckill alone, as when tuning it."`
	Profile      string   `type:"path" help:"Write a two-second CPU profile of each seckill run to this folder."`

	Orders        int   `default:"100000" help:"Shoppers in a run with ample stock."`
	Crowd         int   `default:"300000" help:"Shoppers in a run with scarce stock."`
	Units         int   `default:"1000" help:"Units in a run with scarce stock."`
	Million       int   `default:"1000000" help:"Shoppers in the run that measures memory; 0 leaves it out."`
	OpenLoopRates []int `default:"4000,12000" help:"Requests a second in the open-loop runs."`
	Burst         int   `default:"10000" help:"Connections that send a request at the same moment."`
	Payments      int   `default:"50000" help:"Orders in a run of payment callbacks."`
	Entrants      int   `default:"1000000" help:"Entries in the draw."`
	Winners       int   `default:"10000" help:"Units in the draw."`
	Streams       int   `default:"10000" help:"Open event streams."`
	Followers     int   `default:"100000" help:"Followers of the shop."`
	Sales         int   `default:"1000" help:"Sales that are open at once."`
	Expiring      int   `default:"200000" help:"Orders that expire at the same moment."`
	Live          int   `default:"1000000" help:"Live orders in the gate that is rebuilt."`
	History       int   `default:"5000000" help:"Orders of settled sales, 500 to a sale."`
	JobSizes      []int `default:"5000,50000" help:"Orders for each command and background job to work through."`
}

// A part is one benchmark, which --parts selects by its name.
type part struct {
	name string
	run  func(*bench, context.Context) error
}

var parts = []part{
	{"orders", (*bench).orders},
	{"open-loop", (*bench).openLoop},
	{"burst", (*bench).burst},
	{"callbacks", (*bench).callbacks},
	{"line", (*bench).line},
	{"draw", (*bench).draw},
	{"streams", (*bench).streams},
	{"sign-in", (*bench).signIn},
	{"reads", (*bench).reads},
	{"feed", (*bench).feed},
	{"sales", (*bench).manySales},
	{"expiry", (*bench).expiry},
	{"single", (*bench).single},
	{"rebuild", (*bench).rebuild},
	{"history", (*bench).history},
	{"jobs", (*bench).jobs},
}

// bench is what all the parts share.
type bench struct {
	options
	stack      *servers.Stack
	binDir     string
	jwtSecret  string
	tokens     []string // by shopper
	trialCount int
}

func main() {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	var opts options
	kong.Parse(&opts, kong.Vars{"parts": strings.Join(names, ",")})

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
	for _, name := range b.Parts {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if err := parts[i].run(b, ctx); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// Command seckill is the flash-sale service, and the tools that operate it.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"
	_ "time/tzdata" // for a machine or an image without zones

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run the service on your own Redis, RabbitMQ and MySQL."`
	Dev      devCommand      `cmd:"" help:"Run the service on private servers, with a demo sale."`
	Migrate  migrateCommand  `cmd:"" help:"Bring the MySQL schema up to date. serve does this too."`
	Doctor   doctorCommand   `cmd:"" help:"Check the three servers' versions, durability and clocks."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
	Token    tokenCommand    `cmd:"" help:"Print a shopper's token."`
	Sale     saleCommands    `cmd:"" help:"Create, import, list, show and change sales, and extend their deadlines."`
	Shop     shopCommands    `cmd:"" help:"Create, list, change and delete shops."`
	Order    orderCommands   `cmd:"" aliases:"orders" help:"Find, show, cancel, refund and export orders."`
	Payments paymentCommands `cmd:"" help:"List and export payments."`
	Events   eventCommands   `cmd:"" help:"List and replay the events for the shop."`
	Shopper  shopperCommands `cmd:"" help:"Find, block and unblock shoppers."`
	Draw     drawCommands    `cmd:"" help:"Check a draw."`
	Audit    auditCommand    `cmd:"" help:"Account for a sale's units and money. Exits with 1 if there are problems."`
	Status   statusCommand   `cmd:"" help:"Say what needs a person. Exits with 1 if anything does."`
	Actions  actionsCommand  `cmd:"" help:"List what operators have done."`
	Parked   parkedCommands  `cmd:"" help:"List and replay the messages that the workers could not use."`
	Rehearse rehearseCommand `cmd:"" help:"Simulate a crowd against a running service, in a test sale."`
}

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // A second signal then ends the process at once.

	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	// The flag is read here, so that even a command line that does not parse gets its error in JSON.
	asJSON := slices.Contains(os.Args, "--json")
	command, err := newParser().Parse(os.Args[1:])
	if err != nil {
		exitWith(badUsage("%w; see --help", err), asJSON)
	}
	command.BindTo(ctx, (*context.Context)(nil))
	if err := command.Run(slog.New(slog.NewTextHandler(os.Stderr, nil))); err != nil {
		exitWith(err, asJSON)
	}
}

func newParser() *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("seckill"),
		kong.Description("A flash-sale service that oversells, loses and strands nothing."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Help(printHelp),
	)
}

// Command servers installs the servers, and with -browser Chromium, if they are missing. `make test` runs it first,
// because `go test` would hide its output, and any prompt for a password. It is not shipped.
//
// Given a command, it starts one set of servers, and runs the command with their addresses in its environment.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"seckill/app/dev/servers"
)

func main() {
	withBrowser := flag.Bool("browser", false, "also provide Chromium, for the tests of the pages")
	flag.Parse()
	set := servers.Set(os.Getenv("SECKILL_SERVERS"))
	programs, err := servers.Provide(context.Background(), set, os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Servers:", programs.Set)
	if set == servers.Valkey {
		fmt.Println("Valkey takes the place of Redis")
	}
	if *withBrowser {
		browser, err := servers.ProvideBrowser(context.Background(), os.Stdout)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("Browser:", browser)
	}
	if flag.NArg() > 0 {
		if err := runWithServers(flag.Args()); err != nil {
			log.Fatal(err)
		}
	}
}

func runWithServers(command []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	stack, discard, err := servers.StartTemporary(ctx, os.Stdout)
	if err != nil {
		return err
	}
	defer discard()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), stack.SharedEnv())
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

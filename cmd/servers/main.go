// Command servers installs the servers if they are missing. `make test` runs it first, because
// `go test` would hide what it has to say, and any prompt for a password. It is not shipped.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"seckill/app/devstack"
)

func main() {
	programs, err := devstack.Provide(context.Background(), devstack.Set(os.Getenv("SECKILL_SERVERS")), os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Servers:", programs.Set)
}

// Package harness runs the whole service on real servers, for the end-to-end suites beside it.
//
// A test begins with OpenShop, or with NewShop and Shop.Start. It then acts as shoppers and operators through the
// Shop's methods. Every response is checked against the OpenAPI file. Shop.UseProxies injects faults, and FakeStripe,
// Receiver and SMSGateway stand in for the systems that the service calls.
package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"seckill/app/dev/servers"
)

// Stack is the servers that a suite's tests share. Each shop has its own database, virtual host and Redis keys.
var Stack *servers.Stack

// scratchDir is a temporary folder that lasts as long as the suite.
var scratchDir string

var (
	cleanupsMu sync.Mutex
	cleanups   []func()
)

// Main runs a suite on the shared servers of `make test`, or on new ones if there are none. Call it from TestMain.
// Other packages use the shared servers at the same time, so no test may flush, stop or reconfigure them.
func Main(m *testing.M) { os.Exit(runTests(m, servers.Shared())) }

// MainWithOwnServers is like Main, but always starts new servers. The tests may then stop or reconfigure them.
func MainWithOwnServers(m *testing.M) { os.Exit(runTests(m, nil)) }

func runTests(m *testing.M, shared *servers.Stack) (exitCode int) {
	var err error
	if scratchDir, err = os.MkdirTemp("", "seckill-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratchDir)

	Stack = shared
	if Stack == nil {
		var discard func()
		if Stack, discard, err = servers.StartTemporary(context.Background(), os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, "cannot start the servers:", err)
			return 1
		}
		defer discard()
	}

	exitCode = m.Run()
	for _, cleanup := range cleanups {
		cleanup()
	}
	return exitCode
}

// AfterSuite registers a function to run after the last test.
func AfterSuite(cleanup func()) {
	cleanupsMu.Lock()
	defer cleanupsMu.Unlock()
	cleanups = append(cleanups, cleanup)
}

// RepoPath turns a path from the root of the repository into one from a suite's folder, where its tests run.
func RepoPath(path string) string { return filepath.Join("..", "..", "..", path) }

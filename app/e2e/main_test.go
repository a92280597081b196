// Package e2e tests the service through its real wiring, on real servers.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
)

// stack is shared by all tests. Each has its own database and virtual host, and so its own Redis keys.
// A test that disturbs a whole server does not call t.Parallel, and so runs alone.
var stack *servers.Stack

func TestMain(m *testing.M) {
	var discard func()
	var err error
	if stack, discard, err = servers.StartTemporary(context.Background(), os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "cannot start the servers:", err)
		os.Exit(1)
	}
	code := m.Run()
	discard()
	os.Exit(code)
}

var builtProgram = sync.OnceValues(func() (string, error) { return build("seckill", "seckill/cmd/seckill") })

// program is the path of the seckill binary, built once.
func program(t testing.TB) string {
	t.Helper()
	path, err := builtProgram()
	require.NoError(t, err)
	return path
}

func build(name, pkg string, flags ...string) (string, error) {
	path := filepath.Join(stack.Dir, name)
	cmd := exec.Command("go", append(append([]string{"build", "-o", path}, flags...), pkg)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
}

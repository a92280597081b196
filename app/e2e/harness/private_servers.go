package harness

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
)

// InstalledPrograms locates the set of servers that SECKILL_SERVERS names.
var InstalledPrograms = sync.OnceValues(func() (servers.Programs, error) {
	return servers.Provide(context.Background(), servers.Set(os.Getenv("SECKILL_SERVERS")), os.Stderr)
})

// startPrivate starts servers of these kinds. The stack that it returns has the suite's addresses for the other kinds.
func startPrivate(kinds ...servers.Kind) (*servers.Stack, error) {
	programs, err := InstalledPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(scratchDir, "servers-")
	if err != nil {
		return nil, err
	}
	config := servers.Config{Programs: programs, Dir: dir, Password: Stack.Password, Only: kinds}
	private, err := servers.Start(context.Background(), config)
	if err != nil {
		return nil, err
	}
	if private.Redis == nil {
		private.RedisAddr = Stack.RedisAddr
	}
	if private.RabbitMQ == nil {
		private.AMQPAddr, private.ManagementAddr = Stack.AMQPAddr, Stack.ManagementAddr
	}
	if private.MySQL == nil {
		private.MySQLAddr = Stack.MySQLAddr
	}
	return private, nil
}

// StartPrivateServers starts servers that one test may stop or reconfigure. For the other kinds it uses the suite's.
func StartPrivateServers(t *testing.T, kinds ...servers.Kind) *servers.Stack {
	t.Helper()
	private, err := startPrivate(kinds...)
	require.NoError(t, err)
	t.Cleanup(private.Kill)
	return private
}

// privateMySQLMu is held by the test that is using privateMySQL.
var privateMySQLMu sync.Mutex

// privateMySQL is started only once, because that takes seconds.
var privateMySQL = sync.OnceValues(func() (*servers.Stack, error) {
	private, err := startPrivate(servers.MySQL)
	if err == nil {
		AfterSuite(private.Kill)
	}
	return private, err
})

// NewShopOnPrivateMySQL is like NewShop, on a MySQL that no other test uses meanwhile.
// The test may change global settings there, and must change them back.
func NewShopOnPrivateMySQL(t *testing.T) *Shop {
	t.Helper()
	private, err := privateMySQL()
	require.NoError(t, err)
	privateMySQLMu.Lock()
	t.Cleanup(privateMySQLMu.Unlock)
	return NewShopOn(t, private)
}

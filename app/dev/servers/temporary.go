package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strings"
)

// StartTemporary starts servers of the set that SECKILL_SERVERS names, in a folder that discard removes again.
// If no kinds are given, it starts all three.
func StartTemporary(ctx context.Context, out io.Writer, kinds ...Kind) (stack *Stack, discard func(), err error) {
	programs, err := Provide(ctx, Set(os.Getenv("SECKILL_SERVERS")), out)
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "seckill-")
	if err != nil {
		return nil, nil, err
	}
	stack, err = Start(ctx, Config{Programs: programs, Dir: dir, Password: rand.Text(), Only: kinds})
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return stack, func() {
		stack.Kill()
		_ = os.RemoveAll(dir)
	}, nil
}

// sharedVariable tells test processes of servers that were started once for all of them.
const sharedVariable = "SECKILL_TEST_SERVERS"

// SharedEnv is the environment variable that lets a child process find the stack with Shared.
func (s *Stack) SharedEnv() string {
	fields := []string{s.Password, s.RedisAddr, s.AMQPAddr, s.ManagementAddr, s.MySQLAddr}
	return sharedVariable + "=" + strings.Join(fields, ",")
}

// Shared returns the stack that a parent process has started, or nil. It has addresses, and no processes to stop.
func Shared() *Stack {
	fields := strings.Split(os.Getenv(sharedVariable), ",")
	if len(fields) != 5 {
		return nil
	}
	return &Stack{
		Config:    Config{Password: fields[0]},
		RedisAddr: fields[1], AMQPAddr: fields[2], ManagementAddr: fields[3], MySQLAddr: fields[4],
	}
}

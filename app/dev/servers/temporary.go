package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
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

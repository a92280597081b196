package harness

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// RunSeckill runs the seckill binary with these environment variables, and returns its output and exit code.
func RunSeckill(t *testing.T, env []string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, problems bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Program(t), args...)
	cmd.Env = append([]string{"SECKILL_HOME=" + t.TempDir()}, env...)
	cmd.Stdout = &out
	cmd.Stderr = &problems
	_ = cmd.Run()
	return out.String(), problems.String(), cmd.ProcessState.ExitCode()
}

// MustRunSeckill is like RunSeckill for a command that must succeed, and returns its standard output.
func MustRunSeckill(t *testing.T, env []string, args ...string) string {
	t.Helper()
	stdout, stderr, code := RunSeckill(t, env, args...)
	require.Zero(t, code, "%s%s", stdout, stderr)
	return stdout
}

// OperatorEnv is the environment in which a command reaches the shop as its operator.
func (s *Shop) OperatorEnv() []string {
	return []string{
		"SECKILL_URL=" + s.API.URL, "SECKILL_ADMIN_KEY=" + s.Config.AdminKey,
		"SECKILL_JWT_SECRET=" + s.Config.JWTSecret,
	}
}

// RunCommand runs a command that must succeed, as the shop's operator, and returns its standard output.
func (s *Shop) RunCommand(args ...string) string {
	s.T.Helper()
	return MustRunSeckill(s.T, s.OperatorEnv(), args...)
}

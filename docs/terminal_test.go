package docs

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
)

// A devService is a running `seckill dev`, with its own data folder and ports.
type devService struct {
	// dir stands in for the reader's checkout. It holds bin/seckill and docs/sales.csv.
	dir     string
	env     []string
	addr    string
	welcome string
}

func startDev(t *testing.T) *devService {
	t.Helper()
	addrs, err := servers.FreeAddrs(2)
	require.NoError(t, err)
	dev := &devService{dir: makeCheckout(t), env: makeEnvironment(t), addr: addrs[0]}

	program := filepath.Join(dev.dir, "bin", "seckill")
	process := &servers.Process{
		Name:    "seckill dev",
		Command: []string{program, "dev", "--listen", addrs[0], "--ops-listen", addrs[1]},
		Env:     dev.env,
		LogFile: filepath.Join(t.TempDir(), "log"),
	}
	process.Probe = func(context.Context) error {
		log, err := os.ReadFile(process.LogFile)
		if err != nil {
			return err
		}
		// The welcome message ends by suggesting the rehearse command.
		if !strings.Contains(string(log), " rehearse\n") {
			return fmt.Errorf("no welcome message yet: %s", process.LogTail())
		}
		dev.welcome = string(log)
		return nil
	}
	t.Cleanup(func() {
		assert.True(t, process.Stop(), "seckill dev did not stop cleanly: %s", process.LogTail())
	})
	require.NoError(t, process.Start(t.Context()))
	return dev
}

// makeCheckout returns a new folder with the files that the guide's commands use.
func makeCheckout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	program := filepath.Join(dir, "bin", "seckill")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "seckill/cmd/seckill")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as in `make build`, whose cache this reuses
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	docsDir, err := os.Getwd()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(docsDir, filepath.Join(dir, "docs")))
	return dir
}

// makeEnvironment returns an environment with an empty SECKILL_HOME and none of the developer's
// own settings. It shares the installed servers' programs, so that nothing is installed twice.
func makeEnvironment(t *testing.T) []string {
	t.Helper()
	programs, err := servers.Provide(t.Context(), servers.Set(os.Getenv("SECKILL_SERVERS")), t.Output())
	require.NoError(t, err)
	realHome, err := servers.Home()
	require.NoError(t, err)
	home := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(realHome, "conda"), filepath.Join(home, "conda")))
	return []string{"SECKILL_HOME=" + home, "SECKILL_SERVERS=" + string(programs.Set), "PATH=" + os.Getenv("PATH")}
}

const (
	// exitCodePrefix starts the line that the shell prints after each step.
	exitCodePrefix = "end of step, exit code "
	stepTimeout    = 30 * time.Second
)

// A terminal is one long-running shell, so variables and functions last from step to step.
type terminal struct {
	input  io.Writer
	pipe   *os.File
	output *bufio.Reader // reads from pipe
}

func openTerminal(t *testing.T, dev *devService) *terminal {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	require.NoError(t, err)
	defer writeEnd.Close()
	t.Cleanup(func() { _ = readEnd.Close() })

	shell := exec.CommandContext(t.Context(), "sh")
	shell.Dir = dev.dir
	shell.Env = dev.env
	shell.Stdout = writeEnd
	shell.Stderr = writeEnd
	input, err := shell.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, shell.Start())
	// The end of the test's context kills the shell, so Wait always returns an error.
	t.Cleanup(func() { _ = shell.Wait() })
	return &terminal{input: input, pipe: readEnd, output: bufio.NewReader(readEnd)}
}

// run pastes commands, which end in a newline. It returns all that they print, errors included,
// and the last command's exit code.
func (term *terminal) run(t require.TestingT, commands string) (output string, exitCode int) {
	require.NoError(t, term.pipe.SetReadDeadline(time.Now().Add(stepTimeout)))
	_, err := fmt.Fprintf(term.input, "{\n%s} </dev/null; echo \"%s$?\"\n", commands, exitCodePrefix)
	require.NoError(t, err)

	var printed strings.Builder
	for {
		line, err := term.output.ReadString('\n')
		require.NoError(t, err, "these commands did not finish:\n%s\nThey printed:\n%s", commands, &printed)
		text, code, finished := strings.Cut(line, exitCodePrefix)
		printed.WriteString(text)
		if finished {
			exitCode, err = strconv.Atoi(strings.TrimSpace(code))
			require.NoError(t, err)
			return printed.String(), exitCode
		}
	}
}

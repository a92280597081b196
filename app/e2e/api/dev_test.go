package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/servers"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// A dev is a running `seckill dev`, which always starts servers of its own.
type dev struct {
	*servers.Process
	welcome string
}

func startDev(t *testing.T, env []string) dev {
	t.Helper()
	addrs, err := servers.FreeAddrs(2)
	require.NoError(t, err)
	d := dev{Process: &servers.Process{
		Name: "dev", Command: []string{harness.Program(t), "dev", "--listen", addrs[0], "--ops-listen", addrs[1]},
		Env: env, LogFile: filepath.Join(t.TempDir(), "log"),
	}}
	d.Probe = func(context.Context) error {
		if log, _ := os.ReadFile(d.LogFile); bytes.Contains(log, []byte(" rehearse\n")) {
			d.welcome = string(log)
			return nil
		}
		return fmt.Errorf("no welcome yet: %s", d.LogTail())
	}
	t.Cleanup(d.Kill)
	require.NoError(t, d.Start(t.Context()))
	return d
}

// runExample runs the shell lines that the welcome text shows, and returns the order that the last one prints.
func (d dev) runExample(t *testing.T) (order openapi.Order) {
	t.Helper()
	shellLine := regexp.MustCompile(`(?m)^  (TOKEN=|ORDER=|curl ).*$`)
	script := strings.Join(shellLine.FindAllString(d.welcome, -1), "\n")
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", script).Output()
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &order), "%s", output)
	return order
}

// descendants lists the ids of the processes below one.
func descendants(t *testing.T, root int) (pids []int) {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "ps", "-A", "-o", "pid=,ppid=").Output()
	require.NoError(t, err)
	children := map[int][]int{}
	for line := range strings.Lines(string(listing)) {
		var pid, parent int
		_, err := fmt.Sscan(line, &pid, &parent)
		require.NoError(t, err)
		children[parent] = append(children[parent], pid)
	}
	pids = children[root]
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

func awaitGone(t *testing.T, pids []int) {
	t.Helper()
	require.GreaterOrEqual(t, len(pids), 4)
	for _, pid := range pids {
		harness.Eventually(t, fmt.Sprintf("process %d has ended", pid), func() bool {
			state, _ := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
			return len(state) == 0 || bytes.HasPrefix(bytes.TrimSpace(state), []byte("Z"))
		})
	}
}

func TestDevNeedsNoSettingsKeepsItsDataAndLeavesNothing(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "a home")
	require.NoError(t, os.Mkdir(home, 0o700))
	realHome, err := servers.Home()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Join(realHome, "conda"), filepath.Join(home, "conda")))
	programs, err := harness.InstalledPrograms()
	require.NoError(t, err)
	env := []string{"SECKILL_HOME=" + home, "SECKILL_SERVERS=" + string(programs.Set), "PATH=" + os.Getenv("PATH")}

	first := startDev(t, env)
	assert.Equal(t, sale.Paid, first.runExample(t).Status)
	output := harness.MustRunSeckill(t, env, "rehearse", "--shoppers", "2000", "--units", "50",
		"--payment-window", "1s")
	assert.Regexp(t, `resold +[1-9](?s).*oversold +0.*audit +clean`, output)
	url := regexp.MustCompile(`Storefront +(\S+)`).FindStringSubmatch(first.welcome)[1]
	harness.Send(t, http.MethodPost, url+"/v1/login/codes", nil, fields{"phone": britishPhone}).OK()
	status, _, _ := harness.RunSeckill(t, env, "status")
	assert.NotContains(t, status, "no URL and no queue", "the demo payment's event needs nobody")
	assert.Contains(t, harness.MustRunSeckill(t, env, "migrate"), "up to date")
	assert.Len(t, strings.Split(harness.MustRunSeckill(t, env, "token", "ann"), "."), 3)
	_, stderr, _ := harness.RunSeckill(t, env, "dev")
	assert.Contains(t, stderr, "already running")
	_, stderr, _ = harness.RunSeckill(t, env, "sale", "list", "--url", "http://127.0.0.1:1")
	assert.Contains(t, stderr, "SECKILL_ADMIN_KEY", "the dev key goes to the dev service only")

	servers := descendants(t, first.PID())
	assert.True(t, first.Stop())
	awaitGone(t, servers)

	second := startDev(t, env)
	assert.Equal(t, sale.Paid, second.runExample(t).Status)
	assert.Regexp(t, `98 of 100 +Demo drop`, harness.MustRunSeckill(t, env, "sale", "list"))
	servers = descendants(t, second.PID())
	second.Kill()
	awaitGone(t, servers)
}

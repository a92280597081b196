package servers

import (
	"os/exec"
	"strconv"
	"syscall"
)

// killGroupWhenOrphaned starts a watchdog shell that reads from a pipe which only this process holds open.
// When this process dies, even by kill -9, the read ends and the shell kills the group.
func killGroupWhenOrphaned(group int) (stopWatchdog func(), err error) {
	watchdog := exec.Command("/bin/sh", "-c", "read _; kill -9 -"+strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}, nil
}

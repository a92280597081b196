package servers

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"
)

// PeakMemory is the most bytes that the program has had resident, or zero where there is no /proc.
func (p *Process) PeakMemory() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}

// CPUTime is what the program has used so far, or zero where there is no /proc.
func (p *Process) CPUTime() time.Duration { return CPUTimeOf(p.PID()) }

// CPUTimeOf is CPUTime for any process.
func CPUTimeOf(pid int) time.Duration {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system time.Duration // in hundredths of a second
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 12 {
		_, _ = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	}
	return (user + system) * 10 * time.Millisecond
}

package servers

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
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
	const (
		tick = 10 * time.Millisecond
		// These fields are counted from the one after the program's name, which is in brackets and may have spaces.
		userField, systemField = 11, 12
	)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= systemField {
		return 0
	}
	user, _ := strconv.ParseInt(fields[userField], 10, 64)
	system, _ := strconv.ParseInt(fields[systemField], 10, 64)
	return time.Duration(user+system) * tick
}

package servers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 20 * time.Second
	logTailBytes = 2000
)

// A Process is a child program that can be stopped and started again, and never outlives its parent.
type Process struct {
	Name    string
	Command []string
	Env     []string // the whole environment
	Dir     string
	LogFile string
	// Probe returns nil once the program serves.
	Probe func(context.Context) error

	mu     sync.Mutex
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start launches the program and waits until it serves.
func (p *Process) Start(ctx context.Context) error {
	if err := p.Launch(); err != nil {
		return err
	}
	return p.AwaitReady(ctx)
}

// Launch starts the program without waiting for it.
func (p *Process) Launch() error {
	log, err := os.OpenFile(p.LogFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = p.Env, p.Dir, log, log
	// In its own process group the child does not get the terminal's Ctrl-C, so we choose the order of stopping.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	stopWatchdog, err := killGroupWhenOrphaned(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("watch %s: %w", p.Name, err)
	}

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		stopWatchdog()
		close(exited)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd, p.exited = cmd, exited
	return nil
}

func (p *Process) current() (*exec.Cmd, chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cmd, p.exited
}

// Exited is closed once the latest launch has ended.
func (p *Process) Exited() <-chan struct{} {
	_, exited := p.current()
	return exited
}

// PID is the id of the latest launch.
func (p *Process) PID() int {
	cmd, _ := p.current()
	return cmd.Process.Pid
}

// Signal signals the program, if it runs.
func (p *Process) Signal(signal syscall.Signal) {
	if cmd, _ := p.current(); cmd != nil {
		_ = cmd.Process.Signal(signal)
	}
}

// Kill ends the program as a crash would.
func (p *Process) Kill() {
	if cmd, exited := p.current(); cmd != nil {
		_ = cmd.Process.Kill()
		<-exited
	}
}

// Stop asks the program to end, and kills it if it does not. It reports whether the exit was clean.
func (p *Process) Stop() bool {
	cmd, exited := p.current()
	if cmd == nil {
		return true
	}
	p.Signal(syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
	return cmd.ProcessState.Success()
}

// LogTail returns the end of the program's output.
func (p *Process) LogTail() string {
	log, _ := os.ReadFile(p.LogFile)
	return string(log[max(0, len(log)-logTailBytes):])
}

package servers

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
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
	// Its own group keeps the terminal's Ctrl-C away, so that we choose the order of stopping.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	dismiss, err := killGroupWhenOrphaned(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("watch %s: %w", p.Name, err)
	}

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		dismiss()
		close(exited)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd, p.exited = cmd, exited
	return nil
}

// killGroupWhenOrphaned leaves a shell reading from a pipe that only this process holds open.
// The read ends however we die, kill -9 included.
func killGroupWhenOrphaned(group int) (dismiss func(), err error) {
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

// AwaitReady waits until the probe passes.
func (p *Process) AwaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := p.Probe(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.Exited():
			return fmt.Errorf("%s exited while starting; the end of %s:\n%s", p.Name, p.LogFile, p.LogTail())
		case <-ctx.Done():
			return fmt.Errorf("%s did not come up (see %s): %w", p.Name, p.LogFile, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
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

// ProbeHTTP passes once a URL answers 200.
func ProbeHTTP(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", url, response.Status)
		}
		return nil
	}
}

// LogTail is the last of the program's output.
func (p *Process) LogTail() string {
	log, _ := os.ReadFile(p.LogFile)
	return string(log[max(0, len(log)-logTailBytes):])
}

package metrics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanicked is wrapped by the error that takes the place of a panic.
var ErrPanicked = errors.New("panicked")

// Recover runs work, and turns a panic into an error that is logged and counted. One bad row or message
// must fail its own batch or pass, and not every sale in the process.
func (m *Metrics) Recover(where string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = m.CountPanic(where, cause)
		}
	}()
	return work()
}

// CountPanic logs and counts a panic that has just been recovered, and returns it as an error.
func (m *Metrics) CountPanic(where string, cause any) error {
	m.panics.Inc()
	m.stackLogs.Do(func() {
		m.log.Error("recovered from a panic", "in", where, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	})
	return fmt.Errorf("%s %w: %v", where, ErrPanicked, cause)
}

// Guarded wraps work in Recover, for a caller that will run it on another goroutine.
func (m *Metrics) Guarded(where string, work func() error) func() error {
	return func() error { return m.Recover(where, work) }
}

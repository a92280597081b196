package worker

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/broker"
)

var errFailed = errors.New("failed")

// A harness runs a loop on the fake time of testing/synctest, and keeps its log.
type harness struct {
	env   platform.Env
	began time.Time
	log   bytes.Buffer
}

func onFakeTime(t *testing.T, test func(*testing.T, *harness)) {
	synctest.Test(t, func(t *testing.T) {
		h := &harness{began: time.Now()}
		h.env = platform.NewEnv(slog.New(slog.NewTextHandler(&h.log, nil)))
		test(t, h)
	})
}

// runFor ends the loop's context after a time, and returns when the loop does.
func (h *harness) runFor(t *testing.T, duration time.Duration, loop Loop) {
	ctx, cancel := context.WithTimeout(t.Context(), duration)
	defer cancel()
	loop(ctx)
}

func (h *harness) millis() int64 { return time.Since(h.began).Milliseconds() }

func (h *harness) logged(text string) int { return strings.Count(h.log.String(), text) }

func TestEveryStartsAtOnceAndKeepsItsPaceWithoutCatchingUp(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		passTimes := []time.Duration{300 * time.Millisecond, 2500 * time.Millisecond, 0, 0}
		var starts []int64

		h.runFor(t, 5*time.Second, func(ctx context.Context) {
			Every(ctx, h.env, "test", time.Second, func(ctx context.Context) error {
				starts = append(starts, h.millis())
				return h.env.Sleep(ctx, passTimes[len(starts)-1])
			})
		})

		assert.Equal(t, []int64{0, 1000, 3500, 4500}, starts)
		assert.EqualValues(t, 5000, h.millis(), "it stops when its context ends")
	})
}

func TestEveryLogsASeriesOfFailuresOnceAndSurvivesAPanic(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		passes := 0

		h.runFor(t, 4500*time.Millisecond, func(ctx context.Context) {
			Every(ctx, h.env, "test", time.Second, func(ctx context.Context) error {
				passes++
				switch passes {
				case 1:
					panic("a bad row")
				case 2, 3:
					return errFailed
				case 4:
					return nil
				default:
					return h.env.Sleep(ctx, time.Hour) // Being stopped is no failure.
				}
			})
		})

		assert.Equal(t, 5, passes)
		assert.Equal(t, 1, h.logged("a loop is failing"))
		assert.Equal(t, 1, h.logged("a loop works again"))
	})
}

func TestALoopIsRestartedASecondAfterEachPanicButNotAfterItReturns(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		var starts []int64

		h.runFor(t, time.Minute, RestartOnPanic(h.env, "test", func(context.Context) {
			starts = append(starts, h.millis())
			if len(starts) < 3 {
				panic("a bad row")
			}
		}))

		assert.Equal(t, []int64{0, 1000, 2000}, starts)
	})
}

func TestThePhasesRunSideBySideAndPauseByTheirNumberOfGates(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		gates := [...]int{ledger.Selling: 100, ledger.Upcoming: 100_000}
		var endedAt [len(gates)]int64

		InEachPhase(t.Context(), func(ctx context.Context, phase ledger.Phase) {
			PauseAfterGates(ctx, h.env, gates[phase])
			endedAt[phase] = h.millis()
		})

		assert.Equal(t, [...]int64{ledger.Selling: 300, ledger.Upcoming: 2000}, endedAt)
	})
}

// oneMessage is a Broker that delivers one message, and keeps the handler's error.
type oneMessage struct{ err error }

func (m *oneMessage) Consume(ctx context.Context, consumer broker.Consumer) {
	m.err = consumer.Handle(ctx, [][]byte{nil})
}

func TestAMessageIsUnusableIfItsHandlerPanicsButNotIfItFails(t *testing.T) {
	env := platform.NewEnv(slog.New(slog.DiscardHandler))
	handleWith := func(handle func(context.Context, [][]byte) error) error {
		from := &oneMessage{}
		Consume(t.Context(), env, from, broker.Consumer{Handle: handle})
		return from.err
	}

	assert.ErrorIs(t, handleWith(func(context.Context, [][]byte) error { panic("a bad message") }), broker.ErrUnusable)
	assert.Equal(t, errFailed, handleWith(func(context.Context, [][]byte) error { return errFailed }))
}

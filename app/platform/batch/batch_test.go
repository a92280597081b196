package batch_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/platform/batch"
	"seckill/app/platform/clock"
)

// A doubler is a group whose batches each take a second of synctest's fake time.
type doubler struct {
	*batch.Group[string, int, int]
	batches chan []int
}

var errThirteen = errors.New("a batch began with 13")

func newConfig(maxSize, maxWaiting int, timeout time.Duration) batch.Config {
	return batch.Config{
		MaxSize:    maxSize,
		MaxWaiting: maxWaiting,
		Timeout:    timeout,
		Around:     func(_ int, run func() error) error { return run() },
		Clock:      clock.System,
	}
}

func newDoubler(maxSize, maxWaiting int, timeout time.Duration) doubler {
	batches := make(chan []int, 100)
	double := func(_ context.Context, _ string, inputs []int) ([]int, error) {
		batches <- inputs
		time.Sleep(time.Second)
		if inputs[0] == 13 {
			return nil, errThirteen
		}
		var outputs []int
		for _, input := range inputs {
			outputs = append(outputs, 2*input)
		}
		return outputs, nil
	}
	return doubler{Group: batch.New(newConfig(maxSize, maxWaiting, timeout), double), batches: batches}
}

// call starts a call, and returns once it is waiting.
func (d doubler) call(t *testing.T, key string, input int, wantErr error) {
	go func() {
		output, err := d.Do(context.Background(), key, input)
		if assert.ErrorIs(t, err, wantErr) && err == nil {
			assert.Equal(t, 2*input, output)
		}
	}()
	synctest.Wait()
}

// finish lets every batch run, and returns the inputs of each.
func (d doubler) finish() (batches [][]int) {
	time.Sleep(time.Minute)
	for len(d.batches) > 0 {
		batches = append(batches, <-d.batches)
	}
	return batches
}

func TestLoneCallWaitsForNothingAndLaterOnesGoTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(3, 100, time.Hour)
		d.call(t, "a", 1, nil)
		assert.Len(t, d.batches, 1)
		for input := 2; input <= 6; input++ {
			d.call(t, "a", input, nil)
		}
		d.call(t, "another key", 7, nil)
		assert.Equal(t, [][]int{{1}, {7}, {2, 3, 4}, {5, 6}}, d.finish())
	})
}

func TestErrorReachesOnlyItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(2, 100, time.Hour)
		d.call(t, "a", 1, nil)
		d.call(t, "a", 13, errThirteen)
		d.call(t, "a", 14, errThirteen)
		d.call(t, "a", 15, nil)
		assert.Len(t, d.finish(), 3)
	})
}

func TestFullGroupRefusesAtOnceAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(10, 2, time.Hour)
		d.call(t, "a", 1, nil)
		d.call(t, "b", 2, nil)
		d.call(t, "a", 3, batch.ErrFull)
		assert.Len(t, d.finish(), 2)
		d.call(t, "a", 4, nil)
		assert.Equal(t, [][]int{{4}}, d.finish())
	})
}

func TestBatchThatWaitedTooLongNeverRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(10, 100, time.Second/2)
		d.call(t, "a", 1, nil)
		d.call(t, "a", 2, context.DeadlineExceeded)
		assert.Equal(t, [][]int{{1}}, d.finish())
	})
}

func TestCallerStopsWaitingAtItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(10, 100, time.Hour)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := d.Do(ctx, "a", 1)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Len(t, d.finish(), 1)
	})
}

func TestCallsCanBeAddedFirstAndAwaitedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler(10, 2, time.Hour)
		first, second, third := d.Add("a", 1), d.Add("a", 2), d.Add("a", 3)
		_, err := third.Wait(t.Context())
		assert.ErrorIs(t, err, batch.ErrFull)
		for want, call := range map[int]batch.Call[int]{2: first, 4: second} {
			output, err := call.Wait(t.Context())
			assert.NoError(t, err)
			assert.Equal(t, want, output)
		}
	})
}

func TestCallsGatherDuringAPauseUnlessTheBatchWasFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, starts := time.Now(), make(chan time.Duration, 10)
		config := newConfig(2, 10, time.Hour)
		config.Pause = func() time.Duration { return time.Second }
		group := batch.New(config, func(_ context.Context, _ string, inputs []int) ([]int, error) {
			starts <- time.Since(began)
			return inputs, nil
		})
		for input := range 4 {
			group.Add("a", input)
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		assert.Equal(t, []time.Duration{0, time.Second, time.Second}, []time.Duration{<-starts, <-starts, <-starts})
	})
}

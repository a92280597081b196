package worker

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/ledger"
	"seckill/app/sale"
)

// A backlog stands in for the ledger. Its jobs are numbers, and each can be claimed once.
type backlog struct {
	size, claimed int
	// limits and claimedAt have an element for each claim.
	limits    []int
	claimedAt []int64

	mu        sync.Mutex
	startedAt map[int]int64
}

func (q *backlog) jobs(h *harness, runners int, do func(context.Context, int) error) Jobs[int] {
	q.startedAt = map[int]int64{}
	return Jobs[int]{
		Name: "test", Runners: runners,
		Throttle: func(limit int) int { return limit },
		Claim: func(_ context.Context, claim ledger.Claim) ([]int, error) {
			q.limits = append(q.limits, claim.Limit)
			q.claimedAt = append(q.claimedAt, h.millis())
			var due []int
			for ; q.claimed < q.size && len(due) < claim.Limit; q.claimed++ {
				due = append(due, q.claimed)
			}
			return due, nil
		},
		Do: func(ctx context.Context, job *int) error {
			q.mu.Lock()
			q.startedAt[*job] = h.millis()
			q.mu.Unlock()
			return do(ctx, *job)
		},
		OrderID: func(job *int) sale.OrderID { return sale.OrderID(strconv.Itoa(*job)) },
	}
}

func (h *harness) runJobs(t *testing.T, duration time.Duration, jobs Jobs[int]) {
	h.runFor(t, duration, func(ctx context.Context) { jobs.Run(ctx, h.env) })
}

func succeed(context.Context, int) error { return nil }

func TestClaimsGrowWhileJobsGoQuickly(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 2500}

		h.runJobs(t, JobInterval/2, q.jobs(h, 200, succeed))

		assert.Equal(t, []int{200, 400, 800, 1000, 1000}, q.limits)
		assert.Len(t, q.startedAt, 2500)
	})
}

func TestClaimsShrinkWhenJobsTurnSlow(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 100}
		slowFromTheFourthClaim := func(ctx context.Context, job int) error {
			if job < 1+2+4 {
				return nil
			}
			return h.env.Sleep(ctx, 100*time.Millisecond)
		}

		h.runJobs(t, 750*time.Millisecond, q.jobs(h, 1, slowFromTheFourthClaim))

		assert.Equal(t, []int{1, 2, 4, 8, 2}, q.limits[:5])
	})
}

func TestAThrottledClaimEndsThePass(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 10_000}
		jobs := q.jobs(h, 300, succeed)
		jobs.Throttle = ThrottleInRush(func() int { return rushSize })

		h.runJobs(t, 500*time.Millisecond, jobs)

		assert.Equal(t, []int{200, 200, 200}, q.limits)
		assert.Equal(t, []int64{0, 200, 400}, q.claimedAt)
	})
}

func TestAJobThatHangsDelaysOnlyItsOwnRunnerUntilItsTimeout(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 5}
		var timedOutAt int64

		h.runJobs(t, time.Minute, q.jobs(h, 2, func(ctx context.Context, job int) error {
			if job == 0 {
				<-ctx.Done()
				timedOutAt = h.millis()
			}
			return ctx.Err()
		}))

		assert.Equal(t, map[int]int64{0: 0, 1: 0, 2: 0, 3: 0, 4: 0}, q.startedAt)
		assert.Equal(t, JobTimeout.Milliseconds(), timedOutAt)
	})
}

func TestAJobThatCouldNotEndWithinItsLeaseIsNotStarted(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 4}

		h.runJobs(t, time.Minute, q.jobs(h, 1, func(ctx context.Context, _ int) error {
			return h.env.Sleep(ctx, startWithin*3/2)
		}))

		assert.Equal(t, map[int]int64{0: 0, 3: 3000}, q.startedAt, "jobs 1 and 2 wait for their lease to end")
	})
}

func TestARunnerPausesAfterAFailureOrAPanicAndWarnsOnce(t *testing.T) {
	onFakeTime(t, func(t *testing.T, h *harness) {
		q := &backlog{size: 2}

		h.runJobs(t, 10*time.Second, q.jobs(h, 1, func(_ context.Context, job int) error {
			if job == 0 {
				panic("a bad row")
			}
			return errFailed
		}))

		assert.Equal(t, map[int]int64{0: 0, 1: 1000}, q.startedAt)
		assert.Equal(t, 1, h.logged("a call failed"))
	})
}

func TestOnlyARushLowersALimit(t *testing.T) {
	waiting := rushSize - 1
	throttle := ThrottleInRush(func() int { return waiting })
	assert.Equal(t, 1000, throttle(1000))

	waiting++
	assert.Equal(t, 200, throttle(1000))
	assert.Equal(t, 16, throttle(16))
}

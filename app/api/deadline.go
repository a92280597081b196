package api

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/checkout"
)

const deadlineGrain = 50 * time.Millisecond

// A moment is the requests that begin within one grain of time.
type moment struct {
	began    time.Time
	deadline context.Context //nolint:containedctx // it is what they share
	release  context.CancelFunc
}

var currentMoment atomic.Pointer[moment]

// answering bounds a request's work, which a client that hangs up does not stop halfway.
// The requests of one moment share their deadline, so that a crowd does not cost a timer each.
func answering(c echo.Context) context.Context {
	x := exchangeOf(c)
	if x.moment == nil {
		x.moment = thisMoment()
	}
	return x.moment.deadline
}

func thisMoment() *moment {
	m := currentMoment.Load()
	if m == nil || time.Since(m.began) > deadlineGrain {
		m = &moment{began: time.Now()}
		m.deadline, m.release = context.WithTimeout(context.Background(), checkout.AnswerTimeout) // its timer releases it
		currentMoment.Store(m)
	}
	return m
}

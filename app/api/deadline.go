package api

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/platform"
)

const deadlineGrain = 50 * time.Millisecond

// A moment is the requests that begin within one grain of time.
type moment struct {
	began    time.Time
	deadline context.Context //nolint:containedctx // it is what they share
	release  context.CancelFunc
	// request has only the deadline. Copying it is the one way to give a request a context without an allocation.
	request *http.Request
}

var currentMoment atomic.Pointer[moment]

// requestContext bounds a request's work, which a client that hangs up does not stop halfway.
// The requests of one moment share their deadline, so that a crowd does not cost a timer each.
func requestContext(c echo.Context) context.Context { return c.Request().Context() }

func thisMoment() *moment {
	m := currentMoment.Load()
	if m == nil || time.Since(m.began) > deadlineGrain {
		m = &moment{began: time.Now()}
		m.deadline, m.release = context.WithTimeout(context.Background(), platform.RequestTimeout) // its timer releases it
		m.request = new(http.Request).WithContext(m.deadline)
		currentMoment.Store(m)
	}
	return m
}

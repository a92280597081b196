package httpserver

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
)

// deadlineSharedFor is how long one deadline is given to new requests. A request's timeout may be this much short.
const deadlineSharedFor = 50 * time.Millisecond

// deadlines gives one context to all requests that begin at about the same time, so that a crowd does not cost
// a timer for each request.
type deadlines struct {
	timeout time.Duration
	latest  atomic.Pointer[sharedDeadline]
}

type sharedDeadline struct {
	createdAt time.Time
	// template has only its context set. Copying it is the only way to give a request a context with no allocation.
	template *http.Request
	// cancel is never called, since nobody knows which request is the last. The timeout frees the context.
	cancel context.CancelFunc
}

// template returns an empty request whose context has the current deadline. The caller must not change it.
func (d *deadlines) template() *http.Request {
	if latest := d.latest.Load(); latest != nil && time.Since(latest.createdAt) <= deadlineSharedFor {
		return latest.template
	}
	now := time.Now()
	ctx, cancel := context.WithDeadline(context.Background(), now.Add(d.timeout))
	template := new(http.Request).WithContext(ctx)
	d.latest.Store(&sharedDeadline{createdAt: now, template: template, cancel: cancel})
	return template
}

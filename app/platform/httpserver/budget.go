package httpserver

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// SmallResponseBytes is the size up to which a response's memory is not counted.
const SmallResponseBytes = 16 << 10

const (
	maxBuildingBytes = 32 << 20
	maxSendingBytes  = 64 << 20
	// slowAfter is how long a client may take to read a large response while others need its memory.
	slowAfter = 2 * time.Second
)

// ErrNoMemory means that other large responses are using all the memory that is allowed for them.
var ErrNoMemory = errors.New("too many large responses are under way")

// A Payload is the body of a response. Its memory counts once, however many connections are sending it.
type Payload struct {
	Data []byte
	// senders is guarded by the budget's lock.
	senders int
}

// A budget bounds the memory of a server's large responses. Building and sending have a limit each, so that slow
// clients cannot hold up a list that turns out to be short.
type budget struct {
	building *semaphore.Weighted

	mu sync.Mutex
	// free is the number of bytes that are left for sending.
	free int
	// transfers holds each *transfer, oldest first.
	transfers list.List
}

// A transfer is one connection's sending of a payload.
type transfer struct {
	payload *Payload
	to      *conn
	began   time.Time
	// element is nil once the transfer has ended.
	element *list.Element
}

func newBudget() *budget {
	return &budget{building: semaphore.NewWeighted(maxBuildingBytes), free: maxSendingBytes}
}

func (b *budget) reserve(ctx context.Context, size int) (release func(), err error) {
	if size <= SmallResponseBytes {
		return func() {}, nil
	}
	weight := int64(min(size, maxBuildingBytes))
	if err := b.building.Acquire(ctx, weight); err != nil {
		return nil, ErrNoMemory
	}
	return func() { b.building.Release(weight) }, nil
}

// startSending counts a payload until finishSending, and disconnects slow clients if it needs their memory.
// It never waits, since a payload that waited would take its memory all the same.
func (b *budget) startSending(to *conn, payload *Payload) error {
	size := len(payload.Data)
	if size <= SmallResponseBytes {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if payload.senders == 0 {
		// A payload takes at most half of what is free, so the largest cannot keep out ordinary ones.
		for size > b.free/2 {
			if !b.dropSlowest() {
				return ErrNoMemory
			}
		}
		b.free -= size
	}
	payload.senders++
	to.transfer = &transfer{payload: payload, to: to, began: time.Now()}
	to.transfer.element = b.transfers.PushBack(to.transfer)
	return nil
}

// finishSending is called by the goroutine that wrote the response, whether or not the write succeeded.
func (b *budget) finishSending(to *conn) {
	if to.transfer == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end(to.transfer)
	to.transfer = nil
}

// dropSlowest disconnects the client of the oldest transfer, if that is slow.
func (b *budget) dropSlowest() (dropped bool) {
	if b.transfers.Len() == 0 {
		return false
	}
	oldest := b.transfers.Front().Value.(*transfer)
	if time.Since(oldest.began) < slowAfter {
		return false
	}
	b.end(oldest)
	go oldest.to.abort() // Closing waits for the blocked write to return.
	return true
}

func (b *budget) end(t *transfer) {
	if t.element == nil {
		return
	}
	b.transfers.Remove(t.element)
	t.element = nil
	t.payload.senders--
	if t.payload.senders == 0 {
		b.free += len(t.payload.Data)
	}
}

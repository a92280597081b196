package catalog

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"
)

const (
	// A page is read pageStep entries at a time. That is the API's default page size, so a default page costs
	// one query and is never cut short.
	pageStep = 100
	// A page is cut short once it is larger than fullPageBytes.
	fullPageBytes = 2 << 20
	// maxLongPages bounds the pages of several steps that are read at once. Between its steps a page holds memory
	// but no connection, so the size of the pool would not bound them.
	maxLongPages = 2
)

// A Page is a part of a list. It may have fewer entries than were asked for, and yet have more after it.
type Page[Entry any] struct {
	Entries []Entry
	HasMore bool
	size    int
}

// Size is about how many bytes of memory the entries take.
func (p *Page[Entry]) Size() int { return p.size }

func (p *Page[Entry]) add(entries []Entry, sizeOf func(*Entry) int) {
	p.Entries = append(p.Entries, entries...)
	for i := range entries {
		p.size += sizeOf(&entries[i])
	}
}

func (p *Page[Entry]) isFull() bool { return p.size >= fullPageBytes }

// readPage reads up to limit entries. Each call of read is given the last entry so far, which is nil at first.
func readPage[Entry any](
	ctx context.Context, longPages *semaphore.Weighted, limit int,
	sizeOf func(*Entry) int, read func(last *Entry, limit int) ([]Entry, error),
) (Page[Entry], error) {
	if limit > pageStep {
		if err := longPages.Acquire(ctx, 1); err != nil {
			return Page[Entry]{}, err
		}
		defer longPages.Release(1)
	}
	var page Page[Entry]
	var last *Entry
	for {
		step := min(pageStep, limit-len(page.Entries))
		entries, err := read(last, step+1) // The extra entry shows whether the list goes on.
		if err != nil {
			return Page[Entry]{}, err
		}
		page.add(entries[:min(step, len(entries))], sizeOf)
		page.HasMore = len(entries) > step
		if !page.HasMore || len(page.Entries) == limit || page.isFull() {
			return page, nil
		}
		last = &page.Entries[len(page.Entries)-1]
	}
}

// PageByID reads the values of a page of ids, in their order, with nil for each that is missing.
// HasMore is set if the page was cut short.
func PageByID[ID, Value any](
	ctx context.Context, ids []ID, sizeOf func(*Value) int, read func(context.Context, []ID) ([]*Value, error),
) (Page[*Value], error) {
	sizeOrZero := func(value **Value) int {
		if *value == nil {
			return 0
		}
		return sizeOf(*value)
	}
	var page Page[*Value]
	for step := range slices.Chunk(ids, pageStep) {
		if page.isFull() {
			page.HasMore = true
			break
		}
		values, err := read(ctx, step)
		if err != nil {
			return Page[*Value]{}, err
		}
		page.add(values, sizeOrZero)
	}
	return page, nil
}

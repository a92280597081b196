// Package drawcheck recomputes a draw from its public record.
package drawcheck

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"seckill/app/line/lineindex"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	pageSize = 10_000
	// An entry that seems to have been skipped is read again for two seconds. It may be about to be served,
	// or the process that responded may be a little behind.
	maxRereads     = 8
	rereadInterval = 250 * time.Millisecond
)

// ErrNotDrawn means that there is nothing to check yet.
var ErrNotDrawn = errors.New("the draw has not been held yet")

// A Reader returns the entries of a draw's record that follow a rank.
type Reader func(afterRank, limit int) (openapi.DrawRecord, error)

// From reads a sale's record through the API.
func From(ctx context.Context, client *openapi.Client, saleID string, editors ...openapi.RequestEditorFn) Reader {
	return func(afterRank, limit int) (openapi.DrawRecord, error) {
		params := &openapi.GetDrawParams{Limit: &limit, StartingAfter: new(strconv.Itoa(afterRank))}
		return openapi.Decode[openapi.DrawRecord](client.GetDraw(ctx, saleID, params, editors...))
	}
}

// A Result is a draw's record, with the problems that were found in it.
type Result struct {
	openapi.Draw
	Entries []openapi.DrawEntry
	// Served counts the entries that have had an order. Barred and Left count the entries ahead of a served one
	// that the shop says it barred, or that left. The record cannot prove either.
	Served, Barred, Left int
	Problems             []string
}

// Verify checks that the seed matches the commitment, and that the entries are in the order that the seed gives.
// It also checks that nobody was served while someone ahead, who wants no more units of the item, still waits.
func Verify(read Reader) (*Result, error) {
	result := &Result{}
	if err := result.readAll(read); err != nil {
		return nil, err
	}
	result.checkOrder()
	return result, result.checkNobodySkipped(read)
}

func (r *Result) readAll(read Reader) error {
	for {
		page, err := read(len(r.Entries), pageSize)
		if err != nil {
			return err
		}
		if page.Draw.Seed == "" {
			return ErrNotDrawn
		}
		drawChanged := len(r.Entries) > 0 && page.Draw != r.Draw
		neverEnds := (page.HasMore && len(page.Data) == 0) || len(r.Entries) > sale.MaxEntries
		if drawChanged || neverEnds {
			return errors.New("the pages of the record do not fit together")
		}

		r.Draw = page.Draw
		r.Entries = append(r.Entries, page.Data...)
		if page.HasMore {
			continue
		}
		if len(r.Entries) != page.Size {
			r.addProblem("the record says that it has %d entries, and lists %d", page.Size, len(r.Entries))
		}
		return nil
	}
}

func (r *Result) addProblem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Result) checkOrder() {
	bits, err := hex.DecodeString(r.Seed)
	if err != nil || len(bits) != len(sale.Seed{}) {
		r.addProblem("the seed is not 32 bytes in hexadecimal")
		return
	}
	seed := sale.Seed(bits)
	if commitment := seed.Commitment(); hex.EncodeToString(commitment[:]) != r.Commitment {
		r.addProblem("the seed is not the one that the sale committed to")
	}
	tickets := make([]sale.Ticket, len(r.Entries))
	for i, entry := range r.Entries {
		tickets[i], err = sale.ParseTicket(entry.Ticket)
		isRepeat := i > 0 && tickets[i] == tickets[i-1]
		if err != nil || entry.Rank != i+1 || isRepeat {
			r.addProblem("entry %d is malformed, or repeats the one before", i+1)
			return
		}
	}
	for rank, i := range lineindex.Shuffle(seed, tickets) {
		if i != rank {
			r.addProblem("rank %d belongs to ticket %s, and was given to %s", rank+1, tickets[i], tickets[rank])
			return
		}
	}
}

// checkNobodySkipped walks from the last entry to the first, and counts Served, Barred and Left as it goes.
func (r *Result) checkNobodySkipped(read Reader) error {
	largestServedBehind := map[string]int64{} // quantities, by SKU
	for i := range slices.Backward(r.Entries) {
		entry := &r.Entries[i]
		servedBehind := largestServedBehind[entry.SKU]
		if entry.Quantity <= servedBehind {
			if err := r.rereadWhileWaiting(read, i); err != nil {
				return err
			}
			if entry.Status == sale.EntryWaiting {
				r.addProblem("ticket %q at rank %d still waits, though someone behind it was served",
					entry.Ticket, entry.Rank)
				return nil
			}
		}

		switch {
		case entry.Status == sale.EntryOrdered:
			r.Served++
			largestServedBehind[entry.SKU] = max(servedBehind, entry.Quantity)
		case entry.Status == sale.EntryBarred && servedBehind > 0:
			r.Barred++
		case entry.Status != sale.EntryWaiting && servedBehind > 0:
			r.Left++
		}
	}
	return nil
}

// rereadWhileWaiting reads the entry at an index again, until it stops waiting or the tries run out.
func (r *Result) rereadWhileWaiting(read Reader, index int) error {
	for try := 0; try <= maxRereads && r.Entries[index].Status == sale.EntryWaiting; try++ {
		if try > 0 {
			time.Sleep(rereadInterval)
		}
		if err := r.rereadUpTo(read, index+1); err != nil {
			return err
		}
	}
	return nil
}

// rereadUpTo updates the statuses of the page of entries that ends at a rank.
func (r *Result) rereadUpTo(read Reader, rank int) error {
	from := max(0, rank-pageSize)
	page, err := read(from, rank-from)
	for i, entry := range page.Data[:min(len(page.Data), rank-from)] {
		r.Entries[from+i].Status = entry.Status
	}
	return err
}

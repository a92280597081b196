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
	// A suspect is read again for two seconds, since it may be about to be served, or a process may be a little behind.
	rereadings    = 8
	rereadingsGap = 250 * time.Millisecond
)

// ErrNotDrawn means that there is nothing to check yet.
var ErrNotDrawn = errors.New("the draw has not been held yet")

// A Reader returns the entries of a draw's record that follow a rank.
type Reader func(afterRank, limit int) (openapi.DrawRecord, error)

// From reads a sale's record through the API.
func From(ctx context.Context, client *openapi.Client, saleID string, editors ...openapi.RequestEditorFn) Reader {
	return func(afterRank, limit int) (openapi.DrawRecord, error) {
		params := &openapi.GetDrawParams{Limit: &limit, StartingAfter: new(strconv.Itoa(afterRank))}
		return openapi.Answer[openapi.DrawRecord](client.GetDraw(ctx, saleID, params, editors...))
	}
}

// A Result is a record, and what is wrong with it.
type Result struct {
	openapi.Draw
	Entries []openapi.DrawEntry
	// Served counts the entries that have had an order. Barred and Left count those ahead of one who has, for which
	// there is only the shop's word.
	Served, Barred, Left int
	Problems             []string
}

// Verify checks that the seed is the one committed to, that the entries are in the order that it gives them,
// and that nobody was served while someone ahead, who wanted no more of the item, still waits.
func Verify(read Reader) (*Result, error) {
	result, size := &Result{}, 0
	for more := true; more; {
		page, err := read(len(result.Entries), pageSize)
		switch {
		case err != nil:
			return nil, err
		case page.Draw.Seed == "":
			return nil, ErrNotDrawn
		case len(result.Entries) > 0 && page.Draw != result.Draw, page.HasMore && len(page.Data) == 0, len(result.Entries) > sale.MaxEntries:
			return nil, errors.New("the pages of the record do not fit together")
		}
		result.Draw, result.Entries, size, more = page.Draw, append(result.Entries, page.Data...), page.Size, page.HasMore
	}
	if len(result.Entries) != size {
		result.complain("the record says that it has %d entries, and lists %d", size, len(result.Entries))
	}
	result.checkOrder()
	return result, result.checkTurns(read)
}

func (r *Result) complain(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Result) checkOrder() {
	bits, err := hex.DecodeString(r.Seed)
	if err != nil || len(bits) != len(sale.Seed{}) {
		r.complain("the seed is not 32 bytes in hexadecimal")
		return
	}
	seed := sale.Seed(bits)
	if commitment := seed.Commitment(); hex.EncodeToString(commitment[:]) != r.Commitment {
		r.complain("the seed is not the one that the sale committed to")
	}
	tickets := make([]sale.Ticket, len(r.Entries))
	for i, entry := range r.Entries {
		if tickets[i], err = sale.ParseTicket(entry.Ticket); err != nil || entry.Rank != i+1 || i > 0 && tickets[i] == tickets[i-1] {
			r.complain("entry %d is malformed, or repeats the one before", i+1)
			return
		}
	}
	for rank, i := range lineindex.Shuffle(seed, tickets) {
		if i != rank {
			r.complain("rank %d belongs to ticket %s, and was given to %s", rank+1, tickets[i], tickets[rank])
			return
		}
	}
}

func (r *Result) checkTurns(read Reader) error {
	mostServedBehind := map[string]int64{}
	for i := range slices.Backward(r.Entries) {
		entry := &r.Entries[i]
		for tries := 0; entry.Status == sale.EntryWaiting && entry.Quantity <= mostServedBehind[entry.SKU]; tries++ {
			if tries > rereadings {
				r.complain("ticket %q at rank %d still waits, though someone behind it was served", entry.Ticket, entry.Rank)
				return nil
			}
			time.Sleep(time.Duration(min(tries, 1)) * rereadingsGap)
			if err := r.rereadUpTo(read, i+1); err != nil {
				return err
			}
		}
		switch behind := mostServedBehind[entry.SKU]; {
		case entry.Status == sale.EntryOrdered:
			r.Served, mostServedBehind[entry.SKU] = r.Served+1, max(behind, entry.Quantity)
		case entry.Status == sale.EntryBarred && behind > 0:
			r.Barred++
		case entry.Status != sale.EntryWaiting && behind > 0:
			r.Left++
		}
	}
	return nil
}

func (r *Result) rereadUpTo(read Reader, rank int) error {
	from := max(0, rank-pageSize)
	again, err := read(from, rank-from)
	for i, now := range again.Data[:min(len(again.Data), rank-from)] {
		r.Entries[from+i].Status = now.Status
	}
	return err
}

package lineindex_test

import (
	"bytes"
	"crypto/sha256"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/line/lineindex"
	"seckill/app/sale"
)

func randomTickets(source *rand.ChaCha8, count int) []sale.Ticket {
	tickets := make([]sale.Ticket, count)
	for i := range tickets {
		_, _ = source.Read(tickets[i][:])
	}
	return tickets
}

func TestShuffleIsWhatTheManualSays(t *testing.T) {
	seed := sale.Seed{1, 2, 3}
	tickets := randomTickets(rand.NewChaCha8([32]byte{}), 500)
	for i := range 50 {
		copy(tickets[i][:8], tickets[0][:8]) // The first eight bytes must not always decide.
	}
	var sorted [][]byte
	for i := range tickets {
		sorted = append(sorted, tickets[i][:])
	}
	slices.SortFunc(sorted, bytes.Compare)
	list := sha256.Sum256(bytes.Join(sorted, nil))
	key := func(ticket []byte) []byte {
		sum := sha256.Sum256(slices.Concat(seed[:], list[:], ticket))
		return sum[:]
	}
	slices.SortFunc(sorted, func(a, b []byte) int { return bytes.Compare(key(a), key(b)) })

	for rank, i := range lineindex.Shuffle(seed, tickets) {
		require.Equal(t, sorted[rank], tickets[i][:])
	}
}

package line

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"seckill/app/sale"
)

// Shuffle returns the indexes of the tickets in drawn order: ascending by SHA-256(seed, list, ticket), where list is
// the SHA-256 of all the tickets in ascending order. So the result does not depend on who came first, and even
// someone who knows the seed cannot tell it until the last entry is in. Published draws depend on this staying as it is.
func Shuffle(seed sale.Seed, tickets []sale.Ticket) []int {
	list := sha256.New()
	for _, i := range ascending(len(tickets), func(i int) []byte { return tickets[i][:] }) {
		list.Write(tickets[i][:])
	}
	prefix := slices.Grow(list.Sum(seed[:]), len(sale.Ticket{}))
	var key [sha256.Size]byte
	return ascending(len(tickets), func(i int) []byte {
		key = sha256.Sum256(append(prefix, tickets[i][:]...))
		return key[:]
	})
}

// ascending sorts indexes by random keys. It keeps only their first eight bytes, which nearly always decide.
func ascending(count int, key func(i int) []byte) []int {
	type keyed struct {
		head  uint64
		index int
	}
	all := make([]keyed, count)
	for i := range all {
		all[i] = keyed{binary.BigEndian.Uint64(key(i)), i}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(bytes.Clone(key(a.index)), key(b.index))
	})
	indexes := make([]int, count)
	for i := range all {
		indexes[i] = all[i].index
	}
	return indexes
}

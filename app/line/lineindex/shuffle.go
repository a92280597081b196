package lineindex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"seckill/app/sale"
)

// Shuffle returns the indexes of the tickets in drawn order. Published draws depend on this
// algorithm, so it must never change.
//
// The order is ascending by SHA-256(seed, list, ticket), where list is the SHA-256 of all the
// tickets in ascending order. So the result does not depend on who came first, and even someone who
// knows the seed cannot predict the result until the last entry is in.
func Shuffle(seed sale.Seed, tickets []sale.Ticket) []int {
	list := sha256.New()
	for _, i := range sortedIndexes(len(tickets), func(i int) []byte { return tickets[i][:] }) {
		list.Write(tickets[i][:])
	}
	// The spare capacity lets each ticket be appended without an allocation.
	prefix := slices.Grow(list.Sum(seed[:]), len(sale.Ticket{}))
	var key [sha256.Size]byte
	return sortedIndexes(len(tickets), func(i int) []byte {
		key = sha256.Sum256(append(prefix, tickets[i][:]...))
		return key[:]
	})
}

// sortedIndexes sorts the indexes from 0 to count-1 by their keys. It keeps only the first eight bytes
// of each key. The keys are random, so those bytes nearly always decide.
func sortedIndexes(count int, key func(i int) []byte) []int {
	type keyed struct {
		prefix uint64
		index  int
	}
	all := make([]keyed, count)
	for i := range all {
		all[i] = keyed{prefix: binary.BigEndian.Uint64(key(i)), index: i}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		keyOfA := bytes.Clone(key(a.index)) // The next call may reuse the buffer.
		return bytes.Compare(keyOfA, key(b.index))
	})
	indexes := make([]int, count)
	for i := range all {
		indexes[i] = all[i].index
	}
	return indexes
}

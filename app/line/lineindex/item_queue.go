package lineindex

// blockSize makes a position cost at most about two thousand additions in a line of a million.
const blockSize = 1024

// An itemQueue is one item's part of the line. A closed entry stays in it, so offsets never change.
type itemQueue struct {
	sku string
	// numbers and quantities are indexed by offset. The quantity of a closed entry is zero.
	numbers    []int32
	quantities []int32
	// front is the offset of the first waiting entry.
	front int

	waitingByBlock    []int32
	waitingByQuantity map[int32]int
}

func newItemQueue(sku string) *itemQueue {
	return &itemQueue{sku: sku, waitingByQuantity: map[int32]int{}}
}

// push adds an entry at the back.
func (q *itemQueue) push(number, quantity int32) (offset int) {
	offset = len(q.numbers)
	q.numbers = append(q.numbers, number)
	q.quantities = append(q.quantities, quantity)
	if offset%blockSize == 0 {
		q.waitingByBlock = append(q.waitingByBlock, 0)
	}
	q.waitingByBlock[offset/blockSize]++
	q.waitingByQuantity[quantity]++
	return offset
}

func (q *itemQueue) remove(offset int) {
	quantity := q.quantities[offset]
	q.quantities[offset] = 0
	q.waitingByBlock[offset/blockSize]--
	q.waitingByQuantity[quantity]--
	if q.waitingByQuantity[quantity] == 0 {
		delete(q.waitingByQuantity, quantity)
	}
	for q.front < len(q.quantities) && q.quantities[q.front] == 0 {
		q.front++
	}
}

// countAhead counts the waiting entries before an offset: whole blocks first, and then one by one.
func (q *itemQueue) countAhead(offset int) int64 {
	block := offset / blockSize
	var ahead int32
	for _, waiting := range q.waitingByBlock[:block] {
		ahead += waiting
	}
	for _, quantity := range q.quantities[block*blockSize : offset] {
		ahead += min(1, quantity)
	}
	return int64(ahead)
}

func (q *itemQueue) minWanted() int64 {
	var least int32
	for quantity := range q.waitingByQuantity {
		if least == 0 || quantity < least {
			least = quantity
		}
	}
	return int64(least)
}

func (q *itemQueue) firstWaiting(units int64, limit int) (numbers []int64) {
	if q.minWanted() > units {
		return nil // Nobody can be served, so do not scan the whole queue.
	}
	for offset := q.front; offset < len(q.quantities) && len(numbers) < limit; offset++ {
		quantity := int64(q.quantities[offset])
		if quantity > 0 && quantity <= units {
			numbers = append(numbers, int64(q.numbers[offset]))
		}
	}
	return numbers
}

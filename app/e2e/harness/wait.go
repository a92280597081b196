package harness

import (
	"sync"
	"testing"
	"time"
)

// Timeout is how long a test waits for a response or a condition.
const Timeout = 30 * time.Second

// Never is a duration that no test outlasts.
const Never = 24 * time.Hour

// SafeWindowSeconds is a payment window that outlasts the recording of an order. Tests without the sweeper need it,
// because a timeout message expires only the orders that are already in MySQL.
const SafeWindowSeconds = 4

// Eventually waits until a condition holds. It polls on the test's goroutine, so the condition may fail the test.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Concurrently sends n requests at once, and counts their responses by status.
func Concurrently(n int, do func(i int) Response) map[int]int {
	statuses := make([]int, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { statuses[i] = do(i).Status })
	}
	group.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	return counts
}

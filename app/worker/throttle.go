package worker

const (
	// rushSize is how many waiting requests make a rush.
	rushSize = 64
	// claimInRush allows each loop a thousand jobs a second.
	claimInRush = 200
)

// A Throttle lowers the number of jobs that a loop may claim. A short claim also ends the loop's pass.
type Throttle func(limit int) int

// ThrottleInRush slows the loops down while many requests are waiting. Jobs can catch up later, and shoppers cannot.
func ThrottleInRush(waiting func() int) Throttle {
	return func(limit int) int {
		if waiting() >= rushSize {
			return min(limit, claimInRush)
		}
		return limit
	}
}

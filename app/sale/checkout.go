package sale

import "time"

// A Checkout is the provider's response that tells a shopper's app how to go on with a payment.
type Checkout struct {
	URL string
	// Params is a JSON value for an in-app wallet, or empty.
	Params []byte
	// Session is the provider's id for a checkout that can be used again until ExpiresAt. We must
	// close that session.
	Session   string
	ExpiresAt time.Time
}

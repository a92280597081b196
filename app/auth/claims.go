package auth

import (
	"bytes"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"seckill/app/sale"
)

const (
	// notBeforeLeeway accepts a token that an issuer with a fast clock has just made. There is no
	// leeway for exp, because a token that ends a moment early is simply renewed.
	notBeforeLeeway = time.Minute
	// maxClaimsBytes bounds the names of a token's true claims. The entries of a line store those
	// names, and one statement writes a thousand entries.
	maxClaimsBytes = 8 << 10
	// maxUnixSeconds keeps any exp or nbf within what a time.Time can hold.
	maxUnixSeconds = 1 << 40
)

// commonClaims are read from every JWT. The times are not jwt.NumericDate, which would also accept
// a number in quotes, and overflows on a very large one.
type commonClaims struct {
	Subject   string  `json:"sub"`
	Expires   float64 `json:"exp"`
	NotBefore float64 `json:"nbf"`
}

func (c *commonClaims) validFrom() time.Time { return unixTime(c.NotBefore).Add(-notBeforeLeeway) }

func (c *commonClaims) validUntil() time.Time { return unixTime(c.Expires) }

func unixTime(seconds float64) time.Time {
	seconds = min(max(seconds, -maxUnixSeconds), maxUnixSeconds)
	return time.Unix(int64(math.Floor(seconds)), 0)
}

// newIdentity applies seckill's own limits to a token whose signature and times have been checked.
func newIdentity(source sale.Source, claims *commonClaims, payload []byte) (Identity, error) {
	if claims.Subject == "" || len(claims.Subject) > sale.MaxShopperIDBytes {
		return Identity{}, errSubject
	}
	names := findTrueClaims(payload)
	if len(names) > maxClaimsBytes {
		return Identity{}, errTooManyClaims
	}
	shopper := sale.Shopper{Source: source, ID: claims.Subject}
	return Identity{Shopper: shopper, Claims: names, Expires: claims.validUntil()}, nil
}

// findTrueClaims also accepts the string "true", which is how some identity providers write flags.
func findTrueClaims(payload []byte) sale.Claims {
	if !bytes.Contains(payload, []byte("true")) {
		return ""
	}
	var all map[string]jsontext.Value
	_ = json.Unmarshal(payload, &all) // The payload has been parsed once already.
	var names []string
	for name, value := range all {
		if string(value) == "true" || string(value) == `"true"` {
			names = append(names, name)
		}
	}
	return sale.NewClaims(names)
}

package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"slices"
	"sync"
	"time"

	"seckill/app/sale"
)

// verifyHS256 does not use golang-jwt, because it runs on every request and the library's general
// parser costs a seventh of a sold-out response. BenchmarkHS256 compares the two, and
// FuzzShopperToken checks that the library accepts every token that this function accepts.
func (v *Verifier) verifyHS256(token splitJWT, source sale.Source, now time.Time) (Identity, error) {
	signature, err := base64.RawURLEncoding.DecodeString(token.signature)
	if err != nil {
		return Identity{}, errMalformed
	}
	matches := func(key *hmacKey) bool { return key.verify([]byte(token.signed), signature) }
	if !slices.ContainsFunc(v.hmacKeys[source], matches) {
		return Identity{}, errSignature
	}

	var claims commonClaims
	payload, err := decodeSegment(token.payload, &claims)
	switch {
	case err != nil:
		return Identity{}, errClaims
	case claims.Expires == 0:
		return Identity{}, errNoExpiry
	case !now.Before(claims.validUntil()):
		return Identity{}, errExpired
	case now.Before(claims.validFrom()):
		return Identity{}, errNotYetValid
	}
	return newIdentity(source, &claims, payload)
}

// An hmacKey reuses its keyed hashes, which cost more to set up than to run.
type hmacKey struct{ macs sync.Pool }

func newHMACKey(secret []byte) *hmacKey {
	return &hmacKey{macs: sync.Pool{New: func() any { return hmac.New(sha256.New, secret) }}}
}

// verify overwrites text, to save an allocation.
func (k *hmacKey) verify(text, signature []byte) bool {
	mac := k.macs.Get().(hash.Hash)
	defer k.macs.Put(mac)
	mac.Reset()
	mac.Write(text)
	return hmac.Equal(mac.Sum(text[:0]), signature)
}

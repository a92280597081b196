package auth

import (
	"crypto/sha256"
	"crypto/subtle"
)

// Access is what an operator's key allows.
type Access string

// The kinds of access.
const (
	Read  Access = "read"
	Write Access = "write"
)

type operatorKey struct {
	digest [sha256.Size]byte
	access Access
}

// Operator returns what the header's key allows.
func (v *Verifier) Operator(header string) (Access, error) {
	key, err := parseBearer(header)
	if err != nil {
		return "", err
	}
	// Digests are compared, so that the time taken does not reveal even the key's length.
	digest := sha256.Sum256([]byte(key))
	for _, known := range v.operatorKeys {
		if subtle.ConstantTimeCompare(digest[:], known.digest[:]) == 1 {
			return known.access, nil
		}
	}
	return "", errNotAdminKey
}

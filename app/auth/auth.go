// Package auth says who is calling: a shopper by their token, or an operator by the admin key.
package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync/atomic"
	"time"

	"seckill/app/sale"
)

// testKeyID marks the tokens of rehearsals. Their key comes from the admin key, so an operator
// can play a crowd without being able to pass for a real shopper.
const testKeyID = "seckill-rehearsal"

// Config holds the secrets. There are two of a kind while one is being replaced, and an empty one is not set.
type Config struct{ AdminKeys, JWTSecrets []string }

// A Verifier checks the Authorization header.
type Verifier struct {
	adminDigests [][sha256.Size]byte
	keys         map[sale.Source][]*key
	// lastIssuer spares nearly every token the parsing of its header, which one issuer never varies.
	lastIssuer atomic.Pointer[issuer]
}

// NewVerifier returns a verifier for these secrets.
func NewVerifier(config Config) *Verifier {
	v := &Verifier{keys: map[sale.Source][]*key{}}
	for _, adminKey := range config.AdminKeys {
		if adminKey != "" {
			v.adminDigests = append(v.adminDigests, sha256.Sum256([]byte(adminKey)))
			v.keys[sale.SourceTest] = append(v.keys[sale.SourceTest], newKey(testKey(adminKey)))
		}
	}
	for _, secret := range config.JWTSecrets {
		if secret != "" {
			v.keys[sale.SourceJWT] = append(v.keys[sale.SourceJWT], newKey([]byte(secret)))
		}
	}
	return v
}

var (
	errNoBearer    = unauthorized("the request needs the header Authorization: Bearer <token>")
	errNotAdminKey = unauthorized("that is not the admin key")
)

func unauthorized(detail string) error { return sale.Refuse(sale.CodeUnauthorized, detail) }

// Admin returns nil if the header carries the admin key.
func (v *Verifier) Admin(header string) error {
	key, err := bearer(header)
	if err != nil {
		return err
	}
	// Digests, so that the time taken says nothing even of the key's length.
	digest := sha256.Sum256([]byte(key))
	for _, known := range v.adminDigests {
		if subtle.ConstantTimeCompare(digest[:], known[:]) == 1 {
			return nil
		}
	}
	return errNotAdminKey
}

// An Identity is what a token says.
type Identity struct {
	sale.Shopper
	Claims  sale.Claims
	Expires time.Time
}

// Shopper returns whom the header's token names.
func (v *Verifier) Shopper(header string, now time.Time) (Identity, error) {
	token, err := bearer(header)
	if err != nil {
		return Identity{}, err
	}
	return v.verifyToken(token, now)
}

func bearer(header string) (string, error) {
	scheme, credential, _ := strings.Cut(header, " ")
	if credential = strings.TrimSpace(credential); !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return "", errNoBearer
	}
	return credential, nil
}

func testKey(adminKey string) []byte {
	mac := hmac.New(sha256.New, []byte(adminKey))
	mac.Write([]byte(testKeyID))
	return mac.Sum(nil)
}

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

// Config holds the secrets.
type Config struct {
	AdminKey  string
	JWTSecret string
}

// A Verifier checks the Authorization header.
type Verifier struct {
	adminDigest [sha256.Size]byte
	keys        map[sale.Source]*key
	// lastIssuer spares nearly every token the parsing of its header, which one issuer never varies.
	lastIssuer atomic.Pointer[issuer]
}

// NewVerifier returns a verifier for these secrets.
func NewVerifier(config Config) *Verifier {
	return &Verifier{
		adminDigest: sha256.Sum256([]byte(config.AdminKey)),
		keys:        map[sale.Source]*key{sale.SourceJWT: newKey([]byte(config.JWTSecret)), sale.SourceTest: newKey(testKey(config.AdminKey))},
	}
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
	if digest := sha256.Sum256([]byte(key)); subtle.ConstantTimeCompare(digest[:], v.adminDigest[:]) != 1 {
		return errNotAdminKey
	}
	return nil
}

// Shopper returns whom the header's token names.
func (v *Verifier) Shopper(header string, now time.Time) (sale.Shopper, error) {
	token, err := bearer(header)
	if err != nil {
		return sale.Shopper{}, err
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

package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// testKeyID is the kid of a rehearsal's tokens. Their key is derived from the admin key, so an
// operator can simulate a crowd but cannot pass for a real shopper.
const testKeyID = "seckill-rehearsal"

func deriveTestKey(adminKey string) []byte {
	mac := hmac.New(sha256.New, []byte(adminKey))
	mac.Write([]byte(testKeyID))
	return mac.Sum(nil)
}

// A Signer makes shoppers' tokens.
type Signer struct {
	key   []byte
	keyID string
}

// ShopperSigner signs for real shoppers, as the shop's own back end would.
func ShopperSigner(jwtSecret string) Signer { return Signer{key: []byte(jwtSecret)} }

// TestSigner signs for shoppers who see only test sales.
func TestSigner(adminKey string) Signer {
	return Signer{key: deriveTestKey(adminKey), keyID: testKeyID}
}

// Token returns a shopper's token, in which the named claims are true.
func (s Signer) Token(shopperID string, expires time.Time, trueClaims ...string) string {
	claims := jwt.MapClaims{}
	for _, name := range trueClaims {
		claims[name] = true
	}
	claims["sub"] = shopperID
	claims["exp"] = expires.Unix()
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims)
	if s.keyID != "" {
		token.Header["kid"] = s.keyID
	}
	signed, err := token.SignedString(s.key)
	if err != nil {
		panic(err) // HS256 fails only on a key that is not a []byte.
	}
	return signed
}

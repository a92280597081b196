package auth

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// A Signer makes shoppers' tokens.
type Signer struct {
	key   []byte
	keyID string
}

// ShopperSigner signs for real shoppers, as the shop's own back end would.
func ShopperSigner(jwtSecret string) Signer { return Signer{key: []byte(jwtSecret)} }

// TestSigner signs for shoppers who see only test sales.
func TestSigner(adminKey string) Signer { return Signer{key: testKey(adminKey), keyID: testKeyID} }

// Token returns a shopper's token, in which the named claims are true.
func (s Signer) Token(shopperID string, expires time.Time, trueClaims ...string) string {
	claims := jwt.MapClaims{}
	for _, name := range trueClaims {
		claims[name] = true
	}
	claims["sub"], claims["exp"] = shopperID, expires.Unix()
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims)
	if s.keyID != "" {
		token.Header["kid"] = s.keyID
	}
	signed, err := token.SignedString(s.key)
	if err != nil {
		panic(err) // HS256 fails only on a key that is not bytes
	}
	return signed
}

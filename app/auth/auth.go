// Package auth says who is calling: a shopper by their token, or an operator by the admin key.
package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/golang-jwt/jwt/v5"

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
	adminDigest         [sha256.Size]byte
	shopperKey, testKey []byte
	parser              *jwt.Parser
}

// NewVerifier returns a verifier for these secrets.
func NewVerifier(config Config) *Verifier {
	return &Verifier{
		adminDigest: sha256.Sum256([]byte(config.AdminKey)),
		shopperKey:  []byte(config.JWTSecret),
		testKey:     testKey(config.AdminKey),
		parser:      jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired()),
	}
}

var (
	errNoBearer    = sale.Refuse(sale.CodeUnauthorized, "the request needs the header Authorization: Bearer <token>")
	errNotAdminKey = sale.Refuse(sale.CodeUnauthorized, "that is not the admin key")
	errBadSubject  = sale.Refuse(sale.CodeUnauthorized, "the token's sub must be 1 to 128 bytes of UTF-8")
)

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
func (v *Verifier) Shopper(header string) (sale.Shopper, error) {
	token, err := bearer(header)
	if err != nil {
		return sale.Shopper{}, err
	}
	source := sale.SourceJWT
	var claims jwt.RegisteredClaims
	if _, err := v.parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		if t.Header["kid"] == testKeyID {
			source = sale.SourceTest
			return v.testKey, nil
		}
		return v.shopperKey, nil
	}); err != nil {
		return sale.Shopper{}, sale.Refuse(sale.CodeUnauthorized, explain(err))
	}
	// The library turns broken text into U+FFFD, which would make two shoppers one.
	if claims.Subject == "" || len(claims.Subject) > sale.MaxShopperIDBytes || strings.ContainsRune(claims.Subject, '\uFFFD') {
		return sale.Shopper{}, errBadSubject
	}
	return sale.Shopper{Source: source, ID: claims.Subject}, nil
}

func explain(err error) string {
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return "the token has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "the token is not valid yet"
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return "the token needs an exp claim"
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "the token is malformed: it must be a JWT whose sub is a string and whose exp is a number"
	default:
		return "the token's signature is not HS256 under the shop's secret"
	}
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

package auth

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
)

// providerClaims is the jwt.Claims of an identity provider's token. It replaces
// jwt.RegisteredClaims, which accepts times in quotes, and whose leeway would also cover exp.
type providerClaims struct {
	commonClaims
	// These two are decoded when they are checked, so that a value of the wrong type gets the
	// message that names its claim.
	Issuer   jsontext.Value `json:"iss"`
	Audience jsontext.Value `json:"aud"`
}

func (c *providerClaims) GetExpirationTime() (*jwt.NumericDate, error) {
	if c.Expires == 0 {
		return nil, nil
	}
	return jwt.NewNumericDate(c.validUntil()), nil
}

// GetNotBefore includes notBeforeLeeway.
func (c *providerClaims) GetNotBefore() (*jwt.NumericDate, error) {
	return jwt.NewNumericDate(c.validFrom()), nil
}

// GetIssuedAt returns nothing, because iat is ignored.
func (c *providerClaims) GetIssuedAt() (*jwt.NumericDate, error) { return nil, nil }

func (c *providerClaims) GetSubject() (string, error) { return c.Subject, nil }

func (c *providerClaims) GetIssuer() (string, error) { return c.issuer(), nil }

// issuer is empty if iss is missing or is not a string.
func (c *providerClaims) issuer() string {
	var issuer string
	if err := json.Unmarshal(c.Issuer, &issuer); err != nil {
		return ""
	}
	return issuer
}

func (c *providerClaims) GetAudience() (jwt.ClaimStrings, error) {
	var audience jwt.ClaimStrings
	err := json.Unmarshal(c.Audience, &audience)
	return audience, err
}

package auth

import (
	"fmt"

	"seckill/app/sale"
)

var (
	errNoBearer    = unauthorized("the request needs the header Authorization: Bearer <token>")
	errNotAdminKey = unauthorized("that is not the admin key")
	errNoSession   = unauthorized("the login session has ended; sign in again")
	errNotASession = sale.Invalid("Authorization",
		"is not the token of a login session; a JWT is good until it expires")

	errMalformed = unauthorized("the token is not a well-formed JWT")
	errAlgorithm = unauthorized(
		"the token's alg must be HS256 or, from the identity provider, RS256 or ES256, with no crit extensions")
	errSignature = unauthorized("the token's signature does not match")
	errNoKeys    = sale.Refuse(sale.CodeUnavailable, "the identity provider's keys cannot be read just now")

	errClaims        = unauthorized("the token's claims are malformed: sub must be a string, and exp and nbf numbers")
	errNoExpiry      = unauthorized("the token needs an exp claim")
	errExpired       = unauthorized("the token has expired")
	errNotYetValid   = unauthorized("the token is not valid yet")
	errSubject       = unauthorized("the token's sub must be 1 to 128 bytes long")
	errIssuer        = unauthorized("the token's iss is not the shop's identity provider")
	errAudience      = unauthorized("the token's aud does not name this service")
	errTooManyClaims = unauthorized(
		fmt.Sprintf("the names of the token's true claims take more than %d bytes", maxClaimsBytes))
)

func unauthorized(detail string) error { return sale.Refuse(sale.CodeUnauthorized, detail) }

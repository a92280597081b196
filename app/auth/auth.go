// Package auth says who is calling: a shopper by their token, or an operator by the admin key.
package auth

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync/atomic"
	"time"

	"seckill/app/login"
	"seckill/app/sale"
)

// testKeyID marks the tokens of rehearsals. Their key comes from the admin key, so an operator
// can play a crowd without being able to pass for a real shopper.
const testKeyID = "seckill-rehearsal"

// Config says whom to believe.
type Config struct {
	// There are two secrets of a kind while one is being replaced, and an empty one is not set.
	AdminKeys, JWTSecrets []string
	ReadKey               string
	// Provider and Sessions are nil if that way to sign in is off.
	Provider *Provider
	Sessions *login.Service
}

// A Verifier checks the Authorization header.
type Verifier struct {
	operators []operator
	keys      map[sale.Source][]*key
	provider  *Provider
	sessions  *login.Service
	// lastIssuer spares nearly every token the parsing of its header, which one issuer never varies.
	lastIssuer atomic.Pointer[issuer]
}

// NewVerifier returns a verifier for these secrets.
func NewVerifier(config Config) *Verifier {
	v := &Verifier{keys: map[sale.Source][]*key{}, provider: config.Provider, sessions: config.Sessions}
	for _, adminKey := range config.AdminKeys {
		if adminKey != "" {
			v.operators = append(v.operators, operator{sha256.Sum256([]byte(adminKey)), Write})
			v.keys[sale.SourceTest] = append(v.keys[sale.SourceTest], newKey(testKey(adminKey)))
		}
	}
	if config.ReadKey != "" {
		v.operators = append(v.operators, operator{sha256.Sum256([]byte(config.ReadKey)), Read})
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
	errNoSession   = unauthorized("the login session has ended; sign in again")
	errNotAdminKey = unauthorized("that is not the admin key")
)

func unauthorized(detail string) error { return sale.Refuse(sale.CodeUnauthorized, detail) }

// Access is what an operator's key allows.
type Access string

// The kinds of access.
const (
	Read  Access = "read"
	Write Access = "write"
)

type operator struct {
	digest [sha256.Size]byte
	access Access
}

// Operator returns what the header's key allows.
func (v *Verifier) Operator(header string) (Access, error) {
	key, err := bearer(header)
	if err != nil {
		return "", err
	}
	// Digests, so that the time taken says nothing even of the key's length.
	digest := sha256.Sum256([]byte(key))
	for _, known := range v.operators {
		if subtle.ConstantTimeCompare(digest[:], known.digest[:]) == 1 {
			return known.access, nil
		}
	}
	return "", errNotAdminKey
}

// An Identity is what a token says.
type Identity struct {
	sale.Shopper
	Claims sale.Claims
	// Expires is zero for a login session, which can end at any time.
	Expires time.Time
}

// Shopper returns whom the header's token names.
func (v *Verifier) Shopper(ctx context.Context, header string, now time.Time) (Identity, error) {
	token, err := bearer(header)
	if err != nil {
		return Identity{}, err
	}
	if strings.HasPrefix(token, login.TokenPrefix) {
		return v.resume(ctx, token)
	}
	return v.verifyToken(ctx, token, now)
}

// phoneClaims has OpenID Connect's name for what a code proves.
var phoneClaims = sale.NewClaims([]string{"phone_number_verified"})

func (v *Verifier) resume(ctx context.Context, token string) (Identity, error) {
	if v.sessions == nil {
		return Identity{}, errNoSession
	}
	id, err := v.sessions.Resume(ctx, token)
	if id == "" {
		return Identity{}, cmp.Or(err, errNoSession)
	}
	return Identity{Shopper: sale.Shopper{Source: sale.SourcePhone, ID: id}, Claims: phoneClaims}, nil
}

// LogOut ends the login session of the header's token.
func (v *Verifier) LogOut(ctx context.Context, header string) error {
	switch token, err := bearer(header); {
	case err != nil:
		return err
	case !strings.HasPrefix(token, login.TokenPrefix):
		_, err := v.verifyToken(ctx, token, time.Now())
		return cmp.Or(err, sale.Invalid("Authorization", "is not the token of a login session; a JWT is good until it expires"))
	case v.sessions == nil:
		return nil
	default:
		return v.sessions.LogOut(ctx, token)
	}
}

// TokenSources lists those whose JWTs are believed, rehearsals apart.
func (v *Verifier) TokenSources() (sources []sale.Source) {
	if len(v.keys[sale.SourceJWT]) > 0 {
		sources = append(sources, sale.SourceJWT)
	}
	if v.provider != nil {
		sources = append(sources, sale.SourceJWKS)
	}
	return sources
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

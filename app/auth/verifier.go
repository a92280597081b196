// Package auth says who is calling: a shopper by their token, or an operator by the admin key.
package auth

import (
	"context"
	"crypto/sha256"
	"strings"
	"sync/atomic"
	"time"

	"seckill/app/login"
	"seckill/app/sale"
)

// Config lists the keys and the ways to sign in that a Verifier accepts.
type Config struct {
	// Each list has two secrets while one is being replaced. Empty secrets are ignored.
	AdminKeys, JWTSecrets []string
	ReadKey               string
	// Provider and Sessions are nil if that way to sign in is off.
	Provider *Provider
	Sessions *login.Service
}

// A Verifier checks the Authorization header.
type Verifier struct {
	operatorKeys []operatorKey
	hmacKeys     map[sale.Source][]*hmacKey
	provider     *Provider
	sessions     *login.Service
	// lastHeader saves parsing nearly every JWT header, because an issuer always writes the same one.
	lastHeader atomic.Pointer[tokenHeader]
}

// NewVerifier returns a verifier for these secrets.
func NewVerifier(config Config) *Verifier {
	v := &Verifier{hmacKeys: map[sale.Source][]*hmacKey{}, provider: config.Provider, sessions: config.Sessions}
	for _, adminKey := range config.AdminKeys {
		if adminKey != "" {
			v.operatorKeys = append(v.operatorKeys, operatorKey{sha256.Sum256([]byte(adminKey)), Write})
			v.hmacKeys[sale.SourceTest] = append(v.hmacKeys[sale.SourceTest], newHMACKey(deriveTestKey(adminKey)))
		}
	}
	if config.ReadKey != "" {
		v.operatorKeys = append(v.operatorKeys, operatorKey{sha256.Sum256([]byte(config.ReadKey)), Read})
	}
	for _, secret := range config.JWTSecrets {
		if secret != "" {
			v.hmacKeys[sale.SourceJWT] = append(v.hmacKeys[sale.SourceJWT], newHMACKey([]byte(secret)))
		}
	}
	return v
}

// An Identity is what a valid token says about its shopper.
type Identity struct {
	sale.Shopper
	Claims sale.Claims
	// Expires is zero for a login session, which can end at any time.
	Expires time.Time
}

// Shopper checks the header's token, and returns the shopper that it names.
func (v *Verifier) Shopper(ctx context.Context, header string, now time.Time) (Identity, error) {
	token, err := parseBearer(header)
	if err != nil {
		return Identity{}, err
	}
	if strings.HasPrefix(token, login.TokenPrefix) {
		return v.resumeSession(ctx, token)
	}
	return v.verifyJWT(ctx, token, now)
}

func (v *Verifier) verifyJWT(ctx context.Context, token string, now time.Time) (Identity, error) {
	segments, err := splitToken(token)
	if err != nil {
		return Identity{}, err
	}
	header, err := v.parseHeader(segments.header)
	if err != nil {
		return Identity{}, err
	}
	if header.source == sale.SourceJWKS {
		return v.provider.verify(ctx, segments, header, now)
	}
	return v.verifyHS256(segments, header.source, now)
}

// phoneClaims uses OpenID Connect's name for what an SMS code proves.
var phoneClaims = sale.NewClaims([]string{"phone_number_verified"})

func (v *Verifier) resumeSession(ctx context.Context, token string) (Identity, error) {
	if v.sessions == nil {
		return Identity{}, errNoSession
	}
	id, err := v.sessions.Resume(ctx, token)
	if err != nil {
		return Identity{}, err
	}
	if id == "" {
		return Identity{}, errNoSession
	}
	return Identity{Shopper: sale.Shopper{Source: sale.SourcePhone, ID: id}, Claims: phoneClaims}, nil
}

// LogOut ends the login session of the header's token.
func (v *Verifier) LogOut(ctx context.Context, header string) error {
	token, err := parseBearer(header)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(token, login.TokenPrefix) {
		if _, err := v.verifyJWT(ctx, token, time.Now()); err != nil {
			return err
		}
		return errNotASession
	}
	if v.sessions == nil {
		return nil
	}
	return v.sessions.LogOut(ctx, token)
}

// TokenSources lists the sources whose JWTs are accepted, apart from rehearsals.
func (v *Verifier) TokenSources() []sale.Source {
	var sources []sale.Source
	if len(v.hmacKeys[sale.SourceJWT]) > 0 {
		sources = append(sources, sale.SourceJWT)
	}
	if v.provider != nil {
		sources = append(sources, sale.SourceJWKS)
	}
	return sources
}

func parseBearer(header string) (string, error) {
	scheme, credential, _ := strings.Cut(header, " ")
	credential = strings.TrimSpace(credential)
	if !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return "", errNoBearer
	}
	return credential, nil
}

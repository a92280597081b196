package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"seckill/app/platform/readcache"
	"seckill/app/sale"
)

const (
	// maxCachedTokens take about 100 MB.
	maxCachedTokens = 500_000
	// cachedTokenBytes is the size of one entry. A token counts once more for each such amount of claims.
	cachedTokenBytes = 200
)

// ProviderConfig names the shop's identity provider. Every field is required.
type ProviderConfig struct {
	JWKSURL, Issuer, Audience string
	Log                       *slog.Logger
}

// A Provider checks the RS256 and ES256 tokens of an identity provider. It caches the valid ones,
// because checking a public-key signature costs more than all the rest of a purchase.
type Provider struct {
	config ProviderConfig
	parser *jwt.Parser
	keys   *keySet
	cache  readcache.Store[tokenDigest, cachedToken]
}

type tokenDigest [sha256.Size]byte

type cachedToken struct {
	Identity
	signedBy *publicKey
}

// NewProvider fetches no keys yet.
func NewProvider(config ProviderConfig) *Provider {
	cache := otter.Must(&otter.Options[tokenDigest, cachedToken]{
		MaximumWeight: maxCachedTokens,
		Weigher: func(_ tokenDigest, cached cachedToken) uint32 {
			return 1 + uint32(len(cached.Claims)/cachedTokenBytes)
		},
	})
	return &Provider{config: config, parser: jwt.NewParser(), keys: newKeySet(config.JWKSURL, config.Log), cache: cache}
}

// RefreshKeys keeps the provider's keys up to date until ctx ends.
func (p *Provider) RefreshKeys(ctx context.Context) { p.keys.refreshPeriodically(ctx) }

// verify runs golang-jwt's signature check and its validator as two steps, and not through jwt.Parse.
// Parse does not say which key matched, and the cache needs that key to notice when it is withdrawn.
// Parse also decodes JSON less strictly than decodeSegment.
func (p *Provider) verify(ctx context.Context, token splitJWT, header *tokenHeader, now time.Time) (Identity, error) {
	digest := tokenDigest(sha256.Sum256([]byte(token.whole)))
	cached, found := p.cache.GetIfPresent(digest)
	if found && now.Before(cached.Expires) && !cached.signedBy.withdrawn.Load() {
		return cached.Identity, nil
	}
	key, err := p.findSigningKey(ctx, token, header)
	if err != nil {
		return Identity{}, err
	}
	var claims providerClaims
	payload, err := decodeSegment(token.payload, &claims)
	if err != nil {
		return Identity{}, errClaims
	}
	if err := p.validateClaims(&claims, now); err != nil {
		return Identity{}, err
	}
	identity, err := newIdentity(sale.SourceJWKS, &claims.commonClaims, payload)
	if err != nil {
		return Identity{}, err
	}
	p.cache.Set(digest, cachedToken{Identity: identity, signedBy: key})
	return identity, nil
}

// findSigningKey returns the key that made the token's signature. A token without a kid is tried with every key.
func (p *Provider) findSigningKey(ctx context.Context, token splitJWT, header *tokenHeader) (*publicKey, error) {
	signature, err := p.parser.DecodeSegment(token.signature)
	if err != nil {
		return nil, errMalformed
	}
	return p.keys.find(ctx, header.keyID, func(key *publicKey) bool {
		if key.algorithm != header.algorithm || header.keyID != "" && key.id != header.keyID {
			return false
		}
		return jwt.GetSigningMethod(key.algorithm).Verify(token.signed, signature, key.public) == nil
	})
}

func (p *Provider) validateClaims(claims *providerClaims, now time.Time) error {
	validator := jwt.NewValidator(
		jwt.WithExpirationRequired(),
		jwt.WithIssuer(p.config.Issuer),
		jwt.WithAudience(p.config.Audience),
		jwt.WithTimeFunc(func() time.Time { return now }),
	)
	err := validator.Validate(claims)
	// The library has one error for all missing claims, so some cases look at the claim itself.
	switch {
	case err == nil:
		return nil
	case claims.Expires == 0:
		return errNoExpiry
	case errors.Is(err, jwt.ErrTokenExpired):
		return errExpired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return errNotYetValid
	case errors.Is(err, jwt.ErrTokenInvalidIssuer), claims.issuer() == "":
		return errIssuer
	default:
		return errAudience
	}
}

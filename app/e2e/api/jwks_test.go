package api

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/sale"
)

type signingKey struct {
	id      string
	method  jwt.SigningMethod
	private crypto.Signer
}

func newECKey(t *testing.T, id string) signingKey {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return signingKey{id, jwt.SigningMethodES256, private}
}

func providerToken(t *testing.T, method jwt.SigningMethod, keyID string, key any, replaced jwt.MapClaims) string {
	claims := jwt.MapClaims{
		"sub": "ann", "iss": "https://id.shop.example", "aud": []string{"web", "seckill"},
		"exp": time.Now().Add(time.Hour).Unix(),
	}
	maps.Copy(claims, replaced)
	token := jwt.NewWithClaims(method, claims)
	if keyID != "" {
		token.Header["kid"] = keyID
	}
	signed, err := token.SignedString(key)
	require.NoError(t, err)
	return signed
}

func (k signingKey) token(t *testing.T, replaced jwt.MapClaims) string {
	return providerToken(t, k.method, k.id, k.private, replaced)
}

// An identityProvider serves a JWKS. It is down while it has no keys.
type identityProvider struct {
	keys    atomic.Pointer[[]signingKey]
	fetches atomic.Int64
}

func (p *identityProvider) publish(keys ...signingKey) { p.keys.Store(&keys) }

func (p *identityProvider) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.fetches.Add(1)
	keys := *p.keys.Load()
	if len(keys) == 0 {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	set := []any{fields{"kty": "of the future", "kid": "other"}}
	for _, key := range keys {
		set = append(set, jose.JSONWebKey{KeyID: key.id, Key: key.private.Public()})
	}
	_ = json.NewEncoder(w).Encode(fields{"keys": set})
}

func openProviderShop(t *testing.T, keys ...signingKey) (*harness.Shop, *identityProvider) {
	provider := &identityProvider{}
	provider.publish(keys...)
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	return harness.OpenShop(t, func(c *app.Config) {
		c.JWKSURL, c.JWKSIssuer, c.JWKSAudience = server.URL, "https://id.shop.example", "seckill"
	}), provider
}

func TestTokensFromAnIdentityProvider(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	rs := signingKey{"rs", jwt.SigningMethodRS256, private}
	es := newECKey(t, "es")
	s, provider := openProviderShop(t, rs, es)
	id := s.NewSale(5, fields{"required_claim": "member"})
	buy := func(token string) harness.Response {
		return s.Send(http.MethodPost, "/v1/sales/"+id+"/orders", harness.Bearer(token), nil)
	}

	buy(rs.token(t, nil)).Refused(http.StatusForbidden, sale.CodeNotEligible)
	order := buy(rs.token(t, jwt.MapClaims{"member": true})).Order(http.StatusAccepted)
	assert.Equal(t, sale.SourceJWKS, order.ShopperSource)
	returned := buy(es.token(t, jwt.MapClaims{"aud": "seckill", "nbf": time.Now().Unix() + 20})).Order(http.StatusOK)
	assert.Equal(t, order.ID, returned.ID)
	s.WhoIs(providerToken(t, es.method, "", es.private, nil)).OK()
	// The shop's own secret signs for a different ann.
	s.AsShopper("ann", http.MethodGet, "/v1/orders/"+order.ID, nil).NotFound()
	s.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": "ann"}).InvalidField("shopper_source")

	public, err := x509.MarshalPKIXPublicKey(private.Public())
	require.NoError(t, err)
	for token, cause := range map[string]string{
		es.token(t, jwt.MapClaims{"iss": "https://id.shop.example/"}):                      "iss",
		es.token(t, jwt.MapClaims{"iss": nil}):                                             "iss",
		es.token(t, jwt.MapClaims{"aud": "web"}):                                           "aud",
		es.token(t, jwt.MapClaims{"aud": nil}):                                             "aud",
		es.token(t, jwt.MapClaims{"exp": nil}):                                             "exp",
		es.token(t, jwt.MapClaims{"exp": time.Now().Unix() - 1}):                           "expired",
		es.token(t, jwt.MapClaims{"nbf": time.Now().Unix() + 600}):                         "not valid yet",
		newECKey(t, "es").token(t, nil):                                                    "signature",
		providerToken(t, es.method, "rs", es.private, nil):                                 "signature",
		providerToken(t, jwt.SigningMethodHS256, "rs", public, nil):                        "signature",
		providerToken(t, jwt.SigningMethodRS512, "rs", private, nil):                       "alg",
		providerToken(t, jwt.SigningMethodNone, "", jwt.UnsafeAllowNoneSignatureType, nil): "alg",
	} {
		assert.Contains(t, s.WhoIs(token).Unauthorized().Detail, cause)
	}

	before := provider.fetches.Load()
	began := time.Now()
	harness.Concurrently(100, func(int) harness.Response { return s.WhoIs(newECKey(t, rand.Text()).token(t, nil)) })
	assert.LessOrEqual(t, provider.fetches.Load()-before, 1+int64(time.Since(began)/(3*time.Second)))

	brief := es.token(t, jwt.MapClaims{"exp": time.Now().Unix() + 5})
	s.WhoIs(brief).OK()
	harness.Eventually(t, "a token that was seen before expires", func() bool {
		return s.WhoIs(brief).Status == http.StatusUnauthorized
	})
}

func TestIdentityProviderKeysRotateAndSurviveAnOutage(t *testing.T) {
	old, next := newECKey(t, "2026"), newECKey(t, "2027")
	s, provider := openProviderShop(t)
	seen, fresh := old.token(t, nil), next.token(t, nil)
	s.WhoIs(seen).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	provider.publish(old)
	harness.Eventually(t, "the keys are read", func() bool { return s.WhoIs(seen).Status == http.StatusOK })

	provider.publish()
	harness.Eventually(t, "the outage is noticed", func() bool {
		return s.WhoIs(fresh).Status == http.StatusServiceUnavailable
	})
	s.WhoIs(old.token(t, jwt.MapClaims{"sub": "bob"})).OK()

	provider.publish(next)
	harness.Eventually(t, "the new key is found", func() bool { return s.WhoIs(fresh).Status == http.StatusOK })
	s.WhoIs(seen).Unauthorized()
}

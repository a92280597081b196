package e2e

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
	claims := jwt.MapClaims{"sub": "ann", "iss": "https://id.shop.example", "aud": []string{"web", "seckill"}, "exp": time.Now().Add(time.Hour).Unix()}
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

// An identityProvider is away while it has no keys.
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

func openProviderShop(t *testing.T, keys ...signingKey) (*shop, *identityProvider) {
	provider := &identityProvider{}
	provider.publish(keys...)
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	return openShop(t, func(c *app.Config) {
		c.JWKSURL, c.JWKSIssuer, c.JWKSAudience = server.URL, "https://id.shop.example", "seckill"
	}), provider
}

func (s *shop) whoIs(token string) reply {
	s.t.Helper()
	return send(s.t, http.MethodGet, s.api.url+"/v1/login", bearer(token), nil)
}

func TestTokensFromAnIdentityProvider(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	rs, es := signingKey{"rs", jwt.SigningMethodRS256, private}, newECKey(t, "es")
	s, provider := openProviderShop(t, rs, es)
	id := s.newSale(5, fields{"required_claim": "member"})
	buy := func(token string) reply {
		return send(t, http.MethodPost, s.api.url+"/v1/sales/"+id+"/orders", bearer(token), nil)
	}

	buy(rs.token(t, nil)).refused(http.StatusForbidden, sale.CodeNotEligible)
	order := buy(rs.token(t, jwt.MapClaims{"member": true})).order(http.StatusAccepted)
	assert.Equal(t, sale.SourceJWKS, order.ShopperSource)
	assert.Equal(t, order.ID, buy(es.token(t, jwt.MapClaims{"aud": "seckill", "nbf": time.Now().Unix() + 20})).order(http.StatusOK).ID)
	s.whoIs(providerToken(t, es.method, "", es.private, nil)).ok()
	s.shopper("ann", http.MethodGet, "/v1/orders/"+order.ID, nil).notFound() // her namesake under the shop's own secret
	assert.Equal(t, "shopper_source", s.admin(http.MethodPost, "/blocks", fields{"shopper_id": "ann"}).refused(http.StatusBadRequest, sale.CodeInvalid).Field)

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
		assert.Contains(t, s.whoIs(token).unauthorized().Detail, cause)
	}

	before, began := provider.fetches.Load(), time.Now()
	together(100, func(int) reply { return s.whoIs(newECKey(t, rand.Text()).token(t, nil)) })
	assert.LessOrEqual(t, provider.fetches.Load()-before, 1+int64(time.Since(began)/(3*time.Second)))

	brief := es.token(t, jwt.MapClaims{"exp": time.Now().Unix() + 5})
	s.whoIs(brief).ok()
	eventually(t, "a token that was seen before expires", func() bool { return s.whoIs(brief).status == http.StatusUnauthorized })
}

func TestAProvidersKeysRotateAndOutlastItsAbsence(t *testing.T) {
	old, next := newECKey(t, "2026"), newECKey(t, "2027")
	s, provider := openProviderShop(t)
	seen, fresh := old.token(t, nil), next.token(t, nil)
	s.whoIs(seen).refused(http.StatusServiceUnavailable, sale.CodeUnavailable)
	provider.publish(old)
	eventually(t, "the keys are read", func() bool { return s.whoIs(seen).status == http.StatusOK })

	provider.publish()
	eventually(t, "the provider is missed", func() bool { return s.whoIs(fresh).status == http.StatusServiceUnavailable })
	s.whoIs(old.token(t, jwt.MapClaims{"sub": "bob"})).ok()

	provider.publish(next)
	eventually(t, "the new key is found", func() bool { return s.whoIs(fresh).status == http.StatusOK })
	s.whoIs(seen).unauthorized()
}

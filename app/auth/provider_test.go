package auth_test

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/auth"
	"seckill/app/sale"
)

// addressed makes a payload of some claims, with the right iss and aud.
func addressed(claims string) string {
	return `{"iss":"https://id.shop.example","aud":"seckill",` + claims + `}`
}

var annsClaims = addressed(`"sub":"ann","exp":3000`)

type signingKey struct {
	id      string
	method  jwt.SigningMethod
	private crypto.Signer
}

func newECKey(t *testing.T, id string) signingKey {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return signingKey{id: id, method: jwt.SigningMethodES256, private: private}
}

func newRSAKey(t *testing.T, id string, bits int) signingKey {
	private, err := rsa.GenerateKey(rand.Reader, bits)
	require.NoError(t, err)
	return signingKey{id: id, method: jwt.SigningMethodRS256, private: private}
}

func (k signingKey) jwk() jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: k.id, Key: k.private.Public()}
}

func (k signingKey) sign(t *testing.T, claims string) string {
	return signWith(t, k.method, k.private, fmt.Sprintf(`{"alg":%q,"kid":%q}`, k.method.Alg(), k.id), claims)
}

// An identityProvider serves a JWKS, and has a verifier that trusts it. Without keys, it responds 502.
type identityProvider struct {
	keys     atomic.Pointer[[]jose.JSONWebKey]
	fetches  atomic.Int64
	provider *auth.Provider
	verifier *auth.Verifier
}

func startIdentityProvider(t *testing.T, keys ...jose.JSONWebKey) *identityProvider {
	idp := &identityProvider{}
	idp.publish(keys...)
	server := httptest.NewServer(idp)
	t.Cleanup(server.Close)
	idp.provider = newProvider(server.URL)
	idp.verifier = auth.NewVerifier(auth.Config{JWTSecrets: []string{jwtSecret}, Provider: idp.provider})
	return idp
}

func newProvider(url string) *auth.Provider {
	return auth.NewProvider(auth.ProviderConfig{
		JWKSURL:  url,
		Issuer:   "https://id.shop.example",
		Audience: "seckill",
		Log:      slog.New(slog.DiscardHandler),
	})
}

func (p *identityProvider) publish(keys ...jose.JSONWebKey) { p.keys.Store(&keys) }

func (p *identityProvider) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.fetches.Add(1)
	keys := *p.keys.Load()
	if len(keys) == 0 {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: keys})
}

func (p *identityProvider) verify(t *testing.T, token string) (auth.Identity, error) {
	return p.verifier.Shopper(t.Context(), "Bearer "+token, now)
}

// refreshUntil starts the periodic refresh, whose first fetch is immediate, and waits for a condition.
func (p *identityProvider) refreshUntil(t *testing.T, condition func() bool) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go p.provider.RefreshKeys(ctx)
	require.Eventually(t, condition, 10*time.Second, 5*time.Millisecond)
}

func TestAProvidersTokenMustNameTheIssuerAndTheAudience(t *testing.T) {
	key := newECKey(t, "es")
	idp := startIdentityProvider(t, key.jwk())
	const issuer = `"iss":"https://id.shop.example"`
	verify := func(claims string) (auth.Identity, error) {
		return idp.verify(t, key.sign(t, `{"sub":"ann","exp":3000,`+claims+`}`))
	}
	for _, claims := range []string{issuer + `,"aud":"seckill"`, issuer + `,"aud":["web","seckill"]`} {
		identity, err := verify(claims)
		require.NoError(t, err, claims)
		assert.Equal(t, sale.Shopper{Source: sale.SourceJWKS, ID: "ann"}, identity.Shopper)
	}
	for claims, cause := range map[string]string{
		`"aud":"seckill"`:                                  "token's iss",
		`"aud":"seckill","iss":null`:                       "token's iss",
		`"aud":"seckill","iss":7`:                          "token's iss",
		`"aud":"seckill","iss":"https://id.shop.example/"`: "token's iss",
		`"aud":"seckill","ISS":"https://id.shop.example"`:  "token's iss",
		issuer:                          "token's aud",
		issuer + `,"aud":null`:          "token's aud",
		issuer + `,"aud":[]`:            "token's aud",
		issuer + `,"aud":"web"`:         "token's aud",
		issuer + `,"aud":["seckill",7]`: "token's aud",
	} {
		_, err := verify(claims)
		assertUnauthorized(t, err, cause)
	}
}

func TestAProvidersTokenMustMatchItsKeyAndAlgorithm(t *testing.T) {
	rs, es := newRSAKey(t, "rs", 2048), newECKey(t, "es")
	idp := startIdentityProvider(t, rs.jwk(), es.jwk())
	withHeader := func(header string) string { return signWith(t, es.method, es.private, header, annsClaims) }
	_, err := idp.verify(t, withHeader(`{"alg":"ES256"}`))
	require.NoError(t, err, "a token without a kid is tried with every key")

	_, err = idp.verify(t, withHeader(`{"alg":"ES256","other":1e999}`))
	require.NoError(t, err, "unknown header fields are not decoded")

	public, err := x509.MarshalPKIXPublicKey(rs.private.Public())
	require.NoError(t, err)
	publicKeyAsSecret := signWith(t, jwt.SigningMethodHS256, public, `{"alg":"HS256","kid":"rs"}`, annsClaims)
	rs512 := signWith(t, jwt.SigningMethodRS512, rs.private, `{"alg":"RS512","kid":"rs"}`, annsClaims)
	for token, cause := range map[string]string{
		newECKey(t, "es").sign(t, annsClaims):      "signature",
		withHeader(`{"alg":"ES256","kid":"rs"}`):   "signature",
		withHeader(`{"alg":"RS256","kid":"es"}`):   "signature",
		publicKeyAsSecret:                          "signature",
		rs512:                                      "alg must be",
		withHeader(`{"alg":"none"}`):               "alg must be",
		withHeader(`{"alg":"ES256","crit":["x"]}`): "alg must be",
		withHeader(`{"alg":"none","alg":"ES256"}`): "well-formed",
		es.sign(t, annsClaims) + "=":               "well-formed",
		es.sign(t, annsClaims) + ".x":              "well-formed",
		es.sign(t, "null"):                         "needs an exp",
		es.sign(t, "[]"):                           "malformed",
	} {
		_, err := idp.verify(t, token)
		assertUnauthorized(t, err, cause)
	}

	_, err = auth.NewVerifier(config).Shopper(t.Context(), "Bearer "+es.sign(t, annsClaims), now)
	assertUnauthorized(t, err, "alg must be")
}

func TestKeysThatAreWeakOrForAnotherUseAreIgnored(t *testing.T) {
	weak, key := newRSAKey(t, "weak", 1024), newECKey(t, "es")
	forEncryption, forAnotherAlgorithm := key.jwk(), key.jwk()
	forEncryption.Use = "enc"
	forAnotherAlgorithm.Algorithm = "ECDH-ES"
	for name, c := range map[string]struct {
		listed jose.JSONWebKey
		signer signingKey
	}{
		"1,024 bits":        {weak.jwk(), weak},
		"for encryption":    {forEncryption, key},
		"another algorithm": {forAnotherAlgorithm, key},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := startIdentityProvider(t, c.listed).verify(t, c.signer.sign(t, annsClaims))
			assertUnauthorized(t, err, "signature")
		})
	}
}

func TestAValidTokenIsCachedUntilItExpires(t *testing.T) {
	key := newECKey(t, "es")
	idp := startIdentityProvider(t, key.jwk())
	header := "Bearer " + key.sign(t, annsClaims)
	var err error
	allocations := testing.AllocsPerRun(1000, func() { _, err = idp.verifier.Shopper(t.Context(), header, now) })
	require.NoError(t, err)
	assert.Less(t, allocations, 5.0, "parsing a token and checking its signature takes dozens")

	_, err = idp.verifier.Shopper(t.Context(), header, time.Unix(3000, 0))
	assertUnauthorized(t, err, "expired")
}

func TestWithdrawingAKeyEndsItsCachedTokens(t *testing.T) {
	old, next := newECKey(t, "2026"), newECKey(t, "2027")
	idp := startIdentityProvider(t, old.jwk())
	oldToken, nextToken := old.sign(t, annsClaims), next.sign(t, annsClaims)
	_, err := idp.verify(t, oldToken)
	require.NoError(t, err)

	idp.publish(next.jwk())
	idp.refreshUntil(t, func() bool {
		_, err := idp.verify(t, nextToken)
		return err == nil
	})
	_, err = idp.verify(t, oldToken)
	assertUnauthorized(t, err, "signature")
}

func TestKnownKeysStayInUseWhileTheProviderIsDown(t *testing.T) {
	key := newECKey(t, "es")
	idp := startIdentityProvider(t, key.jwk())
	_, err := idp.verify(t, key.sign(t, annsClaims))
	require.NoError(t, err)

	idp.publish()
	unmatched := newECKey(t, "es").sign(t, annsClaims)
	idp.refreshUntil(t, func() bool {
		_, err := idp.verify(t, unmatched)
		return sale.CodeOf(err) == sale.CodeUnavailable
	})
	_, err = idp.verify(t, key.sign(t, addressed(`"sub":"bob","exp":3000`)))
	assert.NoError(t, err)
}

func TestUnknownKeyIDsCauseFewFetchesAndSignNobodyOut(t *testing.T) {
	key := newECKey(t, "es")
	idp := startIdentityProvider(t, key.jwk())
	began := time.Now()
	unavailable := 0
	for i := range 20 {
		key.id = fmt.Sprint("new-", i)
		_, err := idp.verify(t, key.sign(t, annsClaims))
		require.Error(t, err)
		if sale.CodeOf(err) == sale.CodeUnavailable {
			unavailable++
		}
	}
	fetches := int(idp.fetches.Load())
	assert.LessOrEqual(t, fetches, 1+int(time.Since(began)/(3*time.Second)))
	assert.Equal(t, 20-fetches, unavailable, "a token gets 401 only after a fetch has missed its key")
}

func TestARedirectToTheKeysIsNotFollowed(t *testing.T) {
	key := newECKey(t, "es")
	idp := &identityProvider{}
	idp.publish(key.jwk())
	routes := http.NewServeMux()
	routes.Handle("/keys", idp)
	routes.Handle("/moved", http.RedirectHandler("/keys", http.StatusFound))
	server := httptest.NewServer(routes)
	defer server.Close()

	verifier := auth.NewVerifier(auth.Config{Provider: newProvider(server.URL + "/moved")})
	_, err := verifier.Shopper(t.Context(), "Bearer "+key.sign(t, annsClaims), now)
	assert.ErrorContains(t, err, "keys cannot be read")
	assert.Zero(t, idp.fetches.Load())
}

package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"seckill/app/login"
	"seckill/app/platform"
	"seckill/app/platform/webhook"
)

const (
	jwksIssuer = "https://id.shop.example"
	jwksKeyID  = "1"
)

// A signInMethod signs in a trial's shoppers.
type signInMethod func(ctx context.Context, t *trial, shoppers int) (tokenSource, error)

// signIn compares the rate of orders with HS256 tokens, with login sessions and with an identity provider's tokens.
func (b *bench) signIn(ctx context.Context) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	keys := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: jwksKeyID}}}
	keyServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(keys)
	}))
	defer keyServer.Close()
	env := []string{
		"SECKILL_JWKS_URL=" + keyServer.URL,
		"SECKILL_JWKS_ISSUER=" + jwksIssuer,
		"SECKILL_JWKS_AUDIENCE=seckill",
		"SECKILL_SMS_URL=" + keyServer.URL, // This turns on login sessions. No code is ever sent.
		"SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
	}
	methods := []struct {
		name   string
		signIn signInMethod
	}{{"HS256", nil}, {"session", b.signInWithSessions}, {"JWKS", b.signInWithJWKS(key)}}

	rates := map[string][]float64{}
	for range b.Runs {
		for _, method := range methods {
			r, err := b.measureOrders(ctx, method.name, &seckill{env: env, signIn: method.signIn}, b.Orders, b.Orders)
			if err != nil {
				return err
			}
			rates[method.name] = append(rates[method.name], r.accepted)
		}
	}
	hs256, session, jwks := median(rates["HS256"]), median(rates["session"]), median(rates["JWKS"])
	fmt.Printf("Medians of %d, orders a second: %.0f with HS256, %.0f with a login session (%.2fx), "+
		"%.0f with a JWKS token seen before (%.2fx)\n", b.Runs, hs256, session, session/hs256, jwks, jwks/hs256)
	return nil
}

// signInWithSessions writes the sessions straight into Redis.
func (b *bench) signInWithSessions(ctx context.Context, t *trial, shoppers int) (tokenSource, error) {
	installation, err := t.installationID(ctx)
	if err != nil {
		return nil, err
	}
	client := b.newRedisClient()
	defer client.Close()
	pipeline := client.Pipeline()
	sessions := login.New(login.Config{
		Redis:       pipeline,
		KeyPrefix:   "seckill:" + installation + ":",
		Env:         platform.NewEnv(slog.Default()),
		SessionIdle: time.Hour,
	})
	tokens := make([]string, shoppers)
	for i := range tokens {
		if tokens[i], err = sessions.Begin(ctx, "usr_"+rand.Text()); err != nil {
			return nil, err
		}
	}
	_, err = pipeline.Exec(ctx)
	return func(shopper int) string { return tokens[shopper] }, err
}

// signInWithJWKS shows each token to the service once, as a shopper does by opening the sale's page.
func (b *bench) signInWithJWKS(key *ecdsa.PrivateKey) signInMethod {
	var tokens []string // Signing is slow, so all the runs share them.
	token := func(shopper int) string { return tokens[shopper] }
	return func(ctx context.Context, t *trial, shoppers int) (tokenSource, error) {
		for len(tokens) < shoppers {
			signed, err := newES256Token(key)
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, signed)
		}
		rate, err := b.measureRate(ctx, t, t.buildRequests(shoppers, http.MethodGet, "/v1/login", token, ""))
		fmt.Printf("%-12s %-9s %6.0f responses/s\n", "new tokens", "ES256", rate)
		return token, err
	}
}

func newES256Token(key *ecdsa.PrivateKey) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{
		"iss": jwksIssuer, "aud": "seckill", "sub": rand.Text()[:16], "exp": time.Now().Add(time.Hour).Unix(),
	})
	token.Header["kid"] = jwksKeyID
	return token.SignedString(key)
}

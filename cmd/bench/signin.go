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

// A signIn gives each of a trial's shoppers a token.
type signIn func(ctx context.Context, t *trial, shoppers int) (token func(shopper int) string, err error)

// signIns sets ordering with a login session, and with a provider's token, beside ordering with HS256.
func (b *bench) signIns(ctx context.Context) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "1"}}})
	}))
	defer provider.Close()
	env := []string{
		"SECKILL_JWKS_URL=" + provider.URL, "SECKILL_JWKS_ISSUER=https://id.shop.example", "SECKILL_JWKS_AUDIENCE=seckill",
		"SECKILL_SMS_URL=" + provider.URL, "SECKILL_SIGNING_SECRET=" + webhook.GenerateSecret(),
	}
	names, ways := []string{"HS256", "session", "JWKS"}, []signIn{nil, b.withSessions, b.withProvider(key)}
	results := make([][]result, len(ways))
	for range b.Runs {
		for i, way := range ways {
			r, err := b.measure(ctx, names[i], &product{env: env, signIn: way}, b.Orders, b.Orders)
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}
	rate := func(way int) float64 { return median(results[way], func(r result) float64 { return r.accepted }) }
	fmt.Printf("Medians of %d, orders a second: %.0f with HS256, %.0f with a login session (%.2fx), %.0f with a JWKS token seen before (%.2fx)\n",
		b.Runs, rate(0), rate(1), rate(1)/rate(0), rate(2), rate(2)/rate(0))
	return nil
}

func (b *bench) withSessions(ctx context.Context, t *trial, shoppers int) (func(int) string, error) {
	var installation string
	err := t.db.QueryRowContext(ctx, "SELECT id FROM installation").Scan(&installation)
	redis := b.redis()
	defer redis.Close()
	pipeline, tokens := redis.Pipeline(), make([]string, shoppers)
	sessions := login.New(login.Config{Redis: pipeline, KeyPrefix: "seckill:" + installation + ":", Env: platform.NewEnv(slog.Default()), SessionIdle: time.Hour})
	for i := 0; i < shoppers && err == nil; i++ {
		tokens[i], err = sessions.Begin(ctx, "usr_"+rand.Text())
	}
	if err == nil {
		_, err = pipeline.Exec(ctx)
	}
	return func(shopper int) string { return tokens[shopper] }, err
}

// withProvider has each token seen once, as a shopper's is when they open the sale's page.
func (b *bench) withProvider(key *ecdsa.PrivateKey) signIn {
	var tokens []string
	token := func(shopper int) string { return tokens[shopper] }
	return func(ctx context.Context, t *trial, shoppers int) (func(int) string, error) {
		for len(tokens) < shoppers {
			unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{
				"iss": "https://id.shop.example", "aud": "seckill", "sub": rand.Text()[:16], "exp": time.Now().Add(time.Hour).Unix(),
			})
			unsigned.Header["kid"] = "1"
			signed, err := unsigned.SignedString(key)
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, signed)
		}
		rate, err := b.rate(ctx, t, t.each(shoppers, http.MethodGet, "/v1/login", token, ""))
		fmt.Printf("%-12s %-9s %6.0f answers/s\n", "new tokens", "ES256", rate)
		return token, err
	}
}

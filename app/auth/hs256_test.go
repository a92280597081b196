package auth_test

import (
	"crypto"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/auth"
	"seckill/app/sale"
)

const (
	adminKey  = "an admin key for tests"
	jwtSecret = "a secret for tests of 32 bytes or more"
)

var (
	config = auth.Config{AdminKeys: []string{adminKey, ""}, JWTSecrets: []string{jwtSecret, ""}}
	now    = time.Unix(2000, 0)
)

func sign(t testing.TB, header, claims string) string {
	return signWith(t, jwt.SigningMethodHS256, []byte(jwtSecret), header, claims)
}

// signWith signs the JSON exactly as it is given, so that a test can write what a library would not.
func signWith(t testing.TB, method jwt.SigningMethod, key crypto.PrivateKey, header, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	text := encode([]byte(header)) + "." + encode([]byte(claims))
	signature, err := method.Sign(text, key)
	require.NoError(t, err)
	return text + "." + encode(signature)
}

const hs256 = `{"alg":"HS256","typ":"JWT"}`

func TestValidTokensAreAcceptedHoweverTheyAreWritten(t *testing.T) {
	verifier := auth.NewVerifier(config)
	for _, token := range []string{
		auth.ShopperSigner(jwtSecret).Token("张三", now.Add(time.Second)),
		sign(t, `{"typ": "JWT", "kid": "2027", "alg": "HS256"}`, `{"sub": "\u5f20\u4e09", "exp": 2001.5, "nbf": 2000}`),
		sign(t, hs256, `{"iss":"shop","aud":["a"],"roles":{"sub":"x"},"sub":"张三","exp":3e3,"iat":9999}`),
	} {
		shopper, err := verifier.Shopper(t.Context(), "Bearer "+token, now)
		require.NoError(t, err)
		assert.Equal(t, sale.Shopper{Source: sale.SourceJWT, ID: "张三"}, shopper.Shopper)
	}
}

func TestAmbiguousTokensAreRefused(t *testing.T) {
	verifier := auth.NewVerifier(config)
	for _, token := range []string{
		sign(t, hs256, `{"sub":"a","sub":"b","exp":3000}`),
		sign(t, hs256, `{"SUB":"a","exp":3000}`),
		sign(t, hs256, "{\"sub\":\"\xff\",\"exp\":3000}"),
		sign(t, hs256, `{"sub":"\ud800","exp":3000}`),
		sign(t, hs256, `{"sub":"a","exp":2000}`),
		sign(t, `{"alg":"HS256","crit":["b64"]}`, `{"sub":"a","exp":3000}`),
		sign(t, `{"alg":"HS256","kid":"seckill-rehearsal"}`, `{"sub":"a","exp":3000}`),
	} {
		_, err := verifier.Shopper(t.Context(), "Bearer "+token, now)
		assert.Equal(t, sale.CodeUnauthorized, sale.CodeOf(err), token)
	}
}

func newLibraryParser() *jwt.Parser {
	return jwt.NewParser(
		jwt.WithValidMethods([]string{"HS256"}),
		jwt.WithExpirationRequired(),
		jwt.WithJSONNumber(),
		jwt.WithLeeway(time.Minute),
		jwt.WithTimeFunc(func() time.Time { return now }),
	)
}

var librarySecret = []byte(jwtSecret)

func libraryKey(*jwt.Token) (any, error) { return librarySecret, nil }

// BenchmarkHS256 shows what the hand-written check saves on each request.
func BenchmarkHS256(b *testing.B) {
	token := auth.ShopperSigner(jwtSecret).Token("shopper-12345678", now.Add(time.Hour))
	b.Run("fast path", func(b *testing.B) {
		verifier := auth.NewVerifier(config)
		header := "Bearer " + token
		b.ReportAllocs()
		for b.Loop() {
			if _, err := verifier.Shopper(b.Context(), header, now); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("golang-jwt", func(b *testing.B) {
		library := newLibraryParser()
		b.ReportAllocs()
		for b.Loop() {
			if _, err := library.ParseWithClaims(token, &jwt.RegisteredClaims{}, libraryKey); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// FuzzShopperToken checks that whatever the verifier accepts, the library accepts too, and as the same shopper.
func FuzzShopperToken(f *testing.F) {
	f.Add(hs256, `{"sub":"ann","exp":2001,"nbf":2000}`, "")
	f.Add(hs256, `{"sub":"ann","exp":2000.5}`, "")
	f.Add(hs256, `{"sub":"ann","exp":2001,"nbf":2060}`, "")
	f.Add(hs256, `{"sub":"ann","exp":3000,"nbf":2061}`, "")
	f.Add(`{"alg":"none"}`, `{"sub":"ann","exp":2001}`, "")
	f.Add(hs256, `{"sub":"ann","exp":2001}`, ".x")
	verifier := auth.NewVerifier(config)
	library := newLibraryParser()
	f.Fuzz(func(t *testing.T, header, claims, tail string) {
		token := sign(t, header, claims) + tail + "\x00"
		_, err := verifier.Shopper(t.Context(), "Bearer "+token, now)
		require.Error(t, err)

		token = strings.TrimSpace(token[:len(token)-1])
		shopper, err := verifier.Shopper(t.Context(), "Bearer "+token, now)
		if err != nil {
			return
		}
		parsed, err := library.Parse(token, libraryKey)
		require.NoError(t, err)
		subject, err := parsed.Claims.GetSubject()
		require.NoError(t, err)
		require.Equal(t, subject, shopper.ID)
		expires, err := parsed.Claims.GetExpirationTime()
		require.NoError(t, err)
		require.True(t, expires.After(now), "the library's leeway covers exp too, and ours must not")
	})
}

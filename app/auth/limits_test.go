package auth_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/auth"
)

func TestAnIssuersClockMayBeAMinuteAhead(t *testing.T) {
	verifier := auth.NewVerifier(config)
	verify := func(times string) error {
		_, err := verifier.Shopper(t.Context(), "Bearer "+sign(t, hs256, `{"sub":"ann",`+times+`}`), now)
		return err
	}
	assert.NoError(t, verify(`"exp":3000,"nbf":2001,"iat":2001`))
	assert.NoError(t, verify(`"exp":3000,"nbf":2060,"iat":2060`))
	assert.ErrorContains(t, verify(`"exp":3000,"nbf":2061`), "not valid yet")
	assert.ErrorContains(t, verify(`"exp":2000`), "expired")
}

func TestTrueClaimsAreBounded(t *testing.T) {
	verifier := auth.NewVerifier(config)
	verify := func(count int) (auth.Identity, error) {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprintf("%031d", i)
		}
		token := auth.ShopperSigner(jwtSecret).Token("ann", now.Add(time.Hour), names...)
		return verifier.Shopper(t.Context(), "Bearer "+token, now)
	}
	identity, err := verify(255)
	require.NoError(t, err)
	assert.True(t, identity.Claims.Has(fmt.Sprintf("%031d", 254)))
	_, err = verify(256)
	assert.ErrorContains(t, err, "8192 bytes")
}

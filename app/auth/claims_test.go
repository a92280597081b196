package auth_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

// manyTrueClaims writes claims whose names take 32 bytes each, with their separators.
func manyTrueClaims(count int) string {
	var claims strings.Builder
	for i := range count {
		fmt.Fprintf(&claims, `,"%031d":true`, i)
	}
	return claims.String()
}

// The HS256 fast path and golang-jwt must give the same result for the same claims.
func TestClaimsFollowTheSameRulesUnderEveryAlgorithm(t *testing.T) {
	rs, es := newRSAKey(t, "rs", 2048), newECKey(t, "es")
	idp := startIdentityProvider(t, rs.jwk(), es.jwk())
	signers := map[string]func(claims string) string{
		"HS256": func(claims string) string { return sign(t, hs256, claims) },
		"RS256": func(claims string) string { return rs.sign(t, claims) },
		"ES256": func(claims string) string { return es.sign(t, claims) },
	}
	accepted := []string{
		`"sub":"ann","exp":2001`,
		`"sub":"ann","exp":1e300`,
		`"sub":"ann","exp":3000,"nbf":2060.9`,
		`"sub":"ann","exp":3000,"nbf":-1e300`,
		`"sub":"ann","exp":3000,"nbf":null`,
		`"sub":"ann","exp":3000,"iat":"ignored","jti":7,"other":1e999`,
		`"sub":"\u0061nn","SUB":"bob","exp":3000,"EXP":1`,
	}
	refused := map[string]string{
		`"sub":"ann"`:                        "needs an exp",
		`"sub":"ann","exp":0`:                "needs an exp",
		`"sub":"ann","exp":null`:             "needs an exp",
		`"sub":"ann","exp":2000`:             "expired",
		`"sub":"ann","exp":2000.9`:           "expired",
		`"sub":"ann","exp":-1e300`:           "expired",
		`"sub":"ann","exp":3000,"nbf":2061`:  "not valid yet",
		`"sub":"ann","exp":3000,"nbf":1e300`: "not valid yet",
		`"sub":"ann","exp":"3000"`:           "malformed",
		`"sub":7,"exp":3000`:                 "sub must be a string",
		`"sub":"a","sub":"b","exp":3000`:     "malformed",
		`"sub":"\ud800","exp":3000`:          "malformed",
		"\"sub\":\"\xff\",\"exp\":3000":      "malformed",
		`"SUB":"ann","exp":3000`:             "1 to 128 bytes",

		`"exp":3000,"sub":"` + strings.Repeat("x", 129) + `"`: "1 to 128 bytes",
		`"sub":"ann","exp":3000` + manyTrueClaims(256):        "8192 bytes",
	}
	for algorithm, sign := range signers {
		t.Run(algorithm, func(t *testing.T) {
			for _, claims := range accepted {
				identity, err := idp.verify(t, sign(addressed(claims)))
				require.NoError(t, err, claims)
				assert.Equal(t, "ann", identity.ID, claims)
			}
			for claims, cause := range refused {
				_, err := idp.verify(t, sign(addressed(claims)))
				assertUnauthorized(t, err, cause)
			}

			const withFlags = `"sub":"ann","exp":3000.5,"member":true,"adult":"true","staff":false,"x":{"y":true}`
			identity, err := idp.verify(t, sign(addressed(withFlags)))
			require.NoError(t, err)
			assert.Equal(t, sale.NewClaims([]string{"adult", "member"}), identity.Claims)
			assert.Equal(t, time.Unix(3000, 0), identity.Expires)
		})
	}
}

package auth_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/auth"
	"seckill/app/dev/testenv"
	"seckill/app/login"
	"seckill/app/sale"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachOperatorKeyGivesItsOwnAccess(t *testing.T) {
	verifier := auth.NewVerifier(auth.Config{AdminKeys: []string{"first", "second", ""}, ReadKey: "reader"})
	for header, want := range map[string]auth.Access{
		"Bearer first":    auth.Write,
		"bearer  second ": auth.Write,
		"Bearer reader":   auth.Read,
	} {
		access, err := verifier.Operator(header)
		require.NoError(t, err, header)
		assert.Equal(t, want, access, header)
	}
	for header, cause := range map[string]string{
		"":             "needs the header",
		"Bearer ":      "needs the header",
		"Basic first":  "needs the header",
		"Bearer First": "not the admin key",
	} {
		_, err := verifier.Operator(header)
		assertUnauthorized(t, err, cause)
	}
}

func TestTheKeyThatSignedATokenDecidesItsSource(t *testing.T) {
	verifier := auth.NewVerifier(auth.Config{AdminKeys: []string{adminKey}, JWTSecrets: []string{"old", "new", ""}})
	verify := func(signer auth.Signer) (auth.Identity, error) {
		return verifier.Shopper(t.Context(), "Bearer "+signer.Token("ann", now.Add(time.Hour)), now)
	}
	for _, c := range []struct {
		signer auth.Signer
		want   sale.Source
	}{
		{auth.ShopperSigner("old"), sale.SourceJWT},
		{auth.TestSigner(adminKey), sale.SourceTest},
		{auth.ShopperSigner("new"), sale.SourceJWT},
	} {
		identity, err := verify(c.signer)
		require.NoError(t, err)
		assert.Equal(t, c.want, identity.Source)
	}
	for _, signer := range []auth.Signer{auth.ShopperSigner(adminKey), auth.TestSigner("new"), auth.TestSigner("")} {
		_, err := verify(signer)
		assertUnauthorized(t, err, "signature")
	}
	assert.Equal(t, []sale.Source{sale.SourceJWT}, verifier.TokenSources())
}

func TestASessionTokenIsRefusedWhilePhoneLoginIsOff(t *testing.T) {
	_, err := auth.NewVerifier(config).Shopper(t.Context(), "Bearer ses_ABC", now)
	assertUnauthorized(t, err, "session has ended")
}

func TestASessionTokenNamesItsShopperUntilLogout(t *testing.T) {
	options, err := redis.ParseURL(testenv.RedisURL(t))
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()
	sessions := login.New(login.Config{
		Env: testenv.Env(), Redis: client, KeyPrefix: testenv.UniqueName() + ":", SessionIdle: time.Minute,
	})
	verifier := auth.NewVerifier(auth.Config{Sessions: sessions})
	token, err := sessions.Begin(t.Context(), "usr_ann")
	require.NoError(t, err)

	identity, err := verifier.Shopper(t.Context(), "Bearer "+token, now)
	require.NoError(t, err)
	assert.Equal(t, sale.Shopper{Source: sale.SourcePhone, ID: "usr_ann"}, identity.Shopper)
	assert.True(t, identity.Claims.Has("phone_number_verified"))

	require.NoError(t, verifier.LogOut(t.Context(), "Bearer "+token))
	_, err = verifier.Shopper(t.Context(), "Bearer "+token, now)
	assertUnauthorized(t, err, "session has ended")
}

func TestAJWTCannotLogOut(t *testing.T) {
	token := auth.ShopperSigner(jwtSecret).Token("ann", time.Now().Add(time.Hour))
	err := auth.NewVerifier(config).LogOut(t.Context(), "Bearer "+token)
	assert.Equal(t, sale.CodeInvalid, sale.CodeOf(err))
}

func assertUnauthorized(t *testing.T, err error, cause string) {
	t.Helper()
	assert.ErrorContains(t, err, cause)
	assert.Equal(t, sale.CodeUnauthorized, sale.CodeOf(err), cause)
}

package api

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// wrongCode is too short to be anyone's.
const wrongCode = "1"

// sendCodes returns the codes of so many resends, oldest first.
func sendCodes(s *harness.Shop, gateway *harness.SMSGateway, phone string, count int) (codes []string) {
	s.T.Helper()
	for range count {
		s.ResendCode(phone).OK()
		codes = append(codes, gateway.Code(phone))
	}
	return codes
}

func TestAResendLeavesEarlierCodesGoodUntilOneIsUsed(t *testing.T) {
	s, gateway := openPhoneShop(t)
	for used := range 5 {
		phone := harness.PhoneNumber(used)
		codes := sendCodes(s, gateway, phone, 5)
		s.TryCode(phone, codes[used]).OK()
		for _, code := range codes {
			s.TryCode(phone, code).Unauthorized()
		}
	}
}

func TestAResendGivesAnEarlierCodeNoMoreTimeOrGuesses(t *testing.T) {
	s, gateway := openPhoneShop(t)
	s.RequestCode(annPhone).OK()
	first := gateway.Code(annPhone)
	key := s.PhoneKey(annPhone, "code")
	require.NoError(t, s.Redis.Expire(t.Context(), key, time.Minute).Err())
	for range 4 {
		s.TryCode(annPhone, wrongCode).Unauthorized()
	}
	s.ResendCode(annPhone).OK()
	assert.InDelta(t, 30, s.Redis.TTL(t.Context(), key).Val().Seconds(), 30)

	s.TryCode(annPhone, wrongCode).Unauthorized()
	s.TryCode(annPhone, first).Unauthorized()
	s.TryCode(annPhone, gateway.Code(annPhone)).OK()
}

func TestAGuessCountsForEachCodeThatItCouldHit(t *testing.T) {
	s, gateway := openPhoneShop(t)
	sendCodes(s, gateway, annPhone, 4)
	for range 5 {
		s.TryCode(annPhone, wrongCode).Unauthorized()
	}
	codes := sendCodes(s, gateway, annPhone, 3)
	for range 3 {
		s.TryCode(annPhone, wrongCode).Unauthorized()
	}
	// That makes 29 of the day's 30, so the last guess is compared with the newest code alone.
	s.TryCode(annPhone, codes[0]).Unauthorized()
	assert.Greater(t, s.TryCode(annPhone, codes[2]).RateLimited(), 23*3600)
}

func TestARedisFailureVoidsNoCode(t *testing.T) {
	t.Parallel()
	s := harness.NewShop(t)
	gateway := s.WithSMS()
	redisProxy := s.UseProxies().Redis
	s.Start(app.RoleAll)
	code := sendCodes(s, gateway, annPhone, 1)[0]

	// Only the call that stores a code contains the code's lifetime, in seconds or in milliseconds.
	redisProxy.Apply(&harness.Rule{On: "\r\n300", DropReply: true, Times: 1})
	require.NoError(t, s.Redis.Del(t.Context(), s.PhoneKey(annPhone, "resend")).Err())
	s.RequestCode(annPhone).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)

	redisProxy.Apply(&harness.Rule{On: ":session:", Refuse: true})
	s.TryCode(annPhone, code).Refused(http.StatusServiceUnavailable, sale.CodeUnavailable)

	redisProxy.Restore()
	s.TryCode(annPhone, code).OK()
}

func TestCodesAndSessionsInTheReleasedFormatAreRead(t *testing.T) {
	s, _ := openPhoneShop(t)
	const token = "ses_AAAAAAAAAAAAAAAAAAAAAAAAAA"
	digest := sha256.Sum256([]byte(token))
	sessionKey := "seckill:" + s.Installation() + ":session:" + base64.RawURLEncoding.EncodeToString(digest[:18])
	s.Exec("INSERT INTO shoppers (id, phone) VALUES ('usr_ANN', ?)", annPhone)
	require.NoError(t, s.Redis.Set(t.Context(), sessionKey, "usr_ANN", time.Hour).Err())
	require.NoError(t, s.Redis.HSet(t.Context(), s.PhoneKey(annPhone, "code"), "code", "417203", "wrong", 2).Err())
	require.NoError(t, s.Redis.Expire(t.Context(), s.PhoneKey(annPhone, "code"), time.Minute).Err())

	assert.Equal(t, annPhone, harness.DecodeOK[openapi.Shopper](s.WhoIs(token)).Phone)
	s.RequestCode(annPhone).OK()
	assert.Equal(t, "usr_ANN", harness.DecodeOK[openapi.Login](s.TryCode(annPhone, "417203")).ShopperID)
}

package login_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/login"
	"seckill/app/platform/clock"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const annsPhone = "+8613800138000"

func nthPhone(n int) string { return fmt.Sprintf("+86139%08d", n) }

// A fixedClock shows the time that the test sets. Its timeouts are long, so that load cannot cut a step short.
type fixedClock struct {
	clock.Clock
	now atomic.Pointer[time.Time]
}

func (c *fixedClock) Now() time.Time { return *c.now.Load() }

func (c *fixedClock) WithTimeout(ctx context.Context, _ time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

func (c *fixedClock) WithDeadline(ctx context.Context, _ time.Time) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

// A fixture is phone login on real stores, with an SMS endpoint that keeps the last code for each number.
type fixture struct {
	*login.Service
	t         *testing.T
	clock     *fixedClock
	smsStatus atomic.Int64
	// onSMS, if set, runs after the endpoint has received a code and before it responds.
	onSMS func(*http.Request)
	codes sync.Map
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	options, err := redis.ParseURL(testenv.RedisURL(t))
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	signing, err := webhook.ParseSecret(webhook.GenerateSecret())
	require.NoError(t, err)

	f := &fixture{t: t, clock: &fixedClock{Clock: clock.System}}
	f.clock.now.Store(new(time.Date(2027, 3, 1, 15, 0, 0, 0, time.UTC))) // 23:00 in the shop's zone
	f.smsStatus.Store(http.StatusOK)
	endpoint := httptest.NewServer(http.HandlerFunc(f.receiveSMS))
	t.Cleanup(endpoint.Close)
	env := testenv.Env()
	env.Clock = f.clock
	f.Service = login.New(login.Config{
		Env:             env,
		Redis:           client,
		KeyPrefix:       testenv.UniqueName() + ":",
		DB:              testenv.Database(t),
		SMSURL:          endpoint.URL,
		Signing:         signing,
		Numbers:         login.Numbers{Home: "CN"},
		DailyCap:        1000,
		Zone:            time.FixedZone("", 8*3600),
		HourlyPerCaller: 2,
		SessionIdle:     time.Hour,
	})
	return f
}

func (f *fixture) receiveSMS(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	assert.NoError(f.t, err)
	assert.NoError(f.t, f.Signing.Verify(body, r.Header))
	var message struct{ Data struct{ Phone, Code string } }
	assert.NoError(f.t, json.Unmarshal(body, &message))
	f.codes.Store(message.Data.Phone, message.Data.Code)
	if f.onSMS != nil {
		f.onSMS(r)
	}
	w.WriteHeader(int(f.smsStatus.Load()))
}

func (f *fixture) send(phone string, caller login.Caller) error {
	_, err := f.SendCode(f.t.Context(), phone, caller)
	return err
}

// sendAgain sends a code as if a minute had passed since the last, and returns that code.
func (f *fixture) sendAgain(phone string) string {
	f.t.Helper()
	f.endResendWait(phone)
	require.NoError(f.t, f.send(phone, login.Caller{}))
	return f.lastCode(phone)
}

// endResendWait deletes the key, because its expiry follows Redis's clock and not the test's.
func (f *fixture) endResendWait(phone string) {
	require.NoError(f.t, f.Redis.Del(f.t.Context(), f.KeyPrefix+"phone:{"+phone+"}:resend").Err())
}

func (f *fixture) lastCode(phone string) string {
	code, found := f.codes.Load(phone)
	require.True(f.t, found)
	return code.(string)
}

func (f *fixture) logIn(phone, code string) error {
	_, _, err := f.LogIn(f.t.Context(), phone, code)
	return err
}

// requireRefusal returns how long the caller is asked to wait.
func requireRefusal(t *testing.T, err error, code sale.Code, cause string) time.Duration {
	t.Helper()
	var refusal *sale.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, code, refusal.Code)
	require.Contains(t, refusal.Detail, cause)
	return refusal.RetryAfter
}

func TestANumberAlwaysSignsInAsTheSameShopper(t *testing.T) {
	f := newFixture(t)
	_, err := f.Find(t.Context(), annsPhone)
	require.ErrorIs(t, err, login.ErrNoSuchShopper)

	firstToken, id, err := f.LogIn(t.Context(), "138 0013 8000", f.sendAgain(annsPhone))
	require.NoError(t, err)
	assert.Regexp(t, `^usr_[A-Z2-7]{26}$`, id)
	secondToken, secondID, err := f.LogIn(t.Context(), annsPhone, f.sendAgain(annsPhone))
	require.NoError(t, err)
	assert.Equal(t, id, secondID)
	assert.NotEqual(t, firstToken, secondToken)

	for _, name := range []string{id, "138-0013-8000"} {
		shopper, err := f.Find(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, login.Shopper{ID: id, Phone: annsPhone}, shopper)
	}
}

func TestASessionIsRenewedByUseAndEndsAtLogout(t *testing.T) {
	f := newFixture(t)
	f.SessionIdle = time.Minute
	token, err := f.Begin(t.Context(), "usr_ann")
	require.NoError(t, err)
	keys, err := f.Redis.Keys(t.Context(), f.KeyPrefix+"session:*").Result()
	require.NoError(t, err)
	require.Len(t, keys, 1)
	assert.NotContains(t, keys[0], token[len(login.TokenPrefix):], "Redis has only a digest")

	f.SessionIdle = time.Hour
	id, err := f.Resume(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, "usr_ann", id)
	assert.Greater(t, f.Redis.TTL(t.Context(), keys[0]).Val(), time.Minute)

	require.NoError(t, f.LogOut(t.Context(), token))
	id, err = f.Resume(t.Context(), token)
	require.NoError(t, err)
	assert.Empty(t, id)
}

func TestAnEarlierCodeWorksUntilAnyCodeIsUsed(t *testing.T) {
	f := newFixture(t)
	first := f.sendAgain(annsPhone)
	second := f.sendAgain(annsPhone)
	require.NoError(t, f.logIn(annsPhone, first))
	requireRefusal(t, f.logIn(annsPhone, first), sale.CodeUnauthorized, "wrong, used or expired")
	requireRefusal(t, f.logIn(annsPhone, second), sale.CodeUnauthorized, "wrong, used or expired")
}

func TestOnlyOneOfManyConcurrentLoginsGetsASession(t *testing.T) {
	f := newFixture(t)
	code := f.sendAgain(annsPhone)
	var succeeded atomic.Int64
	var logins sync.WaitGroup
	for range 8 {
		logins.Go(func() {
			if f.logIn(annsPhone, code) == nil {
				succeeded.Add(1)
			}
		})
	}
	logins.Wait()
	assert.EqualValues(t, 1, succeeded.Load())
	assert.Len(t, f.Redis.Keys(t.Context(), f.KeyPrefix+"session:*").Val(), 1)
}

func TestWrongGuessesEndACodeAndThenLockTheNumber(t *testing.T) {
	f := newFixture(t)
	guessWrong := func(phone string, times int) {
		for range times {
			requireRefusal(t, f.logIn(phone, "1234567"), sale.CodeUnauthorized, "wrong")
		}
	}
	code := f.sendAgain(nthPhone(1))
	guessWrong(nthPhone(1), 4)
	require.NoError(t, f.logIn(nthPhone(1), code))

	for range 5 {
		code = f.sendAgain(annsPhone)
		guessWrong(annsPhone, 5)
		requireRefusal(t, f.logIn(annsPhone, code), sale.CodeUnauthorized, "wrong")
	}
	code = f.sendAgain(annsPhone)
	guessWrong(annsPhone, 5)
	requireRefusal(t, f.logIn(annsPhone, code), sale.CodeRateLimited, "too many wrong codes")
	f.endResendWait(annsPhone)
	requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "too many wrong codes")
}

func TestANumberGetsOneCodeAMinuteAndTenADay(t *testing.T) {
	f := newFixture(t)
	f.sendAgain(annsPhone)
	wait := requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "this number")
	assert.LessOrEqual(t, wait, time.Minute)
	for range 9 {
		f.sendAgain(annsPhone)
	}
	f.endResendWait(annsPhone)
	wait = requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "this number")
	assert.Greater(t, wait, 23*time.Hour)
}

func TestAnAddressHasAnHourlyLimitAndAProxyTwentyTimesThat(t *testing.T) {
	f := newFixture(t)
	direct := login.Caller{Address: netip.MustParseAddr("192.0.2.1")}
	require.NoError(t, f.send(nthPhone(100), direct))
	requireRefusal(t, f.send(nthPhone(100), direct), sale.CodeRateLimited, "this number")
	require.NoError(t, f.send(nthPhone(101), direct), "the refused request used none of the address's limit")
	requireRefusal(t, f.send(nthPhone(102), direct), sale.CodeRateLimited, "your address")

	proxied := login.Caller{Address: netip.MustParseAddr("192.0.2.2"), For: netip.MustParseAddr("198.51.100.1")}
	for i := range 40 {
		require.NoError(t, f.send(nthPhone(i), proxied))
		proxied.For = proxied.For.Next()
	}
	requireRefusal(t, f.send(nthPhone(40), proxied), sale.CodeRateLimited, "your address")
}

func TestTheDailyCapLastsUntilMidnightInTheShopsZone(t *testing.T) {
	f := newFixture(t)
	f.DailyCap = 1
	require.NoError(t, f.send(nthPhone(1), login.Caller{}))
	wait := requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "no more codes today")
	assert.Equal(t, time.Hour, wait)

	f.clock.now.Store(new(f.clock.Now().Add(time.Hour)))
	assert.NoError(t, f.send(annsPhone, login.Caller{}))
}

func TestAFailedSMSCountsOnlyIfItMayHaveBeenSent(t *testing.T) {
	f := newFixture(t)
	f.DailyCap = 1
	for _, status := range []int64{http.StatusFound, http.StatusBadRequest, http.StatusServiceUnavailable} {
		f.smsStatus.Store(status)
		requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeUnavailable, "SMS endpoint")
		requireRefusal(t, f.logIn(annsPhone, f.lastCode(annsPhone)), sale.CodeUnauthorized, "wrong")
	}

	f.smsStatus.Store(http.StatusGatewayTimeout)
	requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeUnavailable, "SMS endpoint")
	requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "this number")
	requireRefusal(t, f.send(nthPhone(1), login.Caller{}), sale.CodeRateLimited, "no more codes today")
	assert.NoError(t, f.logIn(annsPhone, f.lastCode(annsPhone)))
}

func TestACodeStaysValidIfTheSMSEndpointHangs(t *testing.T) {
	f := newFixture(t)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	f.onSMS = func(r *http.Request) {
		if ctx.Err() == nil { // Only the first request hangs.
			giveUp()
			<-r.Context().Done()
		}
	}
	_, err := f.SendCode(ctx, annsPhone, login.Caller{})
	requireRefusal(t, err, sale.CodeUnavailable, "SMS endpoint")
	requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeRateLimited, "this number")
	assert.NoError(t, f.logIn(annsPhone, f.lastCode(annsPhone)))
}

func TestAnUnreachableSMSEndpointUsesNoLimitAndKeepsThePreviousCode(t *testing.T) {
	f := newFixture(t)
	f.DailyCap = 2
	previous := f.sendAgain(annsPhone)
	f.endResendWait(annsPhone)

	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	f.SMSURL = stopped.URL
	for range 3 {
		requireRefusal(t, f.send(annsPhone, login.Caller{}), sale.CodeUnavailable, "SMS endpoint")
	}
	assert.NoError(t, f.logIn(annsPhone, previous))
}

//go:build upgrade

package upgrade

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

// An upgrade is an installation that a released binary fills, and that the current code then takes over.
type upgrade struct {
	*harness.Shop
	keepsRedis bool
	proxies    harness.Proxies
	sms        *harness.SMSGateway
	receiver   *harness.Receiver

	atRest   atRestData
	inFlight inFlightData
}

func TestUpgrade(t *testing.T) {
	current := harness.Program(t)
	for _, commit := range releasedCommits {
		t.Run(commit, func(t *testing.T) {
			released := buildRelease(t, commit)
			t.Run("Redis kept", func(t *testing.T) { newUpgrade(t, true).perform(released.seckill, current) })
			t.Run("Redis lost", func(t *testing.T) { newUpgrade(t, false).perform(released.seckill, current) })
			t.Run("example shop", func(t *testing.T) {
				harness.CheckExampleShop(t, func() (string, error) { return released.exampleShop, nil })
			})
		})
	}
}

func newUpgrade(t *testing.T, keepsRedis bool) *upgrade {
	t.Parallel()
	u := &upgrade{Shop: harness.NewShop(t), keepsRedis: keepsRedis}
	u.proxies = u.UseProxies()
	u.sms = u.WithSMS()
	u.receiver = harness.NewReceiver(t, &u.Config)
	u.Env = []string{"SECKILL_SMS_URL=" + u.Config.SMSURL, "SECKILL_TIME_ZONE=" + harness.MiddayZone()}
	return u
}

func (u *upgrade) perform(released, current string) {
	api := u.Spawn(released, app.RoleAPI)[0]
	host := strings.TrimPrefix(api.URL, "http://")
	harness.ReleasedAPIs.Store(host, true)
	defer harness.ReleasedAPIs.Delete(host)

	deliverLate := u.loseAnOrder()
	worker := u.Spawn(released, app.RoleWorker)[0]
	u.makeAtRestData(deliverLate)
	u.prepareInFlightData()
	require.True(u.T, worker.Process.Stop(), "the released worker stops cleanly")
	u.leaveWorkInFlight()
	u.requireEveryStatus()
	stored := u.readStored()
	atRest := u.readAtRest()
	require.True(u.T, api.Process.Stop(), "the released API stops cleanly")
	if !u.keepsRedis {
		u.DeleteAllKeys()
	}

	// Without a sweeper, only a timeout message can expire an order.
	u.API, u.Config.SweepDelay = nil, harness.Never
	u.Spawn(current, app.RoleAPI)
	u.check("stored data reads as before", func() { u.awaitUnchanged(stored) })

	u.receiver.Status.Store(http.StatusNoContent)
	u.Spawn(current, app.RoleWorker)
	// This comes before any new order, whose own timeout message would expire the old ones too.
	u.check("due orders expire", u.checkExpiry)
	u.check("queued orders are recorded", u.checkQueuedOrders)
	u.check("late payments revive", u.checkRevivals)
	u.check("sales at rest read as before", func() { u.awaitUnchanged(atRest) })
	u.check("events are delivered", u.checkEvents)
	u.check("the line is served", u.checkLine)
	u.check("draws are held", u.checkDraws)
	u.check("an entry keeps its price", u.checkEntryPrice)
	u.check("logins hold", u.checkLogins)
	u.check("repeats create nothing", u.checkRepeats)
	u.check("terms and bars hold", u.checkTerms)
	u.check("closed sales open", u.checkOpenings)
	u.check("old orders move on", u.checkOldOrders)
	u.check("the audience goes on", u.checkAudience)
	u.check("the audits are clean", u.checkAudits)
}

// check runs a step as a subtest, so that one failure does not hide the others.
func (u *upgrade) check(name string, step func()) {
	outer := u.T
	defer func() { u.T = outer }()
	outer.Run(name, func(t *testing.T) {
		u.T = t
		step()
	})
}

// column reads the one column of a query.
func (u *upgrade) column(query string, args ...any) (values []string) {
	u.T.Helper()
	rows, err := u.DB.Query(query, args...)
	require.NoError(u.T, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		require.NoError(u.T, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(u.T, rows.Err())
	return values
}

func (u *upgrade) allSales() []string { return u.column("SELECT CONCAT('sale_', id) FROM sales") }

// retry503 repeats a request while the response is 503, as a client does.
func (u *upgrade) retry503(request func() harness.Response) (r harness.Response) {
	u.T.Helper()
	harness.Eventually(u.T, "the response is not 503", func() bool {
		r = request()
		return r.Status != http.StatusServiceUnavailable
	})
	return r
}

func (u *upgrade) tryBuyWithRetry(shopper, saleID string, body ...fields) harness.Response {
	u.T.Helper()
	return u.retry503(func() harness.Response { return u.TryBuy(shopper, saleID, body...) })
}

// buyWithRetry buys an order. If a 503 hid the first response, the order comes with 200.
func (u *upgrade) buyWithRetry(shopper, saleID string, body ...fields) openapi.Order {
	u.T.Helper()
	r := u.tryBuyWithRetry(shopper, saleID, body...)
	if r.Status == http.StatusOK {
		return r.Order(http.StatusOK)
	}
	return r.Order(http.StatusAccepted)
}

func (u *upgrade) awaitCleanAudit(saleID string) {
	u.T.Helper()
	awaitNoProblems(u.T, func() []string {
		if audit := u.Audit(saleID); !audit.OK || audit.Queued > 0 {
			return []string{fmt.Sprintf("the audit of %s: %+v", saleID, audit)}
		}
		return nil
	})
}

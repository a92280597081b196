package api

import (
	"net/netip"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"seckill/app/platform/httpserver"
	"seckill/app/platform/ratelimit"
	"seckill/app/sale"
)

// reactionRate is the number of follows, likes and check-ins a second for each shopper.
const reactionRate = 20

var (
	errShopperRate  = sale.Refuse(sale.CodeRateLimited, "you are ordering too often")
	errAddressRate  = sale.Refuse(sale.CodeRateLimited, "too many requests are coming from your address")
	errTotalRate    = sale.Refuse(sale.CodeRateLimited, "too many shoppers are ordering at once")
	errReactionRate = sale.Refuse(sale.CodeRateLimited, "you are doing this too often")
	errCheckoutRate = sale.Refuse(sale.CodeRateLimited, "you are starting payments too often")
)

// rateLimits are this process's own. They are not shared with other processes.
type rateLimits struct {
	// attempts are purchases, and joining or leaving a line.
	attempts *ratelimit.Buckets[sale.Shopper]
	// reactions have buckets of their own, so that they do not use up the tokens for a purchase.
	reactions *ratelimit.Buckets[sale.Shopper]
	// checkouts keep one shopper from flooding the payment provider.
	checkouts *ratelimit.Buckets[sale.Shopper]
	// addresses is nil if there is no such limit.
	addresses *ratelimit.Buckets[netip.Addr]
	// total is for the purchases and joins of all shoppers together.
	total *rate.Limiter
}

func newRateLimits(config *Config) rateLimits {
	now := config.Now()
	perShopper := func(perSecond float64) *ratelimit.Buckets[sale.Shopper] {
		return ratelimit.New[sale.Shopper](perSecond, burst(perSecond), now)
	}
	limits := rateLimits{
		attempts:  perShopper(config.ShopperRate),
		reactions: perShopper(reactionRate),
		checkouts: perShopper(config.ShopperRate),
		total:     rate.NewLimiter(rate.Limit(config.TotalRate), burst(config.TotalRate)),
	}
	if config.AddressRate > 0 {
		limits.addresses = ratelimit.New[netip.Addr](config.AddressRate, burst(config.AddressRate), now)
	}
	return limits
}

func burst(perSecond float64) int { return max(1, int(2*perSecond)) }

// limitAttempt takes the tokens for a purchase or a join. The narrowest limit comes first, so that one script cannot
// use up the tokens of its neighbours or of everyone.
func (s *server) limitAttempt(c echo.Context, shopper sale.Shopper, now time.Time) error {
	if !s.limits.attempts.Allow(shopper, now) {
		return errShopperRate
	}
	if !s.allowAddress(c, now) {
		return errAddressRate
	}
	// The clock is read again, because a rate.Limiter gives extra tokens if its times go backwards.
	if !s.limits.total.AllowN(s.Now(), 1) {
		return errTotalRate
	}
	return nil
}

// allowAddress takes a token from the bucket of the client's address, if addresses are limited.
func (s *server) allowAddress(c echo.Context, now time.Time) bool {
	if s.limits.addresses == nil {
		return true
	}
	return s.limits.addresses.Allow(httpserver.SubscriberAddress(s.clientAddress(c)), now)
}

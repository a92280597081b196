package app

import "time"

// Limits are the settings for rates, sizes and times. `seckill dev` takes them too.
//
//nolint:lll // A struct tag cannot be broken over lines.
type Limits struct {
	RateShopper    float64       `env:"SECKILL_RATE_SHOPPER" default:"5" help:"Purchase attempts a second for each shopper, and calls of pay. The burst is twice that."`
	RateTotal      float64       `env:"SECKILL_RATE_TOTAL" default:"100000" help:"Purchase attempts a second in all. The burst is twice that."`
	MaxConnections int           `env:"SECKILL_MAX_CONNECTIONS" default:"16384" help:"Open API connections. Past it the stalest are closed."`
	SweepDelay     time.Duration `env:"SECKILL_SWEEP_DELAY" default:"3s" help:"How long the sweeper leaves a due order to its delay message."`

	DeliveryRetention time.Duration `env:"SECKILL_DELIVERY_RETENTION" default:"720h" help:"How long the log of tries at the shop's URL is kept."`
}

func (l *Limits) validate(v *validator) {
	v.check(isRate(l.RateShopper), "SECKILL_RATE_SHOPPER", rateRequirement)
	v.check(isRate(l.RateTotal), "SECKILL_RATE_TOTAL", rateRequirement)
	v.check(l.MaxConnections > 0, "SECKILL_MAX_CONNECTIONS", "must be positive")
	v.check(l.SweepDelay >= 0, "SECKILL_SWEEP_DELAY", "must not be negative")
	v.check(l.DeliveryRetention > 0, "SECKILL_DELIVERY_RETENTION", "must be positive")
}

const rateRequirement = "must be from 0.001 to 1000000000"

func isRate(perSecond float64) bool { return perSecond >= 1e-3 && perSecond <= 1e9 }

package login

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
	"seckill/lua"
)

// proxyMultiplier raises the hourly limit of an address that claims to be a proxy.
const proxyMultiplier = 20

var (
	takeScript     = redis.NewScript(lua.Login("take.lua"))
	giveBackScript = redis.NewScript(lua.Login("give_back.lua"))

	errDailyCap = errors.New("the daily cap is reached")
)

func rateLimited(detail string, wait time.Duration) error {
	return &sale.Error{Code: sale.CodeRateLimited, Detail: detail, RetryAfter: wait}
}

// A Caller is the client that asks for a code.
type Caller struct {
	// Address is not valid if only a proxy's address is known.
	Address netip.Addr
	// For is the address in the client's X-Forwarded-For, if it sent one. Such a client may be a
	// proxy, or a script that pretends to be one.
	For netip.Addr
}

// A limit allows maxUses within a window, which begins at the first use.
type limit struct {
	key     string
	maxUses int64
	window  time.Duration
}

// A quota is a group of limits whose keys share a cluster slot, so that one script can count them.
type quota struct {
	limits []limit
	// refusal is the message for a caller who has reached one of the limits.
	refusal string
}

func (q quota) keys() []string {
	keys := make([]string, len(q.limits))
	for i, l := range q.limits {
		keys[i] = l.key
	}
	return keys
}

func (s *Service) quotasFor(phone string, caller Caller) []quota {
	perNumber := quota{
		limits: []limit{
			{key: s.phoneKey(phone, "resend"), maxUses: 1, window: ResendAfter},
			{key: s.phoneKey(phone, "sent"), maxUses: codesPerDay, window: day},
		},
		refusal: "this number has been sent a code too recently, or too many",
	}
	switch {
	case caller.For.IsValid():
		return []quota{
			s.addressQuota(fmt.Sprint("caller:", caller.Address, " ", caller.For), s.HourlyPerCaller),
			s.addressQuota(fmt.Sprint("proxy:", caller.Address), proxyMultiplier*s.HourlyPerCaller),
			perNumber,
		}
	case caller.Address.IsValid():
		return []quota{s.addressQuota(fmt.Sprint("caller:", caller.Address), s.HourlyPerCaller), perNumber}
	default:
		return []quota{perNumber}
	}
}

func (s *Service) addressQuota(name string, perHour int64) quota {
	return quota{
		limits:  []limit{{key: s.KeyPrefix + name, maxUses: perHour, window: time.Hour}},
		refusal: "too many codes have been asked for from your address",
	}
}

// A reservation lists the limits that one code has been counted against.
type reservation struct {
	quotas []quota
	// date is the day whose cap the code counts against. It is empty until the code is counted.
	date string
}

// reserve counts a code against every limit, or against none.
func (s *Service) reserve(ctx context.Context, phone string, caller Caller) (reservation, error) {
	now := s.Now().In(s.Zone)
	var reserved reservation
	for _, q := range s.quotasFor(phone, caller) {
		if err := s.takeQuota(ctx, q); err != nil {
			s.release(ctx, reserved)
			return reservation{}, err
		}
		reserved.quotas = append(reserved.quotas, q)
	}
	if err := s.takeDailyCap(ctx, now); err != nil {
		s.release(ctx, reserved)
		return reservation{}, err
	}
	reserved.date = now.Format(time.DateOnly)
	return reserved, nil
}

// release undoes reserve for a code that was never sent. It ignores errors, because every count
// also ends by itself.
func (s *Service) release(ctx context.Context, reserved reservation) {
	ctx, cancel := s.undoContext(ctx)
	defer cancel()
	for _, q := range reserved.quotas {
		giveBackScript.Run(ctx, s.Redis, q.keys())
	}
	if reserved.date != "" {
		_, _ = s.dailyCounts.Do(ctx, reserved.date, -1)
	}
}

func (s *Service) takeQuota(ctx context.Context, q quota) error {
	var args []any
	for _, l := range q.limits {
		args = append(args, l.maxUses, l.window.Milliseconds())
	}
	waitMillis, err := takeScript.Run(ctx, s.Redis, q.keys(), args...).Int64()
	if err != nil {
		return err
	}
	if waitMillis > 0 {
		return rateLimited(q.refusal, time.Duration(waitMillis)*time.Millisecond)
	}
	return nil
}

// takeDailyCap needs the time in the shop's zone.
func (s *Service) takeDailyCap(ctx context.Context, now time.Time) error {
	allowed, err := s.dailyCounts.Do(ctx, now.Format(time.DateOnly), 1)
	if err != nil {
		return err
	}
	if !allowed {
		tomorrow := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, s.Zone)
		return fmt.Errorf("%w: %w", errDailyCap, rateLimited("the shop sends no more codes today", tomorrow.Sub(now)))
	}
	return nil
}

// updateDailyCount applies each change, 1 or -1, to a day's count of codes. It skips a change that
// would pass the cap, and reports which changes it applied.
func (s *Service) updateDailyCount(ctx context.Context, date string, changes []int64) ([]bool, error) {
	applied := make([]bool, len(changes))
	err := s.DB.Transact(ctx, func(tx *sqlx.Conn) error {
		const lockDay = "INSERT INTO sms_days (day, sent) VALUES (?, 0) ON DUPLICATE KEY UPDATE sent = sent"
		if _, err := tx.ExecContext(ctx, lockDay, date); err != nil {
			return err
		}
		var sent int64
		if err := tx.GetContext(ctx, &sent, "SELECT sent FROM sms_days WHERE day = ?", date); err != nil {
			return err
		}
		for i, change := range changes {
			applied[i] = change < 0 || sent < s.DailyCap
			if applied[i] {
				sent += change
			}
		}
		_, err := tx.ExecContext(ctx, "UPDATE sms_days SET sent = ? WHERE day = ?", sent, date)
		return err
	})
	if err != nil {
		return nil, err
	}
	return applied, nil
}

// Package login signs shoppers in by phone: a code by SMS, and then a login session in Redis.
package login

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/app/platform"
	"seckill/app/platform/batch"
	"seckill/app/platform/database"
	"seckill/app/platform/webhook"
)

const (
	maxBatch     = 1000
	batchTimeout = 2 * time.Second
	undoTimeout  = 250 * time.Millisecond
)

// Config has the stores and the settings of phone login.
type Config struct {
	Redis     redis.Cmdable
	KeyPrefix string
	DB        *database.DB
	platform.Env

	// SMSURL is the shop's endpoint to which codes are posted. Signing signs each post.
	SMSURL  string
	Signing *webhook.Secret
	Numbers Numbers
	// DailyCap is the most codes that are sent on one day in Zone.
	DailyCap int64
	Zone     *time.Location
	// HourlyPerCaller is the most codes that one address may ask for in an hour.
	HourlyPerCaller int64
	// SessionIdle is how long a login session lasts without being used.
	SessionIdle time.Duration
}

// A Service is safe for concurrent use, and any number of processes may run one on the same stores.
type Service struct {
	Config
	sessionReads *batch.Group[shard, string, *redis.StringCmd]
	dailyCounts  *batch.Group[string, int64, bool]
}

// New returns the service.
func New(config Config) *Service {
	s := &Service{Config: config}
	s.sessionReads = batch.New(s.Batching("session", maxBatch, batchTimeout), s.readSessions)
	s.dailyCounts = batch.New(s.Batching("sms_cap", maxBatch, batchTimeout), s.updateDailyCount)
	return s
}

// undoContext gives a moment to undo something, even after the request has ended.
func (s *Service) undoContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return s.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
}

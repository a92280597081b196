package login

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/lua"
)

// maxLiveCodes is how many codes a number can be sent before the first of them expires.
const maxLiveCodes = int(CodeLife / ResendAfter)

var (
	addCodeScript      = redis.NewScript(lua.Login("add_code.lua"))
	withdrawCodeScript = redis.NewScript(lua.Login("withdraw_code.lua"))
	guessScript        = redis.NewScript(lua.Login("guess.lua"))
)

// phoneKey puts all of a number's keys into one slot of a Redis Cluster.
func (s *Service) phoneKey(phone, name string) string {
	return s.KeyPrefix + "phone:{" + phone + "}:" + name
}

// codeKeys returns a key for each code that a number can have, so that each code expires by itself.
func (s *Service) codeKeys(phone string) []string {
	keys := []string{s.phoneKey(phone, "code")}
	for i := 2; i <= maxLiveCodes; i++ {
		keys = append(keys, s.phoneKey(phone, fmt.Sprint("code", i)))
	}
	return keys
}

func (s *Service) addCode(ctx context.Context, phone, code string) error {
	if err := addCodeScript.Run(ctx, s.Redis, s.codeKeys(phone), code, CodeLife.Milliseconds()).Err(); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// withdrawCode removes a code that was never sent. If that fails, the code expires by itself.
func (s *Service) withdrawCode(ctx context.Context, phone, code string) {
	ctx, cancel := s.undoContext(ctx)
	defer cancel()
	withdrawCodeScript.Run(ctx, s.Redis, s.codeKeys(phone), code)
}

// checkCode returns nil if the code is one of the number's live codes. A wrong code counts against
// the number's limits, unless it is empty.
func (s *Service) checkCode(ctx context.Context, phone, code string) error {
	keys := append([]string{s.phoneKey(phone, "wrong")}, s.codeKeys(phone)...)
	result, err := guessScript.Run(ctx, s.Redis, keys,
		code, wrongGuessesPerCode, wrongGuessesPerDay, day.Milliseconds()).Int64()
	switch {
	case err != nil:
		return fmt.Errorf("redis: %w", err)
	case result < 0:
		return errWrongCode
	case result > 0:
		wait := time.Duration(result) * time.Millisecond
		return rateLimited("too many wrong codes have been tried for this number", wait)
	default:
		return nil
	}
}

// checkGuessesLeft refuses a number that has had too many wrong guesses.
func (s *Service) checkGuessesLeft(ctx context.Context, phone string) error {
	err := s.checkCode(ctx, phone, "")
	if errors.Is(err, errWrongCode) {
		return nil
	}
	return err
}

// consumeCodes deletes all of a number's codes. Of several concurrent callers, only one succeeds.
func (s *Service) consumeCodes(ctx context.Context, phone string) error {
	deleted, err := s.Redis.Del(ctx, s.codeKeys(phone)...).Result()
	if err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	if deleted == 0 {
		return errWrongCode
	}
	return nil
}

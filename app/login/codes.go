package login

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/nyaruka/phonenumbers"

	"seckill/app/sale"
)

// The limits on codes. With them, a day of guessing at one number succeeds once in 33,000.
const (
	CodeLife    = 5 * time.Minute
	ResendAfter = time.Minute

	codesPerDay         = 10
	wrongGuessesPerCode = 5
	wrongGuessesPerDay  = 30
	day                 = 24 * time.Hour
)

var errWrongCode = sale.Refuse(sale.CodeUnauthorized, "that code is wrong, used or expired")

// SendCode sends a new code by SMS, and returns the number in E.164.
func (s *Service) SendCode(ctx context.Context, typed string, caller Caller) (phone string, err error) {
	phone, err = s.Numbers.Normalise(typed)
	if err != nil {
		return "", err
	}
	if err := s.Numbers.CheckCountry(phone); err != nil {
		return "", err
	}
	// A code that could not be entered would only cost money.
	if err := s.checkGuessesLeft(ctx, phone); err != nil {
		return "", err
	}
	err = s.sendWithinLimits(ctx, phone, caller)
	s.Metrics.LoginCodes.WithLabelValues(outcomeLabel(err)).Inc()
	return phone, err
}

func outcomeLabel(err error) string {
	switch {
	case err == nil:
		return "sent"
	case errors.Is(err, errDailyCap):
		return "daily_cap"
	default:
		return string(sale.CodeOf(err))
	}
}

func (s *Service) sendWithinLimits(ctx context.Context, phone string, caller Caller) error {
	reserved, err := s.reserve(ctx, phone, caller)
	if err != nil {
		return err
	}
	code := newCode()
	err = s.storeAndSend(ctx, phone, code)
	if errors.Is(err, errNotSent) {
		// Redis may have stored the code even if its reply was lost.
		s.withdrawCode(ctx, phone, code)
		s.release(ctx, reserved)
	}
	return err
}

func (s *Service) storeAndSend(ctx context.Context, phone, code string) error {
	if err := s.addCode(ctx, phone, code); err != nil {
		return fmt.Errorf("%w: %w", errNotSent, err)
	}
	return s.sendSMS(ctx, phone, code)
}

// newCode never uses Env.Random, because a code is a secret.
func newCode() string {
	number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // crypto/rand never fails.
	return fmt.Sprintf("%06d", number)
}

// LogIn exchanges a code for the token of a new login session. The first time, it creates the shopper.
func (s *Service) LogIn(ctx context.Context, typed, code string) (token, shopperID string, err error) {
	phone, err := s.Numbers.Normalise(typed)
	if err != nil {
		return "", "", err
	}
	if strings.TrimSpace(code) == "" {
		return "", "", sale.Invalid("code", "is required")
	}
	if err := s.checkCode(ctx, phone, phonenumbers.NormalizeDigitsOnly(code)); err != nil {
		return "", "", err
	}
	shopper, err := s.findOrCreateShopper(ctx, phone)
	if err != nil {
		return "", "", err
	}
	token, err = s.Begin(ctx, shopper.ID)
	if err != nil {
		return "", "", err
	}
	// The code is consumed last, so that it still works after MySQL or the session's shard was down.
	if err := s.consumeCodes(ctx, phone); err != nil {
		ctx, cancel := s.undoContext(ctx)
		defer cancel()
		_ = s.LogOut(ctx, token) // Nobody has the token, so a session that stays only takes memory.
		return "", "", err
	}
	return token, shopper.ID, nil
}

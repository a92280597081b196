package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nyaruka/phonenumbers"
	"github.com/redis/go-redis/v9"

	"seckill/app/sale"
	"seckill/lua"
)

// The terms of a code. With them, a day of guessing at one number succeeds once in 33,000.
const (
	CodeLife    = 5 * time.Minute
	ResendAfter = time.Minute

	codesPerDay         = 10
	wrongGuessesPerCode = 5
	wrongGuessesPerDay  = 30
	day                 = 24 * time.Hour
)

var (
	guessScript   = redis.NewScript(lua.Login("guess.lua"))
	restoreScript = redis.NewScript(lua.Login("restore.lua"))

	errWrongCode = sale.Refuse(sale.CodeUnauthorized, "that code is wrong, used or expired")
	errSMS       = sale.Refuse(sale.CodeUnavailable, "the shop's SMS endpoint did not take the code")
	// errNotSent is known to have cost nothing. After a time-out, the message may have gone.
	errNotSent = errors.New("nothing was sent")
)

func (s *Service) phoneKey(phone, name string) string {
	return s.KeyPrefix + "phone:{" + phone + "}:" + name
}

// SendCode sends a new code, and returns the number as it was understood.
func (s *Service) SendCode(ctx context.Context, typed string, caller Caller) (phone string, err error) {
	if phone, err = s.Numbers.Normalise(typed); err != nil {
		return "", err
	}
	// A code that could not be entered would only cost money.
	if wait, err := s.guess(ctx, phone, ""); err != nil || wait > 0 {
		return "", cmp.Or(err, tooManyWrong(wait))
	}
	giveBack, err := s.allow(ctx, phone, caller)
	if err == nil {
		err = s.send(ctx, phone)
	}
	if errors.Is(err, errNotSent) {
		giveBack()
	}
	s.Metrics.LoginCodes.WithLabelValues(outcomeOf(err)).Inc()
	return phone, err
}

func outcomeOf(err error) string {
	switch {
	case err == nil:
		return "sent"
	case errors.Is(err, errCapped):
		return "daily_cap"
	default:
		return string(sale.CodeOf(err))
	}
}

type codeMessage struct {
	Type string `json:"type"`
	Data struct {
		Phone string `json:"phone"`
		Code  string `json:"code"`
	} `json:"data"`
}

func (s *Service) send(ctx context.Context, phone string) error {
	number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // never fails
	message := codeMessage{Type: "login.code"}
	message.Data.Phone, message.Data.Code = phone, fmt.Sprintf("%06d", number)
	body, _ := json.Marshal(&message) // digits always encode

	key, store := s.phoneKey(phone, "code"), s.Redis.TxPipeline()
	earlier, life := store.HMGet(ctx, key, "code", "wrong"), store.PTTL(ctx, key)
	store.HSet(ctx, key, "code", message.Data.Code, "wrong", 0)
	store.Expire(ctx, key, CodeLife)
	if _, err := store.Exec(ctx); err != nil {
		return fmt.Errorf("%w: redis: %w", errNotSent, err)
	}
	err := s.post(ctx, body)
	if errors.Is(err, errNotSent) { // so the code that the shopper has must stay good
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), afterwardsTimeout)
		defer cancel()
		restoreScript.Run(ctx, s.Redis, []string{key}, append([]any{message.Data.Code, life.Val().Milliseconds()}, earlier.Val()...)...)
	}
	return err
}

func (s *Service) post(ctx context.Context, body []byte) error {
	response, err := s.Signing.Post(ctx, s.SMSURL, "msg_"+rand.Text(), body)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return fmt.Errorf("%w: %w: %w", errSMS, errNotSent, err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errSMS, err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status < http.StatusInternalServerError, status == http.StatusServiceUnavailable:
		return fmt.Errorf("%w: %w: it answered %d", errSMS, errNotSent, status)
	default: // such as a proxy's 504, after which the message may well go
		return fmt.Errorf("%w: it answered %d", errSMS, status)
	}
}

// guess returns what guess.lua does.
func (s *Service) guess(ctx context.Context, phone, code string) (time.Duration, error) {
	wait, err := guessScript.Run(ctx, s.Redis, []string{s.phoneKey(phone, "code"), s.phoneKey(phone, "wrong")},
		code, wrongGuessesPerCode, wrongGuessesPerDay, day.Milliseconds()).Int64()
	if err != nil {
		return 0, fmt.Errorf("redis: %w", err)
	}
	return time.Duration(wait) * time.Millisecond, nil
}

func tooManyWrong(wait time.Duration) error {
	return limited("too many wrong codes have been tried for this number", wait)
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
	switch wait, err := s.guess(ctx, phone, phonenumbers.NormalizeDigitsOnly(code)); {
	case err != nil:
		return "", "", err
	case wait < 0:
		return "", "", errWrongCode
	case wait > 0:
		return "", "", tooManyWrong(wait)
	}
	// The code is spent only after this, so that it can be tried again while MySQL is away.
	if shopperID, err = s.enrol(ctx, phone); err != nil {
		return "", "", err
	}
	if spent, err := s.Redis.Del(ctx, s.phoneKey(phone, "code")).Result(); err != nil {
		return "", "", fmt.Errorf("redis: %w", err)
	} else if spent == 0 {
		return "", "", errWrongCode
	}
	token, err = s.Begin(ctx, shopperID)
	return token, shopperID, err
}

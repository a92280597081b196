package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/openapi"
)

// An SMSGateway stands in for the shop's SMS endpoint.
type SMSGateway struct {
	codes          sync.Map // by number
	Sent, FailWith atomic.Int64
}

// WithSMS turns phone login on. Call it before a node starts.
func (s *Shop) WithSMS() *SMSGateway {
	gateway := &SMSGateway{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var message struct {
			Type string
			Data struct{ Phone, Code string }
		}
		assert.NoError(s.T, MustSecret(s.Config.SigningSecret).Verify(body, r.Header))
		assert.NoError(s.T, json.Unmarshal(body, &message))
		assert.Equal(s.T, "login.code", message.Type)
		if status := gateway.FailWith.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		gateway.codes.Store(message.Data.Phone, message.Data.Code)
		gateway.Sent.Add(1)
	}))
	s.T.Cleanup(server.Close)
	s.Config.SMSURL = server.URL
	return gateway
}

// Code returns the last code that was sent to a number in E.164 form, or the empty string.
func (g *SMSGateway) Code(phone string) string {
	code, _ := g.codes.Load(phone)
	text, _ := code.(string)
	return text
}

// PhoneNumber returns a different Chinese mobile number for each i.
func PhoneNumber(i int) string { return fmt.Sprintf("+86139%08d", i) }

// PhoneKey names one of a phone number's Redis keys, such as code or resend.
func (s *Shop) PhoneKey(phone, name string) string {
	return "seckill:" + s.Installation() + ":phone:{" + phone + "}:" + name
}

// RequestCode asks for a login code, with an optional X-Forwarded-For header.
func (s *Shop) RequestCode(phone string, forwardedFor ...string) Response {
	s.T.Helper()
	return s.Send(http.MethodPost, "/v1/login/codes", http.Header{"X-Forwarded-For": forwardedFor},
		Fields{"phone": phone})
}

// ResendCode asks for a login code, as if the minute since the last one were over.
func (s *Shop) ResendCode(phone string) Response {
	s.T.Helper()
	require.NoError(s.T, s.Redis.Del(s.T.Context(), s.PhoneKey(phone, "resend")).Err())
	return s.RequestCode(phone)
}

// TryCode tries to sign in with a code.
func (s *Shop) TryCode(phone, code string) Response {
	s.T.Helper()
	return s.Send(http.MethodPost, "/v1/login", nil, Fields{"phone": phone, "code": code})
}

// SignIn goes through the whole phone login.
func (s *Shop) SignIn(gateway *SMSGateway, phone string) openapi.Login {
	s.T.Helper()
	s.ResendCode(phone).OK()
	return DecodeOK[openapi.Login](s.TryCode(phone, gateway.Code(phone)))
}

// WhoIs asks which shopper a token belongs to.
func (s *Shop) WhoIs(token string) Response {
	s.T.Helper()
	return s.Send(http.MethodGet, "/v1/login", Bearer(token), nil)
}

package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/go-json-experiment/json"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

var (
	errSMS = sale.Refuse(sale.CodeUnavailable, "the shop's SMS endpoint did not take the code")
	// errNotSent marks a failure that is known to have sent no SMS. After a timeout, one may have gone.
	errNotSent = errors.New("nothing was sent")
)

type codeMessage struct {
	Type string `json:"type"`
	Data struct {
		Phone string `json:"phone"`
		Code  string `json:"code"`
	} `json:"data"`
}

// sendSMS posts a code to the shop's SMS endpoint.
func (s *Service) sendSMS(ctx context.Context, phone, code string) error {
	message := codeMessage{Type: "login.code"}
	message.Data.Phone = phone
	message.Data.Code = code
	body, _ := json.Marshal(&message) // Digits always encode.

	response, err := s.Signing.Post(ctx, s.SMSURL, "msg_"+random.Text(s.Random), body)
	if netErr, ok := errors.AsType[*net.OpError](err); ok && netErr.Op == "dial" {
		return fmt.Errorf("%w: %w: %w", errSMS, errNotSent, err)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errSMS, err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status < http.StatusInternalServerError, status == http.StatusServiceUnavailable:
		return fmt.Errorf("%w: %w: the response has status %d", errSMS, errNotSent, status)
	default: // After a proxy's 504, for example, the SMS may still be sent.
		return fmt.Errorf("%w: the response has status %d", errSMS, status)
	}
}

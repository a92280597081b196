package api

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/platform/httpserver"
)

func TestARequestThatCannotBeReadGetsAProblemThatSaysWhy(t *testing.T) {
	const tooLarge = `{"title":"Request Header Fields Too Large","status":431,"code":"too_large",`
	for fault, want := range map[httpserver.Fault]string{
		httpserver.HeadersTooLarge: tooLarge + `"detail":"the URL and headers are larger than 32768 bytes"}`,
		httpserver.TooManyHeaders:  tooLarge + `"detail":"the request has more than 200 headers"}`,
		httpserver.BodyTooLarge: `{"title":"Request Entity Too Large","status":413,"code":"too_large",
			"detail":"the body is larger than 65536 bytes, or 8388608 for an import with the right admin key"}`,
		httpserver.TimedOut: `{"title":"Request Timeout","status":408,"code":"invalid_request",
			"field":"request","detail":"request did not arrive in time"}`,
		httpserver.Malformed: `{"title":"Bad Request","status":400,"code":"invalid_request",
			"field":"request","detail":"request is not well-formed HTTP"}`,
	} {
		contentType, body := describeFault(fault)
		assert.Equal(t, "application/problem+json", contentType)
		assert.JSONEq(t, want, string(body))
	}
}

func TestAClientLearnsOfLackOfMemoryButNotOfOtherFailures(t *testing.T) {
	assert.Contains(t, refusalOf(httpserver.ErrNoMemory).Detail, "ask for a smaller page")
	assert.Same(t, errUnknownOutcome, refusalOf(errors.New("the password for mysql is wrong")))
}

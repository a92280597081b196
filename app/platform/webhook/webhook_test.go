package webhook_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/platform/webhook"
)

var body = []byte(`{"type":"order.paid"}`)

func parse(t *testing.T, text string) *webhook.Secret {
	t.Helper()
	secret, err := webhook.ParseSecret(text)
	require.NoError(t, err)
	return secret
}

func TestShortOrMalformedSecretsAreRefused(t *testing.T) {
	ofLength := func(bytes int) string { return "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, bytes)) }
	good := ofLength(24)
	parse(t, good)
	unprefixed := strings.TrimPrefix(good, "whsec_")
	for _, text := range []string{"", " , ", ofLength(23), good + "!", unprefixed, good + ",x"} {
		_, err := webhook.ParseSecret(text)
		assert.ErrorContains(t, err, "at least 24 random bytes", text)
	}
}

func TestBothKeysWorkWhileASecretIsBeingReplaced(t *testing.T) {
	oldText, newText := webhook.GenerateSecret(), webhook.GenerateSecret()
	oldOnly, newOnly, both := parse(t, oldText), parse(t, newText), parse(t, oldText+", "+newText)
	for _, one := range []*webhook.Secret{oldOnly, newOnly} {
		assert.NoError(t, one.Verify(body, both.Sign("msg_1", body)))
		assert.NoError(t, both.Verify(body, one.Sign("msg_1", body)))
		assert.True(t, both.Shares(one))
	}
	assert.ErrorContains(t, newOnly.Verify(body, oldOnly.Sign("msg_1", body)), "does not match")
	assert.False(t, newOnly.Shares(oldOnly))
}

func TestChangedUnsignedAndOldMessagesAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		secret := parse(t, webhook.GenerateSecret())
		header := secret.Sign("msg_1", body)
		assert.ErrorContains(t, secret.Verify([]byte("{}"), header), "does not match")
		assert.ErrorContains(t, secret.Verify(body, http.Header{}), "well-formed")

		time.Sleep(5 * time.Minute)
		assert.NoError(t, secret.Verify(body, header))
		time.Sleep(time.Second)
		assert.ErrorContains(t, secret.Verify(body, header), "five minutes")
	})
}

func TestPostSignsFollowsNoRedirectAndHidesTheURL(t *testing.T) {
	secret := parse(t, webhook.GenerateSecret())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, body, received)
		assert.NoError(t, secret.Verify(received, r.Header))
		assert.Equal(t, "/hook", r.URL.Path)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	url := server.URL + "/hook?token=hidden"

	response, err := secret.Post(t.Context(), url, "msg_1", body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusTemporaryRedirect, response.StatusCode)

	server.Close()
	_, err = secret.Post(t.Context(), url, "msg_1", body)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hidden")
}

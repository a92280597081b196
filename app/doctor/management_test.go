package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyPolicyKeysThatDropMessagesAreReported(t *testing.T) {
	for key, value := range map[string]any{
		"message-ttl": 1, "expires": 1, "delivery-limit": 1, "max-length": 1, "max-length-bytes": 1,
		"overflow": "drop-head",
	} {
		assert.Equal(t, []string{key}, droppingKeysIn(map[string]any{key: value}))
	}
	assert.Empty(t, droppingKeysIn(map[string]any{"overflow": "reject-publish", "dead-letter-exchange": "elsewhere"}))
}

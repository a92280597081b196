package celltext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/files/celltext"
)

func TestAProtectedValueIsReadBackUnchanged(t *testing.T) {
	for _, value := range []string{"=1+1", "+86138", "-A", "＠a", "a;=1", "a\n- b", "007", "3-4", "MAR1", "it's", "42"} {
		trimmed := strings.TrimSpace(celltext.Protect(value))
		assert.Equal(t, value, celltext.UnprotectValue(trimmed))
		assert.Equal(t, value, celltext.UnprotectProse(trimmed))
	}
}

func TestOnlyProseKeepsAnApostropheOfItsOwn(t *testing.T) {
	for _, text := range []string{"'90s", "'98", "'tis"} {
		assert.Equal(t, text, celltext.UnprotectProse(text))
		assert.Equal(t, text[1:], celltext.UnprotectValue(text))
	}
	assert.Equal(t, "2027", celltext.UnprotectProse("'2027"))
}

package login_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/login"
	"seckill/app/sale"
)

func TestANumberHasOneFormHoweverItIsTyped(t *testing.T) {
	for _, typed := range []string{
		"13800138000",
		"138 0013 8000",
		" 138-0013-8000\n",
		"+86 138 0013 8000",
		"+8613800138000",
		"8613800138000",
		"0086 13800138000",
		"(+86) 138.0013.8000",
		"＋８６　１３８００１３８０００",
		"\u202a+86\u00a0138\u202f0013\u20118000\u202c",
	} {
		phone, err := login.Numbers{Home: "CN"}.Normalise(typed)
		assert.NoError(t, err, "%q", typed)
		assert.Equal(t, "+8613800138000", phone, "%q", typed)
	}
	for typed, want := range map[string]string{
		"07400 123456":       "+447400123456",
		"+44 (0)7400 123456": "+447400123456",
		"+1 (415) 555-2671":  "+14155552671",
	} {
		phone, err := login.Numbers{Home: "GB"}.Normalise(typed)
		assert.NoError(t, err, typed)
		assert.Equal(t, want, phone)
	}
}

func TestInvalidFixedLineAndForeignNumbersAreRefused(t *testing.T) {
	numbers := login.Numbers{Home: "CN", Allowed: []string{"CN", "GB"}}
	for typed, cause := range map[string]string{
		"":                 "not a valid number",
		"1380013800":       "not a valid number",
		"138 0013 8OOO":    "not a valid number",
		"13800138000#12":   "not a valid number",
		"010 6552 9988":    "mobile",
		"+44 909 879 0879": "mobile",
		"+1 415 555 2671":  "CN, GB",
	} {
		phone, err := numbers.Normalise(typed)
		if err == nil {
			err = numbers.CheckCountry(phone)
		}
		assert.ErrorContains(t, err, cause, typed)
		assert.Equal(t, sale.CodeInvalid, sale.CodeOf(err))
	}
}

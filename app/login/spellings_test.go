package login_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/login"
)

func TestMexicanAndArgentineMobilesHaveOneForm(t *testing.T) {
	for _, c := range []struct {
		home, want string
		spellings  []string
	}{
		{home: "CN", want: "+525512345678", spellings: []string{
			"+52 55 1234 5678", "+52 1 55 1234 5678", "+5215512345678", "0052 1 55 1234 5678",
		}},
		{home: "MX", want: "+525512345678", spellings: []string{
			"55 1234 5678", "5215512345678", "044 55 1234 5678", "045 55 1234 5678",
		}},
		{home: "CN", want: "+5491123456789", spellings: []string{
			"+54 9 11 2345-6789", "+54 11 2345-6789", "+54 11 15 2345-6789", "+54 011 2345 6789",
			"+54 9 11 15 2345-6789", "+54 9 011 2345 6789",
		}},
		{home: "AR", want: "+5491123456789", spellings: []string{
			"11 2345-6789", "011 15-2345-6789", "9 11 2345 6789", "541123456789",
		}},
		{home: "AR", want: "+5493514234567", spellings: []string{"+54 351 423-4567", "0351 15 423-4567"}},
		// This is the one range of mobiles without the 9.
		{home: "AR", want: "+546751234567", spellings: []string{"+54 675 123 4567"}},
	} {
		for _, typed := range c.spellings {
			phone, err := login.Numbers{Home: c.home}.Normalise(typed)
			assert.NoError(t, err, typed)
			assert.Equal(t, c.want, phone, typed)
		}
	}
}

func TestRespellingNeverProducesSomeoneElsesNumber(t *testing.T) {
	// The first is a number in the USA without its plus sign, and not +52 415 555 2671.
	for _, typed := range []string{"1 415 555 2671", "+52 1 55 1234 567", "+54 800 123 4567", "+54 11 2345 678"} {
		_, err := login.Numbers{Home: "MX"}.Normalise(typed)
		assert.Error(t, err, typed)
	}
}

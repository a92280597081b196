package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDevDefaultsDoNotOverrideTheUsersSettings(t *testing.T) {
	for name, test := range map[string]struct{ flags, eventsEnv, countries, events string }{
		"nothing set": {countries: "all", events: "none"},
		"real endpoints": {
			flags: "--sms-url http://127.0.0.1:1 --events-url http://127.0.0.1:1", events: "order.paid",
		},
		"set by flags": {
			flags: "--phone-countries GB --events-required order.paid", countries: "GB", events: "order.paid",
		},
		"set by variable": {eventsEnv: "order.paid", countries: "all", events: "order.paid"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.eventsEnv != "" {
				t.Setenv("SECKILL_EVENTS_REQUIRED", test.eventsEnv)
			}
			parsed, err := newParser().Parse(strings.Fields("dev " + test.flags))
			require.NoError(t, err)
			dev := parsed.Selected().Target.Addr().Interface().(*devCommand)
			dev.applyDefaults(parsed)
			assert.Equal(t, test.countries, strings.Join(dev.PhoneCountries, ","))
			assert.Equal(t, test.events, strings.Join(dev.EventsRequired, ","))
		})
	}
}

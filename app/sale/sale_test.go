package sale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/sale"
)

func TestStateGivesTheFirstReasonThatApplies(t *testing.T) {
	tests := []struct {
		sinceStart time.Duration
		paused     bool
		used       int64
		want       sale.State
	}{
		{sinceStart: -1, used: 10, want: sale.Scheduled},
		{sinceStart: -1, paused: true, want: sale.Paused},
		{sinceStart: 0, used: 9, want: sale.Open},
		{sinceStart: time.Hour - 1, used: 10, want: sale.SoldOut},
		{sinceStart: time.Hour, paused: true, used: 10, want: sale.Ended},
	}
	for _, test := range tests {
		s := validSale(t)
		s.Paused = test.paused
		s.Items[0].Used = test.used
		assert.Equal(t, test.want, s.State(start.Add(test.sinceStart)), "%+v", test)
	}
}

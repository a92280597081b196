package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests cover join_line.lua and set_line.lua.

func TestJoiningOnlyLowersTheMinimum(t *testing.T) {
	f := openSale(t)
	for _, step := range []struct{ quantity, want int64 }{{10, 10}, {2, 2}, {3, 2}, {1, 1}} {
		f.joinLine(step.quantity)
		assert.Equal(t, step.want, f.status().MinWanted(hat))
	}
}

func TestJoiningLeavesAnUnloadedGateAlone(t *testing.T) {
	f := unloadedSale(t)
	f.joinLine(1)
	assert.Zero(t, f.keyCount())
}

func TestSetLineAppliesOnlyIfNothingHappenedSinceItsStatus(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile            func(*fixture)
		wantMin, wantVersion int64
	}{
		"nothing":        {func(*fixture) {}, 3, 7},
		"someone joined": {func(f *fixture) { f.joinLine(2) }, 1, 0},
		"a new load, with as many joins": {func(f *fixture) {
			f.load(firstEpoch + 1)
			f.joinLine(1)
		}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := openSale(t)
			f.joinLine(1)
			before := f.status()
			c.meanwhile(f)

			f.setLine(7, before, 3)

			assert.Equal(t, c.wantMin, f.status().MinWanted(hat))
			assert.Equal(t, c.wantVersion, f.status().LineVersion())
		})
	}
}

func TestEmptyLineLetsNewcomersBuyAgain(t *testing.T) {
	f := openSale(t)
	f.joinLine(1)
	f.setLine(1, f.status(), 0)
	f.buy(hats("ann", 1))
}

package lua

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
)

// The gate's scripts are tested in app/gate, through the methods that call them.

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	hourMs = int64(time.Hour / time.Millisecond)
	// slackMs is how far a time to live may run down during a test.
	slackMs = 60_000

	right, wrong    = 0, -1
	maxWrongPerCode = 3
	maxWrongInAll   = 5
)

// A fixture has keys of its own for the login scripts.
type fixture struct {
	t     *testing.T
	redis *redis.Client
	// counters are for take.lua and give_back.lua.
	counters []string
	// wrongGuesses and slots are for the scripts about codes.
	wrongGuesses string
	slots        []string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	options, err := redis.ParseURL(testenv.RedisURL(t))
	require.NoError(t, err)
	options.Protocol = 2
	client := redis.NewClient(options)
	var keys []string
	prefix := testenv.UniqueName() + ":"
	for _, name := range []string{"counter1", "counter2", "wrong", "slot1", "slot2"} {
		keys = append(keys, prefix+name)
	}
	t.Cleanup(func() {
		assert.NoError(t, client.Unlink(context.Background(), keys...).Err())
		assert.NoError(t, client.Close())
	})
	return &fixture{t: t, redis: client, counters: keys[:2], wrongGuesses: keys[2], slots: keys[3:]}
}

func (f *fixture) run(name string, keys []string, args ...any) int64 {
	f.t.Helper()
	result, err := f.redis.Eval(f.t.Context(), Login(name), keys, args...).Int64()
	require.NoError(f.t, err)
	return result
}

func (f *fixture) addCode(code string, hours int64) {
	f.t.Helper()
	f.run("add_code.lua", f.slots, code, hours*hourMs)
}

func (f *fixture) guess(code string) int64 {
	f.t.Helper()
	keys := append([]string{f.wrongGuesses}, f.slots...)
	return f.run("guess.lua", keys, code, maxWrongPerCode, maxWrongInAll, 24*hourMs)
}

func (f *fixture) liveCodes() []string {
	var codes []string
	for _, slot := range f.slots {
		if code := f.redis.HGet(f.t.Context(), slot, "code").Val(); code != "" {
			codes = append(codes, code)
		}
	}
	return codes
}

// value is empty for a missing key.
func (f *fixture) value(key string) string { return f.redis.Get(f.t.Context(), key).Val() }

func (f *fixture) counts() []string { return []string{f.value(f.counters[0]), f.value(f.counters[1])} }

func (f *fixture) set(key string, value int, hours time.Duration) {
	f.t.Helper()
	require.NoError(f.t, f.redis.Set(f.t.Context(), key, value, hours*time.Hour).Err())
}

func (f *fixture) assertExpiresIn(hours int64, key string) {
	f.t.Helper()
	assert.InDelta(f.t, hours*hourMs, f.redis.PTTL(f.t.Context(), key).Val().Milliseconds(), slackMs)
}

func TestTakeCountsAgainstAllLimitsOrNone(t *testing.T) {
	for name, c := range map[string]struct {
		firstLimit, secondLimit int
		wantWaitHours           int64
		wantCounts              []string
	}{
		"both have room":       {3, 3, 0, []string{"3", "3"}},
		"the first is used up": {2, 3, 2, []string{"2", "2"}},
		"the last is used up":  {3, 2, 1, []string{"2", "2"}},
		"both are used up":     {2, 2, 2, []string{"2", "2"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.set(f.counters[0], 2, 2)
			f.set(f.counters[1], 2, 1)

			wait := f.run("take.lua", f.counters, c.firstLimit, 9*hourMs, c.secondLimit, 9*hourMs)

			assert.InDelta(t, c.wantWaitHours*hourMs, wait, slackMs)
			assert.Equal(t, c.wantCounts, f.counts())
		})
	}
}

func TestTakeStartsAWindowOnlyAtItsFirstUse(t *testing.T) {
	f := newFixture(t)
	f.set(f.counters[0], 1, 1)
	assert.Zero(t, f.run("take.lua", f.counters, 5, 8*hourMs, 5, 9*hourMs))
	f.assertExpiresIn(1, f.counters[0])
	f.assertExpiresIn(9, f.counters[1])
}

func TestTakeRefusesUnderALimitOfZero(t *testing.T) {
	f := newFixture(t)
	assert.EqualValues(t, 1, f.run("take.lua", f.counters[:1], 0, hourMs))
}

func TestGiveBackUndoesAUseAndLeavesNoEmptyCounter(t *testing.T) {
	f := newFixture(t)
	f.set(f.counters[0], 2, 1) // the second counter has expired

	f.run("give_back.lua", f.counters)
	assert.Equal(t, []string{"1", ""}, f.counts())
	f.assertExpiresIn(1, f.counters[0])

	f.run("give_back.lua", f.counters)
	assert.Equal(t, []string{"", ""}, f.counts())
}

func TestAddCodeReplacesTheCodeThatExpiresFirst(t *testing.T) {
	for name, c := range map[string]struct {
		add  string
		want []string
	}{
		"a new code":               {"333", []string{"111", "333"}},
		"a repeat of the longest":  {"111", []string{"111", "222"}},
		"a repeat of the shortest": {"222", []string{"111", "222"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.addCode("111", 2)
			f.addCode("222", 1)
			f.assertExpiresIn(1, f.slots[1])
			f.addCode(c.add, 3)
			assert.Equal(t, c.want, f.liveCodes())
		})
	}
}

func TestNewCodeDoesNotInheritWrongGuesses(t *testing.T) {
	f := newFixture(t)
	f.slots = f.slots[:1]
	f.addCode("111", 1)
	for range maxWrongPerCode - 1 {
		f.guess("000")
	}
	f.addCode("222", 1)
	f.guess("000")
	assert.EqualValues(t, right, f.guess("222"))
}

func TestWithdrawCodeLeavesTheOthers(t *testing.T) {
	f := newFixture(t)
	f.addCode("111", 1)
	f.addCode("222", 1)
	for _, code := range []string{"222", "222", "999"} {
		f.run("withdraw_code.lua", f.slots, code)
		assert.Equal(t, []string{"111"}, f.liveCodes())
	}
}

func TestGuessCountsOnceForEachCodeThatItMisses(t *testing.T) {
	for name, c := range map[string]struct {
		wrongBefore int
		guess       string
		want        int64
		wrongAfter  string
	}{
		"the newer code":                    {1, "222", right, "1"},
		"the older code":                    {1, "111", right, "1"},
		"neither code":                      {1, "000", wrong, "3"},
		"an empty guess":                    {1, "", wrong, "1"},
		"the newer code, with a last guess": {maxWrongInAll - 1, "222", right, "4"},
		"the older code, with a last guess": {maxWrongInAll - 1, "111", wrong, "5"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.addCode("111", 1)
			f.addCode("222", 2)
			f.set(f.wrongGuesses, c.wrongBefore, 1)

			assert.Equal(t, c.want, f.guess(c.guess))
			assert.Equal(t, c.wrongAfter, f.value(f.wrongGuesses))
			f.assertExpiresIn(1, f.wrongGuesses)
		})
	}
}

func TestTooManyWrongGuessesDeleteTheCode(t *testing.T) {
	f := newFixture(t)
	f.addCode("111", 1)
	for range maxWrongPerCode {
		require.Equal(t, []string{"111"}, f.liveCodes())
		require.EqualValues(t, wrong, f.guess("000"))
	}
	assert.EqualValues(t, wrong, f.guess("111"))
	assert.Equal(t, "3", f.value(f.wrongGuesses), "a guess at no code is not counted")
	f.assertExpiresIn(24, f.wrongGuesses)
}

func TestLockedNumberRefusesEvenTheRightCode(t *testing.T) {
	f := newFixture(t)
	f.addCode("111", 1)
	f.set(f.wrongGuesses, maxWrongInAll, 2)
	for _, guess := range []string{"111", "000", ""} {
		assert.InDelta(t, 2*hourMs, f.guess(guess), slackMs, "guess %q", guess)
	}
}

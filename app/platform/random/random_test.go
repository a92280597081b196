package random_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/platform/random"
)

func TestTheSameSeedGivesTheSameText(t *testing.T) {
	source := random.Seeded(1)
	first := random.Text(source)
	assert.Regexp(t, `^[A-Z2-7]{26}$`, first)
	assert.Equal(t, first, random.Text(random.Seeded(1)))
	assert.NotEqual(t, first, random.Text(random.Seeded(2)))
	assert.NotEqual(t, first, random.Text(source))
}

func TestEveryBitOfTheSecureSourceVaries(t *testing.T) {
	var everSet, everClear uint64
	for range 100 {
		number := random.Secure.Uint64()
		everSet |= number
		everClear |= ^number
	}
	assert.Equal(t, uint64(math.MaxUint64), everSet&everClear)
}

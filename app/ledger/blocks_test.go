package ledger

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBlocks(t *testing.T) {
	f := newFixture(t, newDatabase(t), 1)
	_, err := f.Installation(t.Context())
	require.NoError(t, err)
	require.NoError(t, f.SetBlock(t.Context(), shopper("ann"), true, "bot"))
	require.NoError(t, f.SetBlock(t.Context(), shopper("bob"), true, "fraud"))
	require.NoError(t, f.SetBlock(t.Context(), shopper("ann"), false, ""))

	t.Run("the list leaves out a lifted block", func(t *testing.T) {
		blocks, err := f.Blocks(t.Context(), 0, 10)
		require.NoError(t, err)
		require.Len(t, blocks, 1)
		assert.Equal(t, shopper("bob"), blocks[0].Shopper)
		assert.Equal(t, "fraud", blocks[0].Reason)
	})

	t.Run("the changes include a lifted block", func(t *testing.T) {
		changes, err := f.BlocksSince(t.Context(), 2)
		require.NoError(t, err)
		require.Len(t, changes, 1)
		assert.Equal(t, shopper("ann"), changes[0].Shopper)
		assert.False(t, changes[0].Blocked)
	})

	t.Run("two writers lose no block", func(t *testing.T) {
		writer := func(name string) func() {
			return func() {
				for i := range 10 {
					assert.NoError(t, f.SetBlock(t.Context(), shopper(fmt.Sprint(name, i)), true, ""))
				}
			}
		}
		together(writer("a"), writer("b"))
		changes, err := f.BlocksSince(t.Context(), 3)
		require.NoError(t, err)
		assert.Len(t, changes, 20)
	})
}

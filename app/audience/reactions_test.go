package audience

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/sale"
)

func TestFollowedShopsComeInPagesAndCanBeUnfollowed(t *testing.T) {
	f := newFixture(t)
	first, second, third, fourth := f.addShop(ann), f.addShop(ann), f.addShop(ann, bob), f.addShop(ann)
	require.NoError(t, f.Follow(t.Context(), ann, third, false))

	page, err := f.Followed(t.Context(), ann, 0, 2)
	require.NoError(t, err)
	require.Equal(t, []sale.ShopID{fourth.ID, second.ID}, page)
	page, err = f.Followed(t.Context(), ann, second.ID, 2)
	require.NoError(t, err)
	assert.Equal(t, []sale.ShopID{first.ID}, page)

	for shopper, want := range map[sale.Shopper]bool{ann: false, bob: true} {
		follows, err := f.Follows(t.Context(), shopper, third)
		require.NoError(t, err)
		assert.Equal(t, want, follows, shopper)
	}
}

func TestEachShoppersLikeCountsOnceUntilTheSaleStarts(t *testing.T) {
	f := newFixture(t)
	s := f.addSale(f.addShop(bob))
	var requests sync.WaitGroup
	for i := range 150 {
		requests.Go(func() {
			_, err := f.Like(t.Context(), newShopper(fmt.Sprint(i%50)), s, true)
			assert.NoError(t, err)
		})
	}
	requests.Wait()
	assertLikes := func(shopper sale.Shopper, wantLiked bool, wantCount int64) {
		t.Helper()
		liked, count, err := f.Likes(t.Context(), shopper, s)
		require.NoError(t, err)
		assert.Equal(t, wantLiked, liked)
		assert.Equal(t, wantCount, count)
	}
	assertLikes(sale.Shopper{}, false, 50)

	count, err := f.Like(t.Context(), ann, s, true)
	require.NoError(t, err)
	assert.EqualValues(t, 51, count)
	assertLikes(ann, true, 51)
	assertLikes(bob, false, 51)

	s.StartsAt = time.Now()
	_, err = f.Like(t.Context(), ann, s, false)
	assert.Equal(t, sale.CodeStarted, sale.CodeOf(err))
	assertLikes(ann, true, 51)
}

func TestAShoppersLastReactionInABatchWins(t *testing.T) {
	f := newFixture(t)
	_, err := f.saveReactions(t.Context(), likersOf(1), []reaction{{"a", true}, {"b", true}})
	require.NoError(t, err)
	batch := []reaction{{"a", true}, {"a", false}, {"c", false}, {"c", true}, {"never liked", false}}
	counts, err := f.saveReactions(t.Context(), likersOf(1), batch)
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 2, 2, 2, 2}, counts)

	var likers []string
	require.NoError(t, f.db.SelectContext(t.Context(), &likers, "SELECT shopper FROM marks"))
	assert.ElementsMatch(t, []string{"b", "c"}, likers)
}

func TestTheRankingHasOnlyVisibleUpcomingSalesWithLikes(t *testing.T) {
	f := newFixture(t)
	shop := f.addShop(ann)
	likedBy := func(shoppers ...sale.Shopper) *sale.Sale {
		s := f.addSale(shop)
		for _, shopper := range shoppers {
			_, err := f.Like(t.Context(), shopper, s, true)
			require.NoError(t, err)
		}
		return s
	}
	second, first := likedBy(ann), likedBy(ann, bob)
	likedBy()
	f.editSale(likedBy(ann), "test", true)
	f.editSale(likedBy(ann), "deleted", true)
	f.editSale(likedBy(ann), "visible_at", time.Now().Add(time.Hour))
	f.editSale(likedBy(ann), "starts_at", time.Now().Add(-time.Minute))

	ranking, err := f.MostWanted(t.Context())
	require.NoError(t, err)
	want := []Wanted{{SaleID: first.ID, Likes: 2, Followers: 1}, {SaleID: second.ID, Likes: 1, Followers: 1}}
	assert.Equal(t, want, *ranking)
}

package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app"
	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

func awaitFeed(s *harness.Shop, shopper string, size int) (ids []string) {
	s.T.Helper()
	harness.Eventually(s.T, fmt.Sprint(shopper, "'s feed has ", size), func() bool {
		ids, _ = s.Feed(shopper, "")
		return len(ids) >= size
	})
	return ids
}

func TestAFeedScrollsWithoutRepeatsOrGaps(t *testing.T) {
	s := harness.OpenShop(t)
	s.Start(app.RoleWorker)
	hats, shoes := newSeller(s, "Hats"), newSeller(s, "Shoes")
	for _, follow := range [][2]string{{"ann", hats}, {"ann", hats}, {"ann", shoes}, {"bob", shoes}} {
		response := s.AsShopper(follow[0], http.MethodPut, "/v1/shops/"+follow[1]+"/follow", nil)
		following := harness.DecodeOK[openapi.Following](response)
		assert.True(t, following.Following)
	}
	s.AsShopper("ann", http.MethodPut, "/v1/shops/shop_99/follow", nil).NotFound()
	assert.Len(t, harness.DecodeOK[openapi.ShopList](s.AsShopper("ann", http.MethodGet, "/v1/following", nil)).Data, 2)

	hidden := s.NewSale(1, fields{"shop_id": hats, "visible_at": harness.InFuture(time.Hour)})
	s.NewSale(1, fields{"shop_id": hats, "test": true})
	var want []string
	tie := harness.InFuture(-time.Minute)
	for i := range 7 {
		want = append(want, s.NewSale(1, fields{"shop_id": []string{hats, shoes}[i%2], "visible_at": tie}))
	}
	slices.Reverse(want)
	require.Equal(t, want, awaitFeed(s, "ann", 7))

	scrolled, next := s.Feed("ann", "limit=2")
	s.PatchSale(hidden, fields{"visible_at": harness.InFuture(-time.Hour)}).OK()
	assert.Equal(t, hidden, awaitFeed(s, "ann", 8)[0])
	for next != "" {
		var page []string
		page, next = s.Feed("ann", "limit=2&starting_after="+next)
		scrolled = append(scrolled, page...)
	}
	assert.Equal(t, want, scrolled)

	response := s.AsShopper("bob", http.MethodDelete, "/v1/shops/"+shoes+"/follow", nil)
	following := harness.DecodeOK[openapi.Following](response)
	assert.False(t, following.Following)
	s.AsAdmin(http.MethodDelete, "/sales/"+want[1], nil)
	s.NewSale(1, fields{"shop_id": shoes})
	awaitFeed(s, "ann", 8)
	assert.Equal(t, []string{want[3], want[5]}, awaitFeed(s, "bob", 2))
}

func TestFeedFanOutReachesEachOfManyFollowersOnce(t *testing.T) {
	s := harness.OpenShop(t)
	s.Start(app.RoleWorker)
	hats := newSeller(s, "Hats")
	rows := make([]string, 12_000)
	for i := range rows {
		rows[i] = fmt.Sprintf("('follow', 1, 'jwt:fan%d')", i)
	}
	s.Exec("INSERT INTO marks (kind, subject, shopper) VALUES " + strings.Join(rows, ","))
	id := s.NewSale(1, fields{"shop_id": hats})
	harness.Eventually(t, "the fan-out is done", func() bool {
		return s.Count("SELECT COUNT(*) FROM pushes WHERE reached IS NULL") == 1
	})
	assert.Equal(t, len(rows), s.Count("SELECT COUNT(*) FROM feeds"))
	assert.Equal(t, []string{id}, awaitFeed(s, "fan9999", 1))
}

func TestLikesRankUpcomingSalesAndAllSurvivesRedis(t *testing.T) {
	s := harness.OpenShop(t, func(c *app.Config) { c.TimeZone = harness.MiddayZone() })
	hats := newSeller(s, "Hats")
	upcoming := fields{"starts_at": harness.InFuture(30 * time.Minute), "shop_id": hats}
	loved, liked := s.NewSale(4, upcoming), s.NewSale(9, upcoming)
	s.NewSale(1, upcoming)
	like := func(shopper, method, id string) harness.Response {
		return s.AsShopper(shopper, method, "/v1/sales/"+id+"/like", nil)
	}

	statuses := harness.Concurrently(60, func(i int) harness.Response {
		return like(fmt.Sprint("fan", i/2), http.MethodPut, loved)
	})
	assert.Equal(t, map[int]int{200: 60}, statuses)
	for range 2 {
		liking := harness.DecodeOK[openapi.Liking](like("fan0", http.MethodDelete, loved))
		assert.Equal(t, openapi.Liking{Likes: 29}, liking)
	}
	like("ann", http.MethodPut, liked).OK()
	like("ann", http.MethodPut, s.NewSale(1)).Conflict(sale.CodeStarted)
	s.AsShopper("ann", http.MethodPut, "/v1/shops/"+hats+"/follow", nil).OK()

	zone, err := time.LoadLocation(s.Config.TimeZone)
	require.NoError(t, err)
	today := time.Now().In(zone)
	for _, daysAgo := range []int{1, 2, 4} {
		date := today.AddDate(0, 0, -daysAgo)
		s.Exec("INSERT INTO check_ins (shopper, month, days) VALUES ('jwt:ann', ?, ?) "+
			"ON DUPLICATE KEY UPDATE days = days | VALUES(days)",
			12*date.Year()+int(date.Month())-1, 1<<(date.Day()-1))
	}
	checkIns := func(method string) openapi.CheckIns {
		return harness.DecodeOK[openapi.CheckIns](s.AsShopper("ann", method, "/v1/check-in", nil))
	}
	before, after := checkIns(http.MethodGet), checkIns(http.MethodPut)
	want := []any{false, 2, true, 3, today.Format(time.DateOnly)}
	assert.Equal(t, want, []any{before.CheckedIn, before.Streak, after.CheckedIn, after.Streak, after.Today})
	assert.Equal(t, after, checkIns(http.MethodPut))

	s.DeleteAllKeys()
	assert.Equal(t, after, checkIns(http.MethodGet))
	liking := harness.DecodeOK[openapi.Liking](like("ann", http.MethodGet, liked))
	assert.Equal(t, openapi.Liking{Liked: true, Likes: 1}, liking)
	assert.Equal(t, openapi.Liking{Likes: 29}, harness.DecodeOK[openapi.Liking](s.Get("/v1/sales/"+loved+"/like")))
	response := s.AsShopper("ann", http.MethodGet, "/v1/shops/"+hats+"/follow", nil)
	following := harness.DecodeOK[openapi.Following](response)
	assert.True(t, following.Following)
	ranking := harness.DecodeOK[openapi.MostWanted](s.Get("/v1/most-wanted")).Data
	require.Len(t, ranking, 2)
	assert.Equal(t, []string{loved, liked}, []string{ranking[0].Sale.ID, ranking[1].Sale.ID})
	demand := harness.DecodeOK[openapi.DemandList](s.AsAdmin(http.MethodGet, "/demand", nil)).Data[0]
	assert.Equal(t, []int64{29, 1, 4}, []int64{demand.Likes, demand.Followers, demand.Stock})
}

func TestASaleThatMovesToAnotherShopMovesToItsFollowers(t *testing.T) {
	s := harness.OpenShop(t)
	hats, shoes := newSeller(s, "Hats"), newSeller(s, "Shoes")
	s.AsShopper("ann", http.MethodPut, "/v1/shops/"+hats+"/follow", nil).OK()
	s.AsShopper("bob", http.MethodPut, "/v1/shops/"+shoes+"/follow", nil).OK()
	id := s.NewSale(1, fields{"shop_id": hats})
	awaitFeed(s, "ann", 1)
	s.PatchSale(id, fields{"shop_id": shoes}).OK()
	assert.Equal(t, []string{id}, awaitFeed(s, "bob", 1))
	left, _ := s.Feed("ann", "")
	assert.Empty(t, left)
}

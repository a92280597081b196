package browser

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
)

func TestStorefrontFollowsLikesAndChecksIn(t *testing.T) {
	const sales = 14 // more than a page of the feed
	f := openStorefront(t)
	shopID := f.AddShop(fields{"name": "Kiln works"})
	b := f.visit("alice", "/feed")
	b.tap("Find shops")
	b.tap("Kiln works")
	b.tap("Follow")
	b.sees("Unfollow")

	for i := range sales {
		body := harness.SaleBody(5, fields{
			"title": fmt.Sprintf("Teapot %02d", i), "shop_id": shopID, "starts_at": harness.InFuture(30 * time.Minute),
		})
		harness.Decode[openapi.Sale](f.AsAdmin(http.MethodPost, "/sales", body), http.StatusCreated)
	}
	harness.Eventually(t, "the feed is full", func() bool {
		return len(harness.DecodeOK[openapi.Feed](f.AsShopper("alice", http.MethodGet, "/v1/feed", nil)).Data) == sales
	})
	b.tap("Feed")
	b.sees("Show more")
	b.until(`(scrollTo(0, document.body.scrollHeight), document.querySelectorAll(".card").length === %s)`, sales)
	assert.NotContains(t, b.text("main"), "Show more")

	b.tap("Teapot 03")
	b.tap("Want it")
	b.until(`document.querySelector("#like").ariaPressed === "true"`)
	b.reload()
	b.until(`document.querySelector("#like").ariaPressed === "true"`)
	b.tap("Unfollow")
	b.locate("Follow")
	response := f.AsShopper("alice", http.MethodGet, "/v1/shops/"+shopID+"/follow", nil)
	following := harness.DecodeOK[openapi.Following](response)
	assert.False(t, following.Following)

	harness.Eventually(t, "the like is ranked", func() bool {
		return len(harness.DecodeOK[openapi.MostWanted](f.Get("/v1/most-wanted")).Data) == 1
	})
	b.tap("Wanted")
	b.sees("Most wanted", "Teapot 03", "1 wants it")

	b.tap("Account")
	b.sees("No streak yet")
	b.tap("Check in")
	b.sees("Checked in today", "1 day in a row")
	b.until(`document.querySelector("[aria-current=date] .checked")`)
}

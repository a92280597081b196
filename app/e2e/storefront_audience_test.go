package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/openapi"
)

func TestStorefrontFollowsLikesAndChecksIn(t *testing.T) {
	const sales = 14 // more than a page of the feed
	f := openStorefront(t)
	shopID := f.addShop(fields{"name": "Kiln works"})
	b := f.visit("alice", "/feed")
	b.tap("Find shops")
	b.tap("Kiln works")
	b.tap("Follow")
	b.sees("Unfollow")

	for i := range sales {
		body := saleBody(5, fields{"title": fmt.Sprintf("Teapot %02d", i), "shop_id": shopID, "starts_at": inFuture(30 * time.Minute)})
		as[openapi.Sale](f.admin(http.MethodPost, "/sales", body), http.StatusCreated)
	}
	eventually(t, "the feed is full", func() bool {
		return len(as[openapi.Feed](f.shopper("alice", http.MethodGet, "/v1/feed", nil), http.StatusOK).Data) == sales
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
	assert.False(t, as[openapi.Following](f.shopper("alice", http.MethodGet, "/v1/shops/"+shopID+"/follow", nil), http.StatusOK).Following)

	eventually(t, "the like is ranked", func() bool { return len(as[openapi.MostWanted](f.public("/v1/most-wanted"), http.StatusOK).Data) == 1 })
	b.tap("Wanted")
	b.sees("Most wanted", "Teapot 03", "1 wants it")

	b.tap("Account")
	b.sees("No streak yet")
	b.tap("Check in")
	b.sees("Checked in today", "1 day in a row")
	b.until(`document.querySelector("[aria-current=date] .checked")`)
}

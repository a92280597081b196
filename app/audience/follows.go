package audience

import (
	"context"
	"math"

	"seckill/app/sale"
)

func followersOf(id sale.ShopID) subject { return subject{kind: "follow", id: uint32(id)} }

// Follow makes a shopper follow a shop or, if on is false, stop following it. It is safe to repeat.
func (a *Audience) Follow(ctx context.Context, shopper sale.Shopper, shop *sale.Shop, on bool) error {
	_, err := a.reactions.Do(ctx, followersOf(shop.ID), reaction{shopper: shopper.Key(), on: on})
	return err
}

// Follows reports whether a shopper follows a shop.
func (a *Audience) Follows(ctx context.Context, shopper sale.Shopper, shop *sale.Shop) (bool, error) {
	return a.hasReacted(ctx, followersOf(shop.ID), shopper)
}

// Followed reads a page of the shops that a shopper follows, highest id first. Below is the last id
// of the previous page, or zero for the first page.
func (a *Audience) Followed(
	ctx context.Context, shopper sale.Shopper, below sale.ShopID, limit int,
) ([]sale.ShopID, error) {
	if below == 0 {
		below = math.MaxUint32
	}
	// The join leaves out shops that have been deleted.
	const query = `SELECT m.subject
		FROM marks m FORCE INDEX (by_shopper) STRAIGHT_JOIN shops s ON s.id = m.subject
		WHERE m.shopper = ? AND m.kind = 'follow' AND m.subject < ?
		ORDER BY m.subject DESC LIMIT ?`
	var ids []sale.ShopID
	err := a.db.SelectContext(ctx, &ids, query, shopper.Key(), below, limit)
	return ids, err
}

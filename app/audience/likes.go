package audience

import (
	"context"

	"seckill/app/sale"
)

func likersOf(id sale.ID) subject { return subject{kind: "like", id: uint32(id)} }

// Like adds a shopper's like to a sale or, if on is false, removes it. It returns the sale's new count
// of likes. Likes cannot change once the sale has started.
func (a *Audience) Like(ctx context.Context, shopper sale.Shopper, s *sale.Sale, on bool) (likes int64, err error) {
	if !a.env.Now().Before(s.StartsAt) {
		return 0, sale.Refuse(sale.CodeStarted, "the sale has started, so its likes cannot change")
	}
	defer a.likeCounts.Forget(likersOf(s.ID))
	return a.reactions.Do(ctx, likersOf(s.ID), reaction{shopper: shopper.Key(), on: on})
}

// Likes reports whether a shopper likes a sale, and the sale's count of likes, which is up to a second
// old. The shopper is the zero value for a visitor who has not signed in.
func (a *Audience) Likes(ctx context.Context, shopper sale.Shopper, s *sale.Sale) (liked bool, likes int64, err error) {
	count, err := a.likeCounts.Get(ctx, likersOf(s.ID))
	if err != nil {
		return false, 0, err
	}
	if shopper.ID != "" {
		liked, err = a.hasReacted(ctx, likersOf(s.ID), shopper)
	}
	return liked, *count, err
}

package audience

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/app/dev/testenv"
	"seckill/app/platform/clock"
	"seckill/app/platform/database"
	"seckill/app/sale"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ann, bob = newShopper("ann"), newShopper("bob")

func newShopper(id string) sale.Shopper { return sale.Shopper{Source: sale.SourceJWT, ID: id} }

// A patientClock has long timeouts, so that a busy machine cannot cut a step short.
type patientClock struct{ clock.Clock }

func (patientClock) WithTimeout(ctx context.Context, _ time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

func (patientClock) WithDeadline(ctx context.Context, _ time.Time) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Minute)
}

// A fixture is an Audience on a database of its own, for a shop in UTC+8.
type fixture struct {
	*Audience
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	env := testenv.Env()
	env.Clock = patientClock{clock.System}
	f := fixture{Audience: New(env, testenv.Database(t), time.FixedZone("", 8*3600)), t: t}
	f.exec("INSERT INTO installation (only_row, id) VALUES (1, 'test')")
	return f
}

func (f fixture) exec(statement string, args ...any) (insertedID int64) {
	f.t.Helper()
	id, err := database.InsertOne(f.t.Context(), f.db, statement, args...)
	require.NoError(f.t, err)
	return id
}

func (f fixture) addShop(followers ...sale.Shopper) *sale.Shop {
	id := f.exec("INSERT INTO shops (name, description, image_url) VALUES (?, '', '')", testenv.UniqueName())
	shop := &sale.Shop{ID: sale.ShopID(id)}
	for _, follower := range followers {
		require.NoError(f.t, f.Follow(f.t.Context(), follower, shop, true))
	}
	return shop
}

// addSale adds a visible sale that starts in an hour. IGNORE gives the other columns their zero values.
func (f fixture) addSale(shop *sale.Shop) *sale.Sale {
	now := time.Now()
	s := &sale.Sale{}
	s.StartsAt = now.Add(time.Hour)
	const insert = "INSERT IGNORE INTO sales (shop_id, visible_at, starts_at, ends_at) VALUES (?, ?, ?, ?)"
	s.ID = sale.ID(f.exec(insert, shop.ID, now.Add(-time.Hour), s.StartsAt, now.Add(2*time.Hour)))
	f.scheduleCheck(s)
	return s
}

func (f fixture) editSale(s *sale.Sale, column string, value any) {
	f.exec("UPDATE sales SET "+column+" = ? WHERE id = ?", value, s.ID)
	f.scheduleCheck(s)
}

// scheduleCheck does what the ledger does whenever it saves a sale.
func (f fixture) scheduleCheck(s *sale.Sale) {
	f.exec("REPLACE INTO feed_checks (sale_id, due_at) VALUES (?, UTC_TIMESTAMP(3))", s.ID)
}

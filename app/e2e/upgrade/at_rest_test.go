//go:build upgrade

package upgrade

import (
	"fmt"
	"net/http"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// atRestData is what the released binary leaves with no work in flight. The upgrade must change none of it.
type atRestData struct {
	seller string
	// sales has the id of every sale. The other fields name the sales that the checks use.
	sales                                       []string
	open, scheduled, paused, settled, lapsed    string
	members, heldDraw, comingDraw, repricedDraw string

	unpaid, paid, owed openapi.Order

	keyed        string
	keyedBody    fields
	importBody   fields
	imported     []openapi.ImportedSale
	login        openapi.Login
	loggedOut    openapi.Login
	drawnTickets map[string]string // shoppers by ticket, of comingDraw
}

const (
	signedInPhone  = "+8613800138001"
	signedOutPhone = "+8613800138002"
	awaitingPhone  = "+8613800138003"
)

func (u *upgrade) newSaleAtRest(stock int, replaced ...fields) string {
	u.T.Helper()
	id := u.NewSale(stock, append(replaced, fields{"shop_id": u.atRest.seller})...)
	u.atRest.sales = append(u.atRest.sales, id)
	return id
}

func daysAhead(days time.Duration) fields {
	start := days * 24 * time.Hour
	return fields{
		"visible_at": harness.InFuture(-time.Hour), "starts_at": harness.InFuture(start),
		"ends_at": harness.InFuture(start + time.Hour),
	}
}

func (u *upgrade) buyAndRecord(shopper, saleID string, body ...fields) openapi.Order {
	u.T.Helper()
	return u.AwaitStatus(u.buyWithRetry(shopper, saleID, body...), sale.Unpaid)
}

// reportAmount reports a payment or a refund of any amount.
func (u *upgrade) reportAmount(kind, orderID, paymentID string, amount int64, currency string) {
	u.T.Helper()
	u.retry503(func() harness.Response {
		return u.PostWebhook(harness.PaymentReport(kind, orderID, paymentID, amount, currency))
	}).OK()
}

// payFor pays an order's whole amount, under a payment id that follows from the order's.
func (u *upgrade) payFor(order openapi.Order) openapi.Order {
	u.T.Helper()
	u.reportAmount("succeeded", order.ID, "pay-"+order.ID, order.Amount, order.Currency)
	return order
}

// loseAnOrder loses an order from Redis and holds its message back, which is the only way to a rejected order.
// No worker may be running. The function that it returns sells the unit again, and then delivers the message.
func (u *upgrade) loseAnOrder() (deliverLate func()) {
	u.atRest.seller = u.AddShop(fields{"name": "春鞋", "description": "Shoes", "image_url": "https://shop.example/a.png"})
	id := u.newSaleAtRest(1)
	late := u.buyWithRetry("lost buyer", id)
	message := u.TakeMessage("seckill.create")
	u.DeleteGate(id)
	return func() {
		u.buyAndRecord("next buyer", id)
		u.Publish("seckill.create", amqp.Publishing{Body: message.Body})
		u.AwaitStatus(late, sale.Rejected)
	}
}

func (u *upgrade) makeAtRestData(deliverLate func()) {
	r := &u.atRest
	u.AsShopper("fan", http.MethodPut, "/v1/shops/"+r.seller+"/follow", nil).OK()
	r.lapsed = u.newSaleAtRest(2, fields{"payment_window_seconds": 1, "max_lapses": 1})
	lapsing := u.buyWithRetry("lapser", r.lapsed)

	u.makeSales()
	u.makeOrders()
	u.makeDraws()
	u.makeShoppers()
	deliverLate()
	u.AwaitStatus(lapsing, sale.Expired)
	harness.Eventually(u.T, "the ended sale has settled", func() bool {
		return u.Count("SELECT COUNT(*) FROM sales WHERE settled AND NOT gate_kept") == 1
	})
	harness.Eventually(u.T, "the sales that have not ended are in the feeds", func() bool {
		const pushed = "SELECT COUNT(*) FROM pushes p JOIN sales s ON s.id = p.sale_id WHERE reached IS NULL " +
			"AND NOT settled"
		return u.Count(pushed) == len(r.sales)-1
	})
	for _, id := range r.sales {
		u.awaitCleanAudit(id)
	}
}

func (u *upgrade) makeSales() {
	r := &u.atRest
	r.scheduled = u.newSaleAtRest(3, daysAhead(3))
	r.members = u.newSaleAtRest(3, fields{"required_claim": "member"})

	r.paused = u.newSaleAtRest(3)
	u.buyAndRecord("early", r.paused)
	u.PatchSale(r.paused, fields{"paused": true}).OK()
	u.Extend(r.paused, 2*time.Hour).OK()

	r.settled = u.newSaleAtRest(2)
	u.payFor(u.buyAndRecord("early", r.settled))
	u.PatchSale(r.settled, fields{"ends_at": harness.InFuture(-10 * time.Minute)}).OK()

	// These sales set every field, because each field is part of the digest that identifies a repeated request.
	everyField := fields{
		"shop_id": r.seller, "description": "Café\n限量", "image_url": "https://shop.example/b.png", "mode": "race",
		"max_quantity": 2, "payment_window_seconds": 900, "offer_window_seconds": 600, "required_claim": "member",
		"max_lapses": 3, "paused": false, "test": false, "metadata": fields{"campaign": 7},
		"items": []fields{{"sku": "42", "name": "Size 42", "price": 500, "stock": 4}, harness.Item("43", 1)},
	}
	r.keyedBody = harness.SaleBody(0, everyField, daysAhead(1))
	r.keyed = harness.Decode[openapi.Sale](u.retry503(u.createWithKey), http.StatusCreated).ID
	r.importBody = fields{"sales": []fields{
		harness.SaleBody(0, everyField, daysAhead(2)),
		harness.SaleBody(5, fields{"title": "Imported", "shop_id": r.seller}),
	}}
	r.imported = harness.DecodeOK[openapi.ImportReport](u.retry503(u.importSales)).Sales
	r.sales = append(r.sales, r.keyed, r.imported[0].ID, r.imported[1].ID)
}

func (u *upgrade) createWithKey() harness.Response {
	header := harness.Bearer(u.Config.AdminKey)
	header.Set("Idempotency-Key", "spring")
	return u.Send(http.MethodPost, "/v1/admin/sales", header, u.atRest.keyedBody)
}

func (u *upgrade) importSales() harness.Response {
	return u.AsAdmin(http.MethodPost, "/imports", u.atRest.importBody)
}

func (u *upgrade) makeOrders() {
	r := &u.atRest
	r.open = u.newSaleAtRest(0, fields{"max_quantity": 2, "payment_window_seconds": 1200, "items": []fields{
		harness.Item("42", 30), {"sku": "42 ", "price": 100, "stock": 1}, {"sku": "free", "price": 0, "stock": 1},
	}})
	order := func(shopper string) openapi.Order {
		return u.buyAndRecord(shopper, r.open, fields{"sku": "42", "quantity": 2, "metadata": fields{"for": shopper}})
	}
	r.unpaid = order("unpaid")
	r.paid = u.payFor(order("paid"))
	r.owed = u.payFor(order("restocked"))
	u.reportAmount("succeeded", r.paid.ID, "doubled", r.paid.Amount, "CNY")
	u.reportAmount("succeeded", r.unpaid.ID, "wrong currency", r.unpaid.Amount, "USD")
	u.reportAmount("succeeded", "no such order", "stray", 5, "CNY")
	u.Refund(r.owed, true).OK()
	u.OrderAction(order("cancelled"), "cancel").OK()
	u.MarkPaid(u.buyAndRecord("gift", r.open, fields{"sku": "free"}), "nothing").OK()

	writtenOff := u.payFor(order("written off"))
	u.Refund(writtenOff, false).OK()
	partly, wholly := u.payFor(order("partly refunded")), u.payFor(order("refunded at the provider"))
	for id, amount := range map[string]int64{
		writtenOff.ID: writtenOff.Amount, partly.ID: 100, wholly.ID: wholly.Amount,
	} {
		u.reportAmount("refunded", id, "pay-"+id, amount, "CNY")
	}
}

func (u *upgrade) makeDraws() {
	r := &u.atRest
	r.heldDraw = u.newSaleAtRest(2, fields{"mode": "draw"}, daysAhead(1))
	r.comingDraw = u.newSaleAtRest(2, fields{"mode": "draw"}, daysAhead(2))
	r.repricedDraw = u.newSaleAtRest(1, fields{"mode": "draw"}, daysAhead(2))
	r.drawnTickets = map[string]string{}
	for i := range 5 {
		name := fmt.Sprint("entrant", i)
		u.Join(name, r.heldDraw)
		r.drawnTickets[u.Join(name, r.comingDraw).Ticket] = name
	}
	u.Join("entrant0", r.repricedDraw)
	u.PatchSale(r.heldDraw, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	u.AwaitUnits(r.heldDraw, units{Unpaid: 2})
}

func (u *upgrade) makeShoppers() {
	r := &u.atRest
	u.AsShopper("fan", http.MethodPut, "/v1/sales/"+r.keyed+"/like", nil).OK()
	u.AsShopper("fan", http.MethodPut, "/v1/check-in", nil).OK()
	for _, name := range []string{"script", "pardoned"} {
		u.AsAdmin(http.MethodPost, "/blocks", fields{"shopper_id": name, "reason": "3,000 accounts"}).OK()
	}
	u.AsAdmin(http.MethodDelete, "/blocks?shopper_id=pardoned", nil).OK()

	r.login, r.loggedOut = u.logIn(signedInPhone), u.logIn(signedOutPhone)
	u.Send(http.MethodDelete, "/v1/login", harness.Bearer(r.loggedOut.Token), nil).OK()
	u.buyByPhone(r.login).Order(http.StatusAccepted)
	u.RequestCode(awaitingPhone).OK()
}

func (u *upgrade) logIn(phone string) openapi.Login {
	u.T.Helper()
	u.RequestCode(phone).OK()
	return harness.DecodeOK[openapi.Login](u.TryCode(phone, u.sms.Code(phone)))
}

func (u *upgrade) buyByPhone(login openapi.Login) harness.Response {
	path := "/v1/sales/" + u.atRest.open + "/orders"
	return u.Send(http.MethodPost, path, harness.Bearer(login.Token), fields{"sku": "42"})
}

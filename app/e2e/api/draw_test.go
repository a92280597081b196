package api

import (
	"encoding/json"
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

func TestDrawFromCommitmentToVerification(t *testing.T) {
	s := harness.OpenShop(t)
	s.Start(app.RoleWorker)
	id := s.NewDraw(5)
	promised := *s.Get("/v1/sales/" + id).Sale().Draw
	assert.Len(t, promised.Commitment, 64)
	response := s.AsAdmin(http.MethodGet, "/sales/"+id, nil)
	assert.Equal(t, &openapi.Draw{Commitment: promised.Commitment}, response.Sale().Draw,
		"not even an operator sees the seed")
	s.TryBuy("ann", id).Conflict(sale.CodeJoinLine)

	const entrants = 30
	owners := map[string]string{}
	for i := range entrants {
		place := s.Join(fmt.Sprint("shopper-", i), id)
		want := openapi.Place{
			Status: sale.EntryEntered, SKU: "42", Quantity: 1, Price: new(int64(79900)), Ticket: place.Ticket,
		}
		assert.Equal(t, want, place)
		owners[place.Ticket] = fmt.Sprint("shopper-", i)
	}
	harness.Concurrently(100, func(int) harness.Response { return s.Line(http.MethodPut, "shopper-0", id) })
	withdrawn := s.Join("withdrew", id).Ticket
	s.Line(http.MethodDelete, "withdrew", id).OK()
	assert.Equal(t, openapi.DrawRecord{Draw: promised, Data: []openapi.DrawEntry{}}, s.DrawRecord(id, ""))
	public := []string{"SECKILL_URL=" + s.API.URL}
	_, stderr, _ := harness.RunSeckill(t, public, "draw", "verify", id)
	assert.Contains(t, stderr, "not been held")

	s.PatchSale(id, fields{"starts_at": harness.InFuture(-time.Second)}).OK()
	assert.Empty(t, s.Join("latecomer", id).Ticket)
	s.AwaitUnits(id, units{Unpaid: 5})
	assert.Equal(t, waitingAt(entrants-5+1), s.Place("latecomer", id))
	s.TryBuy("ann", id).Conflict(sale.CodeJoinLine)

	var record openapi.DrawRecord
	harness.Eventually(t, "the record shows the winners", func() bool {
		record = s.DrawRecord(id, "")
		return len(record.Data) > 0 && record.Data[4].Status == sale.EntryOrdered
	})
	require.Len(t, record.Data, entrants)
	assert.NotContains(t, string(s.Get("/v1/sales/"+id+"/draw").Body), "shopper")
	var drawn []string
	for i, entry := range record.Data {
		place := s.Place(owners[entry.Ticket], id)
		assert.Equal(t, entry.Ticket, place.Ticket)
		assert.Equal(t, i < 5, place.OrderID != "")
		assert.EqualValues(t, max(0, i-4), place.Position)
		drawn = append(drawn, fmt.Sprintf("%10s", owners[entry.Ticket]))
	}
	assert.False(t, slices.IsSorted(drawn))
	assert.Equal(t, record.Data[7:9], s.DrawRecord(id, "starting_after=7&limit=2").Data)

	s.Line(http.MethodDelete, owners[record.Data[5].Ticket], id).OK()
	s.OrderAction(s.AwaitOffer(owners[record.Data[0].Ticket], id), "cancel").OK()
	s.AwaitOffer(owners[record.Data[6].Ticket], id)

	// A process that starts after the draw computes the same order.
	s.DeleteGate(id)
	s.API = nil
	s.Start(app.RoleAPI)
	public = []string{"SECKILL_URL=" + s.API.URL}
	output := harness.MustRunSeckill(t, public, "draw", "verify", id, "--commitment",
		strings.ToUpper(promised.Commitment), "--ticket", record.Data[6].Ticket)
	assert.Regexp(t, `(?s)30, of which 6 have had an order.*0 barred by the shop, and 1 said.*`+
		`rank 7, for 1 of 42: ordered.*nobody who still waits was passed over`, output)
	stdout, _, code := harness.RunSeckill(t, public, "draw", "verify", id, "--json", "--commitment", record.Draw.Seed,
		"--ticket", withdrawn)
	var verdict struct{ Problems []string }
	require.NoError(t, json.Unmarshal([]byte(stdout), &verdict))
	want := []string{"the commitment is not the one that you noted", "your ticket is not in the draw"}
	assert.Equal(t, want, verdict.Problems)
	assert.Equal(t, 1, code)
}

func TestDrawIsHeldOnTimeAndOnlyOnce(t *testing.T) {
	s := harness.OpenShop(t)
	empty, id := s.NewDraw(1), s.NewDraw(2)
	s.Join("ann", id)
	for _, saleID := range []string{empty, id} {
		s.PatchSale(saleID, fields{"starts_at": harness.InFuture(500 * time.Millisecond)}).OK()
	}
	starts := s.AsAdmin(http.MethodGet, "/sales/"+id, nil).Sale().StartsAt
	assert.False(t, s.AwaitOffer("ann", id).CreatedAt.Before(starts))
	harness.Eventually(t, "a draw of nobody shows its seed", func() bool {
		return s.DrawRecord(empty, "").Draw.Seed != ""
	})

	s.PatchSale(id, fields{"starts_at": harness.InFuture(time.Minute)}).InvalidField("starts_at")
	s.PatchSale(id, fields{"starts_at": starts}).OK()
	s.Join("bob", id)
	s.AwaitOffer("bob", id)

	s.PatchSale(id, fields{"mode": "race"}).InvalidField("mode")
	for field, value := range map[string]any{
		"mode": "raffle", "offer_window_seconds": 86401, "max_lapses": -1, "required_claim": "a\nb",
	} {
		s.AsAdmin(http.MethodPost, "/sales", harness.SaleBody(1, fields{field: value})).InvalidField(field)
	}
	s.Get("/v1/sales/" + s.NewSale(1) + "/draw").NotFound()
	s.Get("/v1/sales/"+id+"/draw?starting_after=-1").Refused(400, sale.CodeInvalid)
}

func TestRehearsalsOfALineAndADraw(t *testing.T) {
	s := harness.OpenShop(t)
	small := []string{"rehearse", "--shoppers", "600", "--units", "40", "--payment-window", "2s", "--connections", "16"}
	output := s.RunCommand(append(small, "--mode", "draw")...)
	assert.Regexp(t, `(?s)line +600 joined, and [4-9]\d were.*draw +verified.*paid 40.*audit +clean`, output)
	output = s.RunCommand(append(small, "--line-percent", "50")...)
	assert.Regexp(t, `(?s)line +[1-9]\d\d joined, and [1-9]\d* were.*paid 40.*audit +clean`, output)
}

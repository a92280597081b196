//go:build upgrade

package upgrade

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/app/e2e/harness"
	"seckill/app/openapi"
	"seckill/app/sale"
)

// An oldResponse is the released binary's response to a GET.
type oldResponse struct {
	header http.Header
	path   string
	body   any
}

// oldResponses collects responses as plain JSON, so that the current types cannot hide a lost field.
type oldResponses struct {
	u   *upgrade
	all []oldResponse
}

func (a *oldResponses) read(header http.Header, paths ...string) {
	a.u.T.Helper()
	for _, path := range paths {
		r := a.u.retry503(func() harness.Response {
			return harness.Send(a.u.T, http.MethodGet, a.u.API.URL+path, header, nil)
		})
		a.all = append(a.all, oldResponse{header, path, harness.DecodeOK[any](r)})
	}
}

func (a *oldResponses) admin(paths ...string) {
	a.u.T.Helper()
	for _, path := range paths {
		a.read(harness.Bearer(a.u.Config.AdminKey), "/v1/admin"+path)
	}
}

func (a *oldResponses) shopper(name string, paths ...string) {
	a.u.T.Helper()
	a.read(harness.Bearer(a.u.Token(name)), paths...)
}

// readStored reads what must be the same before any worker has run, and so before any gate is rebuilt.
func (u *upgrade) readStored() []oldResponse {
	a := oldResponses{u: u}
	a.admin("/payments", "/events?limit=1000", "/actions?limit=1000", "/blocks")
	for _, id := range u.column("SELECT id FROM orders") {
		a.admin("/orders/"+id, "/orders/"+id+"/history")
	}
	if u.keepsRedis {
		for _, order := range u.inFlight.queued {
			a.shopper(order.ShopperID, "/v1/orders/"+order.ID)
		}
	}
	return a.all
}

// readAtRest reads what the work in flight does not touch, and so must be the same once that is done.
func (u *upgrade) readAtRest() []oldResponse {
	a, r := oldResponses{u: u}, &u.atRest
	a.read(nil, "/v1/shops", "/v1/shops/"+r.seller, "/v1/sales?shop_id="+r.seller, "/v1/most-wanted")
	a.read(nil, "/v1/sales/"+r.heldDraw+"/draw", "/v1/sales/"+r.comingDraw+"/draw")
	a.shopper("fan", "/v1/following", "/v1/shops/"+r.seller+"/follow", "/v1/feed", "/v1/check-in")
	a.shopper("fan", "/v1/sales/"+r.keyed+"/like")
	a.admin("/demand", "/shoppers/"+r.login.ShopperID)
	for _, id := range r.sales {
		a.read(nil, "/v1/sales/"+id)
		a.admin("/sales/"+id, "/sales/"+id+"/audit", "/sales/"+id+"/live", "/sales/"+id+"/orders",
			"/events?sale_id="+id)
		for _, order := range harness.DecodeOK[openapi.OrderList](u.AsAdmin(http.MethodGet,
			"/sales/"+id+"/orders", nil)).Data {
			if order.ShopperID != r.login.ShopperID {
				a.shopper(order.ShopperID, "/v1/orders", "/v1/orders/"+order.ID, "/v1/orders/"+order.ID+"/history")
			}
		}
		for _, name := range u.column("SELECT shopper_id FROM entries WHERE CONCAT('sale_', sale_id) = ?", id) {
			a.shopper(name, "/v1/sales/"+id+"/line")
		}
	}
	return a.all
}

// requireEveryStatus shows that the released binary made what the test claims to cover.
func (u *upgrade) requireEveryStatus() {
	for table, want := range map[string][]string{
		"orders":   {"unpaid", "paid", "cancelled", "expired", "rejected", "refunded"},
		"payments": {"applied", "refund_due", "refunded", "unmatched", "pending"},
		"entries":  {"waiting", "ordered", "left", "barred"},
	} {
		assert.ElementsMatch(u.T, want, u.column("SELECT DISTINCT status FROM "+table))
	}
	for _, order := range u.inFlight.queued {
		assert.Equal(u.T, sale.Queued, u.ReadOrder(order).Status)
	}
	assert.Positive(u.T, u.Count("SELECT COUNT(*) FROM releases"))
	assert.Positive(u.T, u.QueueDepth("seckill.create"))
	if u.T.Failed() {
		u.T.FailNow()
	}
}

func (u *upgrade) awaitUnchanged(responses []oldResponse) {
	u.T.Helper()
	awaitNoProblems(u.T, func() (problems []string) {
		responses = slices.DeleteFunc(responses, func(old oldResponse) bool {
			r := u.Send(http.MethodGet, old.path, old.header, nil)
			found := []string{fmt.Sprintf("%s: %d %s", old.path, r.Status, r.Body)}
			if r.Status == http.StatusOK {
				found = changesOf(old.path+" ", old.body, harness.DecodeOK[any](r))
			}
			problems = append(problems, found...)
			return len(found) == 0
		})
		return problems
	})
}

// awaitNoProblems is like harness.Eventually, but fails with the problems that remain.
func awaitNoProblems(t testing.TB, findProblems func() []string) {
	t.Helper()
	for deadline := time.Now().Add(harness.Timeout); ; time.Sleep(100 * time.Millisecond) {
		problems := findProblems()
		if len(problems) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(strings.Join(problems, "\n"))
		}
	}
}

// changesOf lists the values of a JSON document that have changed or vanished. New fields are allowed.
func changesOf(path string, before, after any) (changes []string) {
	switch old := before.(type) {
	case map[string]any:
		current, _ := after.(map[string]any)
		_, isSale := old["payment_window_seconds"]
		for name := range old {
			isClock := name == "server_time" || name == "seconds"
			if value, found := current[name]; !found {
				changes = append(changes, fmt.Sprintf("%s.%s has vanished", path, name))
			} else if mayChange := isClock || isSale && name == "version"; !mayChange {
				changes = append(changes, changesOf(path+"."+name, old[name], value)...)
			}
		}
		return changes
	case []any:
		if current, isList := after.([]any); isList && len(current) == len(old) {
			for i := range old {
				changes = append(changes, changesOf(fmt.Sprintf("%s[%d]", path, i), old[i], current[i])...)
			}
			return changes
		}
	default:
		if before == after {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, before, after)}
}

package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/auth"
	"seckill/app/openapi"
	"seckill/app/platform/webhook"
	"seckill/app/sale"
)

// fields is a JSON object in a request.
type fields map[string]any

var loadedSpec = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(openapi.Spec) })

var specRouter = sync.OnceValues(func() (routers.Router, error) {
	spec, err := loadedSpec()
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(spec)
})

var httpClient = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   []byte
}

// send makes a request, and holds the response to the OpenAPI file. It is safe on any goroutine.
func send(t testing.TB, method, url string, header http.Header, body any) reply {
	t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, _ := json.Marshal(body)
		text = string(encoded)
	}
	request, _ := http.NewRequest(method, url, strings.NewReader(text))
	maps.Copy(request.Header, header)
	response, err := httpClient.Do(request)
	if !assert.NoError(t, err) {
		return reply{t: t}
	}
	defer response.Body.Close()
	r := reply{t: t, status: response.StatusCode, header: response.Header}
	r.body, err = io.ReadAll(response.Body)
	assert.NoError(t, err)
	if _, released := releasedAPIs.Load(request.Host); !released {
		assert.NoError(t, conforms(request, r), "%s %s answered %d %s", method, url, r.status, r.body)
	}
	return r
}

// releasedAPIs has the addresses of earlier releases, which the current OpenAPI file does not describe.
var releasedAPIs sync.Map

func conforms(request *http.Request, r reply) error {
	router, err := specRouter()
	if err != nil {
		return err
	}
	route, params, err := router.FindRoute(request)
	if err != nil {
		if r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed {
			return nil
		}
		return err
	}
	if r.status < http.StatusBadRequest && route.Operation.Responses.Status(r.status) == nil {
		return fmt.Errorf("status %d is not in the OpenAPI file", r.status)
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route},
		Status:                 r.status, Header: r.header, Body: io.NopCloser(bytes.NewReader(r.body)),
	})
}

func as[T any](r reply, status int) (value T) {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%s", r.body)
	require.NoError(r.t, json.Unmarshal(r.body, &value))
	return value
}

func (r reply) order(status int) openapi.Order { r.t.Helper(); return as[openapi.Order](r, status) }
func (r reply) sale() openapi.Sale             { r.t.Helper(); return as[openapi.Sale](r, http.StatusOK) }
func (r reply) ok()                            { r.t.Helper(); as[json.RawMessage](r, http.StatusOK) }

// refused demands a problem with that status and code.
func (r reply) refused(status int, code sale.Code) openapi.Problem {
	r.t.Helper()
	problem := as[openapi.Problem](r, status)
	require.Equal(r.t, code, problem.Code, problem.Detail)
	require.Equal(r.t, "application/problem+json", r.header.Get("Content-Type"))
	return problem
}

func (r reply) conflict(code sale.Code) openapi.Problem {
	r.t.Helper()
	return r.refused(http.StatusConflict, code)
}

func (r reply) notFound() { r.t.Helper(); r.refused(http.StatusNotFound, sale.CodeNotFound) }

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func (s *shop) token(shopper string, claims ...string) string {
	return auth.ShopperSigner(s.config.JWTSecret).Token(shopper, time.Now().Add(time.Hour), claims...)
}

func (s *shop) public(path string) reply {
	s.t.Helper()
	return send(s.t, http.MethodGet, s.api.url+path, nil, nil)
}

func (s *shop) shopper(name, method, path string, body any) reply {
	s.t.Helper()
	return send(s.t, method, s.api.url+path, bearer(s.token(name)), body)
}

func (s *shop) admin(method, path string, body any) reply {
	s.t.Helper()
	return send(s.t, method, s.api.url+"/v1/admin"+path, bearer(s.config.AdminKey), body)
}

func item(sku string, stock int) fields { return fields{"sku": sku, "price": 79900, "stock": stock} }

func inFuture(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339Nano) }

// saleBody is an open sale of one item, with any fields replaced.
func saleBody(stock int, replaced ...fields) fields {
	body := fields{
		"title": "春季 drop", "currency": "CNY", "starts_at": inFuture(-time.Hour), "ends_at": inFuture(time.Hour),
		"items": []fields{item("42", stock)},
	}
	for _, more := range replaced {
		maps.Copy(body, more)
	}
	return body
}

// newSale returns the id of a sale whose gate is open.
func (s *shop) newSale(stock int, replaced ...fields) string {
	s.t.Helper()
	began := time.Now()
	id := as[openapi.Sale](s.admin(http.MethodPost, "/sales", saleBody(stock, replaced...)), http.StatusCreated).ID
	// A slow creation leaves the gate to a worker, and there may be none.
	if time.Since(began) >= time.Second && s.admin(http.MethodGet, "/sales/"+id+"/audit", nil).status != http.StatusOK {
		s.admin(http.MethodPost, "/sales/"+id+"/repair", nil)
	}
	s.audit(id)
	return id
}

func (s *shop) patch(saleID string, change fields) reply {
	s.t.Helper()
	return s.admin(http.MethodPatch, "/sales/"+saleID, change)
}

func (s *shop) setStock(saleID string, stock int) reply {
	s.t.Helper()
	return s.patch(saleID, fields{"items": []fields{{"sku": "42", "stock": stock}}})
}

func (s *shop) try(shopper, saleID string, body ...fields) reply {
	s.t.Helper()
	return s.shopper(shopper, http.MethodPost, "/v1/sales/"+saleID+"/orders", append(body, fields{})[0])
}

func (s *shop) buy(shopper, saleID string, body ...fields) openapi.Order {
	s.t.Helper()
	return s.try(shopper, saleID, body...).order(http.StatusAccepted)
}

// buyWhenOpen waits out a closed gate or a unit on its way back.
func (s *shop) buyWhenOpen(shopper, saleID string) (order openapi.Order) {
	s.t.Helper()
	eventually(s.t, shopper+" gets an order", func() bool {
		r := s.try(shopper, saleID)
		return r.status < http.StatusBadRequest && json.Unmarshal(r.body, &order) == nil
	})
	return order
}

func (s *shop) act(order openapi.Order, action string) reply {
	s.t.Helper()
	return s.shopper(order.ShopperID, http.MethodPost, "/v1/orders/"+order.ID+"/"+action, nil)
}

func (s *shop) read(order openapi.Order) openapi.Order {
	s.t.Helper()
	return s.shopper(order.ShopperID, http.MethodGet, "/v1/orders/"+order.ID, nil).order(http.StatusOK)
}

func (s *shop) await(order openapi.Order, status sale.Status) openapi.Order {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("order %s is %s", order.ID, status), func() bool {
		r := s.admin(http.MethodGet, "/orders/"+order.ID, nil)
		return r.status == http.StatusOK && r.order(http.StatusOK).Status == status
	})
	return s.read(order)
}

func (s *shop) markPaid(order openapi.Order, paymentID string) reply {
	s.t.Helper()
	return s.admin(http.MethodPost, "/orders/"+order.ID+"/pay", fields{"payment_id": paymentID})
}

func (s *shop) refund(order openapi.Order, restock bool) reply {
	s.t.Helper()
	return s.admin(http.MethodPost, "/orders/"+order.ID+"/refund", fields{"restock": restock})
}

func mustSecret(text string) *webhook.Secret {
	secret, err := webhook.ParseSecret(text)
	if err != nil {
		panic(err)
	}
	return secret
}

func (s *shop) webhook(body string) reply {
	s.t.Helper()
	header := mustSecret(s.config.WebhookSecret).Sign("msg_"+rand.Text(), []byte(body))
	return send(s.t, http.MethodPost, s.api.url+"/v1/webhooks/payment", header, body)
}

func reportBody(kind, orderID, paymentID string, amount int64, currency string) string {
	body, _ := json.Marshal(fields{"type": "payment." + kind,
		"data": fields{"order_id": orderID, "payment_id": paymentID, "amount": amount, "currency": currency}})
	return string(body)
}

// report tells of a payment of an order's full amount, or of its refund.
func (s *shop) report(kind string, order openapi.Order, paymentID string) reply {
	s.t.Helper()
	return s.webhook(reportBody(kind, order.ID, paymentID, order.Amount, order.Currency))
}

// audit waits out a rebuild.
func (s *shop) audit(saleID string) openapi.Audit {
	s.t.Helper()
	var r reply
	eventually(s.t, "the gate is open", func() bool {
		r = s.admin(http.MethodGet, "/sales/"+saleID+"/audit", nil)
		return r.status != http.StatusServiceUnavailable
	})
	return as[openapi.Audit](r, http.StatusOK)
}

// units are the counts of a clean audit.
type units struct{ available, queued, unpaid, paid, writtenOff int64 }

// settles waits until the audit is clean and shows these units, which must add up to the stock.
func (s *shop) settles(saleID string, want units) {
	s.t.Helper()
	var a openapi.Audit
	defer func() {
		if s.t.Failed() {
			s.t.Logf("the last audit: %+v", a)
		}
	}()
	eventually(s.t, fmt.Sprintf("the audit is clean with %+v", want), func() bool {
		a = s.audit(saleID)
		return a.OK && units{a.Available, a.Queued, a.Unpaid, a.Paid, a.WrittenOff} == want
	})
	require.Equal(s.t, a.Stock, a.Available+a.Queued+a.Unpaid+a.Paid+a.WrittenOff)
}

// together runs a function n times at once, and counts the statuses of its replies.
func together(n int, do func(i int) reply) map[int]int {
	statuses := make([]int, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { statuses[i] = do(i).status })
	}
	group.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	return counts
}

func mustSpec(t testing.TB) *openapi3.T {
	t.Helper()
	spec, err := loadedSpec()
	require.NoError(t, err)
	return spec
}

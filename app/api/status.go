package api

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/platform/metrics"
	"seckill/app/sale"
)

// The waits past which the backstops should have acted, and a person should look.
const (
	worryingBacklog = 5 * time.Second
	worryingExpiry  = 15 * time.Second
)

func (s *server) GetStatus(c echo.Context) error {
	access, err := s.Auth.Operator(authorization(c))
	if err != nil {
		return err
	}
	v := s.Monitor.Health(requestContext(c))
	servers := []openapi.ServerStatus{{Name: "MySQL", Up: v.MySQLUp}, {Name: "Redis", Up: v.RedisUp}, {Name: "RabbitMQ", Up: v.RabbitMQUp}}
	return answer(c, http.StatusOK, openapi.Status{
		Access: string(access), Version: s.Version, ServerTime: time.Now().UTC().Truncate(time.Millisecond), RabbitMQUIURL: s.RabbitMQUIURL,
		Servers: servers, Needs: needsOf(v),
	})
}

func needsOf(v *metrics.Health) []openapi.Need {
	needs := []openapi.Need{}
	need := func(applies bool, kind string, count int64, format string, args ...any) {
		if applies {
			needs = append(needs, openapi.Need{Kind: kind, Count: count, Detail: fmt.Sprintf(format, args...)})
		}
	}
	orders := "No new orders are taken"
	if v.RedisUp && (v.MySQLUp || v.RabbitMQUp) {
		orders = "Orders are still taken"
	}
	need(!v.RedisUp, "server_away", 1, "Redis is away, or a shard of it. No new orders are taken there.")
	need(!v.MySQLUp, "server_away", 1, "MySQL is away, or too slow. %s; payments and changes get 503.", orders)
	need(!v.RabbitMQUp, "server_away", 1, "RabbitMQ is away, or under an alarm. %s, and unpaid ones expire late.", orders)
	need(v.GatesClosed > 0, "gate_closed", v.GatesClosed,
		"%s closed until rebuilt from MySQL. If this lasts, check that a worker is running.", counted(v.GatesClosed, "sale is", "sales are"))
	need(v.BacklogAge > worryingBacklog, "backlog", v.Queued,
		"%s not in MySQL yet, the oldest after %s.", counted(v.Queued, "accepted order is", "accepted orders are"), v.BacklogAge.Round(time.Second))
	need(v.Overdue > worryingExpiry, "expiry_late", v.Due,
		"%s past the deadline, the first by %s. Check that a worker is running.", counted(v.Due, "unpaid order is", "unpaid orders are"), v.Overdue.Round(time.Second))
	need(v.RefundsDue > 0, "money_owed", v.RefundsDue, "%s owed back: %s.", counted(v.RefundsDue, "payment is", "payments are"), amounts(v.RefundAmounts))
	need(v.Unmatched > 0, "money_unmatched", v.Unmatched, "%s no order, or came with another order's payment id.",
		counted(v.Unmatched, "payment matches", "payments match"))
	need(v.Parked > 0, "messages_parked", v.Parked, "%s parked as unusable.", counted(v.Parked, "message is", "messages are"))
	undelivered, gone := v.EventsLate+v.EventsFailed, ""
	if v.EventsURLGone {
		gone = " Its URL answered 410 Gone, and is sent nothing until you replay them."
	}
	need(undelivered > 0, "events_undelivered", undelivered,
		"%s not reached the shop: %d still being tried, %d given up.%s",
		counted(undelivered, "event has", "events have"), v.EventsLate, v.EventsFailed, gone)
	need(v.EventsUnreceived > 0, "events_unreceived", v.EventsUnreceived,
		"%s reached no URL and no queue. Set SECKILL_EVENTS_URL or bind a queue, and replay. "+
			"If the shop needs no events, set SECKILL_EVENTS_REQUIRED=none.",
		counted(v.EventsUnreceived, "event has", "events have"))
	need(len(v.SettingConflicts) > 0, "settings_differ", int64(len(v.SettingConflicts)),
		"%s", strings.Join(v.SettingConflicts, " "))
	return needs
}

func counted(count int64, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	if count == ledger.MaxCounted {
		return fmt.Sprint("At least ", count, " ", many)
	}
	return fmt.Sprint(count, " ", many)
}

func amounts(byCurrency map[string]int64) string {
	var texts []string
	for _, code := range slices.Sorted(maps.Keys(byCurrency)) {
		texts = append(texts, sale.FormatAmount(byCurrency[code], code))
	}
	return strings.Join(texts, ", ")
}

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

// After these waits the backstops should have acted, so a person should look.
const (
	maxBacklogAge = 5 * time.Second
	maxOverdue    = 15 * time.Second
)

func (s *server) GetStatus(c echo.Context) error {
	access, err := s.Auth.Operator(authorization(c))
	if err != nil {
		return err
	}
	health := s.Monitor.Health(requestContext(c))
	return respond(c, http.StatusOK, openapi.Status{
		Access:        string(access),
		Version:       s.Version,
		ServerTime:    s.serverTime(),
		RabbitMQUIURL: s.RabbitMQUIURL,
		Servers: []openapi.ServerStatus{
			{Name: "MySQL", Up: health.MySQLUp},
			{Name: "Redis", Up: health.RedisUp},
			{Name: "RabbitMQ", Up: health.RabbitMQUp},
		},
		Needs: needsOf(health),
	})
}

// A needList has the things that need an operator's attention.
type needList []openapi.Need

func needsOf(health *metrics.Health) needList {
	needs := needList{}
	needs.checkServers(health)
	needs.checkOrders(health)
	needs.checkMoney(health)
	needs.checkMessages(health)
	if conflicts := health.SettingConflicts; len(conflicts) > 0 {
		needs.add("settings_differ", int64(len(conflicts)), strings.Join(conflicts, " "))
	}
	return needs
}

func (n *needList) add(kind string, count int64, detail string) {
	*n = append(*n, openapi.Need{Kind: kind, Count: count, Detail: detail})
}

func (n *needList) checkServers(health *metrics.Health) {
	effect := "No new orders are taken"
	if health.RedisUp && (health.MySQLUp || health.RabbitMQUp) {
		effect = "Orders are still taken"
	}
	if !health.RedisUp {
		n.add("server_away", 1, "Redis, or a shard of it, is down. No new orders are taken there.")
	}
	if !health.MySQLUp {
		n.add("server_away", 1, "MySQL is down, or too slow. "+effect+"; payments and changes get 503.")
	}
	if !health.RabbitMQUp {
		n.add("server_away", 1, "RabbitMQ is down, or under an alarm. "+effect+", and unpaid ones expire late.")
	}
}

func (n *needList) checkOrders(health *metrics.Health) {
	if count := health.GatesClosed; count > 0 {
		n.add("gate_closed", count, fmt.Sprintf(
			"%s closed until rebuilt from MySQL. If this lasts, check that a worker is running.",
			formatCount(count, "sale is", "sales are")))
	}
	if health.BacklogAge > maxBacklogAge {
		n.add("backlog", health.Queued, fmt.Sprintf(
			"%s not in MySQL yet, the oldest after %s.",
			formatCount(health.Queued, "accepted order is", "accepted orders are"),
			health.BacklogAge.Round(time.Second)))
	}
	if health.Overdue > maxOverdue {
		n.add("expiry_late", health.Due, fmt.Sprintf(
			"%s past the deadline, the first by %s. Check that a worker is running.",
			formatCount(health.Due, "unpaid order is", "unpaid orders are"),
			health.Overdue.Round(time.Second)))
	}
}

func (n *needList) checkMoney(health *metrics.Health) {
	if count := health.RefundsDue; count > 0 {
		n.add("money_owed", count, fmt.Sprintf(
			"%s owed back: %s.",
			formatCount(count, "payment is", "payments are"), formatAmounts(health.RefundAmounts)))
	}
	if count := health.Unmatched; count > 0 {
		n.add("money_unmatched", count, fmt.Sprintf(
			"%s no order, or came with another order's payment id.",
			formatCount(count, "payment matches", "payments match")))
	}
}

func (n *needList) checkMessages(health *metrics.Health) {
	if count := health.Parked; count > 0 {
		n.add("messages_parked", count, formatCount(count, "message is", "messages are")+" parked as unusable.")
	}
	if count := health.EventsLate + health.EventsFailed; count > 0 {
		detail := fmt.Sprintf("%s not reached the shop: %d still being tried, %d given up.",
			formatCount(count, "event has", "events have"), health.EventsLate, health.EventsFailed)
		if health.EventsURLGone {
			detail += " Its URL answered 410 Gone, and is sent nothing until you replay them."
		}
		n.add("events_undelivered", count, detail)
	}
	if count := health.EventsUnreceived; count > 0 {
		n.add("events_unreceived", count, fmt.Sprintf(
			"%s reached no URL and no queue. Set SECKILL_EVENTS_URL or bind a queue, and replay. "+
				"If the shop needs no events, set SECKILL_EVENTS_REQUIRED=none.",
			formatCount(count, "event has", "events have")))
	}
}

// formatCount begins a sentence, as in "2 sales are".
func formatCount(count int64, singular, plural string) string {
	switch count {
	case 1:
		return "1 " + singular
	case ledger.MaxCounted:
		return fmt.Sprintf("At least %d %s", count, plural)
	default:
		return fmt.Sprintf("%d %s", count, plural)
	}
}

func formatAmounts(byCurrency map[string]int64) string {
	var texts []string
	for _, code := range slices.Sorted(maps.Keys(byCurrency)) {
		texts = append(texts, sale.FormatAmount(byCurrency[code], code))
	}
	return strings.Join(texts, ", ")
}

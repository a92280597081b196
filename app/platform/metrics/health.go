package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Health is the state of the whole installation, as one process sees it. A field is zero if the server that it
// comes from is down.
type Health struct {
	MySQLUp, RedisUp, RabbitMQUp bool

	// GatesClosed counts the sales that wait for a rebuild.
	GatesClosed int64
	// Queued counts the orders that have been accepted and are not yet in MySQL.
	Queued int64
	// BacklogAge is the age of the oldest in a sample of those orders.
	BacklogAge time.Duration
	// Due counts the orders that should have expired. Overdue is how long the oldest has been due.
	Due     int64
	Overdue time.Duration

	// RefundsDue and Unmatched count payments.
	RefundsDue, Unmatched int64
	// RefundAmounts is the sum of the refunds that are due in each currency, in minor units.
	RefundAmounts map[string]int64

	// Parked counts the messages in the parked queue.
	Parked int64
	// EventsLate have been waiting for over a minute, and EventsFailed have been given up.
	EventsLate, EventsFailed int64
	// EventsUnreceived are of a required type, and have reached no URL and no queue.
	EventsUnreceived int64
	// EventsURLGone says that the shop's URL has responded 410, so nothing more is sent to it.
	EventsURLGone bool
	// SettingConflicts has a sentence for each setting on which the workers do not agree.
	SettingConflicts []string
}

// ReportHealth makes each scrape call read, and report its result as gauges.
func (m *Metrics) ReportHealth(read func() Health) {
	m.Registry.MustRegister(healthCollector{read: read})
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
}

var (
	serverUp        = describe("server_up", "1 if this process reaches the server.", "server")
	gatesClosed     = describe("gates_closed", "Sales that answer 503 until their state in Redis is rebuilt.")
	backlogOrders   = describe("backlog_orders", "Orders accepted and not yet in MySQL.")
	backlogAge      = describe("backlog_age_seconds", "Age of the oldest in a sample of those orders.")
	paymentsWaiting = describe("payments_waiting", "Payments that are owed back or match no order.", "status")
	moneyOwed       = describe("money_owed", "What is owed back, in minor units.", "currency")
	parkedMessages  = describe("parked_messages", "Messages in the parked queue.")
	settingsDiffer  = describe("worker_settings_differ", "Settings on which the workers do not agree.")

	expiryOverdue = describe("expiry_overdue_seconds",
		"How long the oldest order that should have expired has been due.")
	eventsUndelivered = describe("events_undelivered",
		"Events for the shop that are over a minute late, were given up, or reached nobody.", "state")
)

type healthCollector struct{ read func() Health }

func (healthCollector) Describe(to chan<- *prometheus.Desc) {
	all := []*prometheus.Desc{
		serverUp, gatesClosed, backlogOrders, backlogAge, paymentsWaiting,
		moneyOwed, parkedMessages, settingsDiffer, expiryOverdue, eventsUndelivered,
	}
	for _, desc := range all {
		to <- desc
	}
}

// Collect leaves out the gauges that could not be read. A zero would make an outage look like a recovery.
func (c healthCollector) Collect(to chan<- prometheus.Metric) {
	health := c.read()
	report := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	report(serverUp, oneIf(health.MySQLUp), "mysql")
	report(serverUp, oneIf(health.RedisUp), "redis")
	report(serverUp, oneIf(health.RabbitMQUp), "rabbitmq")
	if health.MySQLUp {
		report(expiryOverdue, health.Overdue.Seconds())
		report(paymentsWaiting, float64(health.RefundsDue), "refund_due")
		report(paymentsWaiting, float64(health.Unmatched), "unmatched")
		report(eventsUndelivered, float64(health.EventsLate), "late")
		report(eventsUndelivered, float64(health.EventsFailed), "failed")
		report(eventsUndelivered, float64(health.EventsUnreceived), "unreceived")
		report(settingsDiffer, float64(len(health.SettingConflicts)))
		for currency, amount := range health.RefundAmounts {
			report(moneyOwed, float64(amount), currency)
		}
	}
	if health.MySQLUp && health.RedisUp {
		report(gatesClosed, float64(health.GatesClosed))
		report(backlogOrders, float64(health.Queued))
		report(backlogAge, health.BacklogAge.Seconds())
	}
	if health.RabbitMQUp {
		report(parkedMessages, float64(health.Parked))
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

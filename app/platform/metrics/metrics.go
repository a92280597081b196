// Package metrics declares every Prometheus metric. No label takes its value from a request.
package metrics

import (
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
)

const namespace = "seckill"

// Metrics are one process's measurements.
type Metrics struct {
	Registry *prometheus.Registry

	Requests    *prometheus.HistogramVec
	Attempts    *prometheus.CounterVec
	Joins       *prometheus.CounterVec
	LoginCodes  *prometheus.CounterVec
	Offers      prometheus.Counter
	Streams     prometheus.Gauge
	ServesAPI   prometheus.Gauge
	BatchSize   *prometheus.HistogramVec
	Recorded    prometheus.Counter
	OrderEvents *prometheus.CounterVec
	Backstops   *prometheus.CounterVec
	Jobs        *prometheus.CounterVec
	Rebuilds    prometheus.Counter
	Parked      prometheus.Counter
	Lateness    prometheus.Histogram

	panics prometheus.Counter
	log    *slog.Logger
	// stackLogs keeps a panic that repeats from flooding the log.
	stackLogs *rate.Sometimes
}

// The label values of Backstops. A backstop is a loop or a code path that acts only when a message or a call was lost.
const (
	BackstopDirectRecord = "direct_record"
	BackstopReplay       = "replay"
	BackstopSweep        = "sweep"
	BackstopRestock      = "restock"
	BackstopTerms        = "terms"
	BackstopAsk          = "ask_provider"
)

var allBackstops = []string{
	BackstopDirectRecord, BackstopReplay, BackstopSweep, BackstopRestock, BackstopTerms, BackstopAsk,
}

var (
	requestBuckets  = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 3}
	batchBuckets    = prometheus.ExponentialBuckets(1, 4, 6)
	latenessBuckets = []float64{.1, .25, .5, 1, 2.5, 5, 10, 30, 60}
)

// New registers the metrics in a registry of their own.
func New(log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	f := factory{promauto.With(registry)}
	m := &Metrics{
		Registry: registry,

		Requests: f.histogramVec("http_request_seconds", "Time to answer a request.",
			requestBuckets, "method", "route", "status"),
		BatchSize: f.histogramVec("batch_size", "Items in one batch.", batchBuckets, "stage"),
		Lateness: f.histogram("expiry_lateness_seconds", "Time from when an order fell due until it expired.",
			latenessBuckets),

		Streams:   f.gauge("streams", "Event streams that are open."),
		ServesAPI: f.gauge("serves_api", "1 if this process serves the API."),

		Attempts:    f.counterVec("attempts_total", "Purchase attempts.", "outcome"),
		Joins:       f.counterVec("joins_total", "Requests to join a line.", "outcome"),
		LoginCodes:  f.counterVec("login_codes_total", "Requests for a login code.", "outcome"),
		OrderEvents: f.counterVec("order_events_total", "Changes to recorded orders.", "type"),
		Backstops:   f.counterVec("backstop_total", "Orders or changes that a backstop had to handle.", "backstop"),
		Jobs: f.counterVec("errands_total", "Attempts to deliver an event, refund a payment or close a session.",
			"loop", "outcome"),

		Offers:   f.counter("offers_total", "Orders made for the first shoppers in lines."),
		Recorded: f.counter("orders_recorded_total", "Orders stored in MySQL."),
		Rebuilds: f.counter("gate_rebuilds_total", "Gates rebuilt from MySQL, not counting first loads."),
		Parked:   f.counter("messages_parked_total", "Messages moved to the parked queue."),
		panics:   f.counter("panics_total", "Panics that failed a request, a batch or a pass of a loop."),

		log:       log,
		stackLogs: &rate.Sometimes{First: 10, Interval: time.Second},
	}
	// Each backstop starts at zero, because an alert cannot see the first rise of a series that was absent.
	for _, backstop := range allBackstops {
		m.Backstops.WithLabelValues(backstop)
	}
	return m
}

// Batches returns a batch.Around that measures a stage's batches, and turns a panic into that batch's error.
func (m *Metrics) Batches(stage string) func(size int, run func() error) error {
	sizes := m.BatchSize.WithLabelValues(stage)
	return func(size int, run func() error) error {
		sizes.Observe(float64(size))
		return m.Recover(stage, run)
	}
}

// CountBackstop counts work that a backstop did.
func (m *Metrics) CountBackstop(name string, count int) {
	m.Backstops.WithLabelValues(name).Add(float64(count))
}

// CountJob counts one attempt at a job that calls the shop or a payment provider.
func (m *Metrics) CountJob(loop string, done bool) {
	outcome := "failed"
	if done {
		outcome = "done"
	}
	m.Jobs.WithLabelValues(loop, outcome).Inc()
}

// Package deployments tests that the deployment files match the program's settings and metrics.
package deployments

import (
	"log/slog"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"seckill/app/platform/metrics"
)

// anyValue stands for the values of a label that the metrics package leaves to its callers.
const anyValue = "*"

// labels maps the name of each label of a series to its known values.
type labels map[string][]string

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// decode parses a YAML or JSON file.
func decode[T any](t *testing.T, path string) (value T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(read(t, path)), &value))
	return value
}

// captures returns the first group of each match of the pattern.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// addSeries gives a metric vector one series, because a registry leaves out empty vectors.
// A vector does not say how many labels it has, so this adds label values until they are accepted.
func addSeries[T any](withLabelValues func(...string) (T, error)) {
	var values []string
	for {
		values = append(values, anyValue)
		if _, err := withLabelValues(values...); err == nil {
			return
		}
	}
}

// scrapedSeries returns every series that Prometheus would hold after scraping the real registry.
func scrapedSeries(t *testing.T) map[string]labels {
	t.Helper()
	m := metrics.New(slog.Default())
	m.ReportHealth(func() metrics.Health {
		return metrics.Health{
			MySQLUp: true, RedisUp: true, RabbitMQUp: true,
			RefundAmounts: map[string]int64{anyValue: 1},
		}
	})
	for declared, field := range reflect.ValueOf(*m).Fields() {
		if !declared.IsExported() {
			continue
		}
		switch vector := field.Interface().(type) {
		case *prometheus.CounterVec:
			addSeries(vector.GetMetricWithLabelValues)
		case *prometheus.HistogramVec:
			addSeries(vector.GetMetricWithLabelValues)
		}
	}
	families, err := m.Registry.Gather()
	require.NoError(t, err)

	series := map[string]labels{}
	add := func(name string, label, value string) {
		if series[name] == nil {
			series[name] = labels{"job": {"seckill"}, "instance": {anyValue}}
		}
		series[name][label] = append(series[name][label], value)
	}
	add("up", "instance", anyValue)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			base := family.GetName()
			names := []string{base}
			if metric.GetHistogram() != nil {
				names = []string{base + "_count", base + "_sum", base + "_bucket"}
				add(base+"_bucket", "le", anyValue)
			}
			for _, name := range names {
				add(name, "instance", anyValue)
				for _, pair := range metric.GetLabel() {
					add(name, pair.GetName(), pair.GetValue())
				}
			}
		}
	}
	return series
}

// These patterns pick a PromQL query apart.
var (
	grouping = regexp.MustCompile(`\b(?:by|without|on|ignoring) \(([^)]*)\)`)
	// A token is a function, a keyword, a number, a duration or a series selector.
	token    = regexp.MustCompile(`\[[^\]]*\]|\d[\w.]*|([a-zA-Z_]\w*)\s*(\(|\{[^}]*\})?`)
	matcher  = regexp.MustCompile(`(\w+)(=|!=|=~|!~)"([^"]*)"`)
	keywords = []string{"and", "or", "unless", "offset"}
)

// checkQuery asserts that a query uses only real metrics, labels and label values, and that its result
// keeps the labels that a legend or a summary shows. It leaves the query's syntax to promtool.
func checkQuery(t *testing.T, series map[string]labels, query string, shown []string) {
	t.Helper()
	var grouped []string
	for _, match := range grouping.FindAllStringSubmatch(query, -1) {
		grouped = append(grouped, captures(`(\w+)`, match[1])...)
	}
	if strings.HasPrefix(query, "sum") || strings.HasPrefix(query, "max") || strings.HasPrefix(query, "min") {
		assert.Subset(t, grouped, shown, "%s drops a label that is shown", query)
	}
	selectors := 0
	for _, match := range token.FindAllStringSubmatch(grouping.ReplaceAllString(query, ""), -1) {
		name, rest := match[1], match[2]
		if name == "" || rest == "(" || slices.Contains(keywords, name) {
			continue
		}
		selectors++
		known, exists := series[name]
		if !assert.True(t, exists, "%s: there is no metric %s", query, name) {
			continue
		}
		for _, label := range slices.Concat(grouped, shown) {
			assert.Contains(t, known, label, query)
		}
		for _, m := range matcher.FindAllStringSubmatch(rest, -1) {
			label, operator, value := m[1], m[2], m[3]
			if !assert.Contains(t, known, label, query) {
				continue
			}
			if operator == "=" && !slices.Contains(known[label], anyValue) {
				assert.Contains(t, known[label], value, query)
			}
		}
	}
	assert.Positive(t, selectors, query)
}

func TestDashboardQueriesRealMetrics(t *testing.T) {
	dashboard := decode[struct {
		Panels []struct {
			Type, Title string
			Targets     []struct {
				Expr   string
				Legend string `yaml:"legendFormat"`
			}
		}
	}](t, "monitoring/dashboard.json")
	require.NotEmpty(t, dashboard.Panels)
	series := scrapedSeries(t)
	for _, panel := range dashboard.Panels {
		assert.Equal(t, panel.Type == "row", len(panel.Targets) == 0, panel.Title)
		for _, target := range panel.Targets {
			checkQuery(t, series, target.Expr, captures(`\{\{(\w+)\}\}`, target.Legend))
		}
	}
}

func TestAlertsQueryRealMetricsAndHaveTestsAndRunbookEntries(t *testing.T) {
	file := decode[struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary, Runbook string }
			}
		}
	}](t, "monitoring/alerts.yml")
	series := scrapedSeries(t)
	tested := captures(`(?m)- alertname: (\w+)$`, read(t, "monitoring/alerts_test.yml"))
	var names []string
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			names = append(names, rule.Alert)
			checkQuery(t, series, rule.Expr, captures(`\$labels\.(\w+)`, rule.Annotations.Summary))
			assert.Equal(t, "docs/guides/runbook.md#"+strings.ToLower(rule.Alert), rule.Annotations.Runbook)
			assert.Contains(t, tested, rule.Alert)
		}
	}
	require.NotEmpty(t, names)
	assert.ElementsMatch(t, names, captures(`(?m)^## (.*)$`, read(t, "../docs/guides/runbook.md")))
}

func TestManualNamesEveryMetric(t *testing.T) {
	manual := captures("`(\\w+)`", read(t, "../docs/reference/monitoring.md"))
	histogramPart := regexp.MustCompile(`_(count|sum|bucket)$`)
	for name := range scrapedSeries(t) {
		if short, ours := strings.CutPrefix(name, "seckill_"); ours {
			assert.Contains(t, manual, histogramPart.ReplaceAllString(short, ""))
		}
	}
}

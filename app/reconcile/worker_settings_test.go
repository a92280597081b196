package reconcile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/ledger"
)

func TestSettingConflicts(t *testing.T) {
	worker := func(name string, running bool, url, secret ledger.Digest) ledger.Worker {
		settings := ledger.WorkerSettings{EventsURL: url, SigningSecret: secret}
		return ledger.Worker{Name: name, Running: running, WorkerSettings: settings}
	}
	for name, workers := range map[string][]ledger.Worker{
		"none runs":  {worker("a", false, "u", "s")},
		"they agree": {worker("a", true, "u", "s"), worker("b", true, "u", "s")},
		"the change is through": {
			worker("a", true, "new", "new"), worker("b", false, "old", "old"), worker("c", false, "", ""),
		},
		"the secret is unused": {worker("a", true, "", "s"), worker("b", true, "", "")},
	} {
		assert.Empty(t, settingConflicts(workers), name)
	}

	many := worker("b", true, "u", "s")
	assert.Equal(t, []string{
		"SECKILL_EVENTS_URL differs between workers: not set on a; one value on b, b, b and 1 more.",
		"SECKILL_SIGNING_SECRET differs between workers: one value on b, b, b; one value on b.",
	}, settingConflicts([]ledger.Worker{worker("a", true, "", ""), many, many, many, worker("b", true, "u", "t")}))
}

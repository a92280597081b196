package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckill/app/ledger"
	"seckill/app/platform/random"
	"seckill/app/worker"
)

// maxNamedWorkers keeps a sentence about many workers short.
const maxNamedWorkers = 3

// SendHeartbeats is the loop that tells the other processes that this worker is running, and with which settings.
func (m *Monitor) SendHeartbeats(ctx context.Context, name string, settings ledger.WorkerSettings) {
	self := &ledger.Worker{ID: random.Text(m.env.Random), Name: name, WorkerSettings: settings}
	worker.Every(ctx, m.env, "heartbeat", ledger.HeartbeatInterval, func(ctx context.Context) error {
		ctx, cancel := m.env.WithTimeout(ctx, worker.QueryTimeout)
		defer cancel()
		return m.ledger.Heartbeat(ctx, self)
	})
}

// settingConflicts has a sentence for each setting on which the workers disagree.
func settingConflicts(workers []ledger.Worker) []string {
	// Only a worker that posts events uses the signing secret.
	posting := slices.DeleteFunc(slices.Clone(workers), func(w ledger.Worker) bool { return w.EventsURL == "" })
	sentences := []string{
		conflict("SECKILL_EVENTS_URL", workers, func(w *ledger.Worker) ledger.Digest { return w.EventsURL }),
		conflict("SECKILL_SIGNING_SECRET", posting, func(w *ledger.Worker) ledger.Digest { return w.SigningSecret }),
		conflict("SECKILL_STRIPE_KEY", workers, func(w *ledger.Worker) ledger.Digest { return w.StripeMode }),
	}
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

// conflict describes running workers that disagree on a setting, or that all lack one that a stopped worker had.
// Otherwise it returns the empty string.
func conflict(setting string, workers []ledger.Worker, valueOf func(*ledger.Worker) ledger.Digest) string {
	runningByValue := map[ledger.Digest][]string{}
	var stoppedWithIt []string
	for _, w := range workers {
		value := valueOf(&w)
		if w.Running {
			runningByValue[value] = append(runningByValue[value], w.Name)
		} else if value != "" {
			stoppedWithIt = append(stoppedWithIt, w.Name)
		}
	}

	switch {
	case len(runningByValue) > 1:
		var groups []string
		for _, value := range slices.Sorted(maps.Keys(runningByValue)) {
			state := "one value"
			if value == "" {
				state = "not set"
			}
			groups = append(groups, state+" on "+someNames(runningByValue[value]))
		}
		return fmt.Sprintf("%s differs between workers: %s.", setting, strings.Join(groups, "; "))
	case len(runningByValue[""]) > 0 && len(stoppedWithIt) > 0:
		return fmt.Sprintf("No running worker has %s, which %s had. The work that needs it waits for a day.",
			setting, someNames(stoppedWithIt))
	default:
		return ""
	}
}

func someNames(names []string) string {
	if more := len(names) - maxNamedWorkers; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedWorkers], ", "), more)
	}
	return strings.Join(names, ", ")
}

//go:build chaos

package chaos

import (
	"context"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

// processFaults combines each signal with each role, at rest and during a repair, a rebuild or a migration.
func processFaults() (all []fault) {
	for _, how := range []struct {
		verb   string
		signal syscall.Signal
		traits trait
		outage time.Duration
	}{
		{"killed", syscall.SIGKILL, 0, time.Second},
		{"frozen", syscall.SIGSTOP, stalls, longerThanLeases},
		{"terminated", syscall.SIGTERM, 0, time.Second},
	} {
		add := func(name string, target target, traits trait, inject func(injector, syscall.Signal, time.Duration)) {
			all = append(all, fault{
				name: strings.Replace(name, "%", how.verb, 1), target: target, traits: how.traits | traits,
				fullOutage: how.outage,
				inject:     func(s injector, outage time.Duration) { inject(s, how.signal, outage) },
			})
		}
		add("API %", onAPI, 0, func(s injector, signal syscall.Signal, outage time.Duration) {
			s.signal(s.apis[0], signal, outage, func() {})
		})
		add("Worker %", onWorkers, 0, func(s injector, signal syscall.Signal, outage time.Duration) {
			s.signal(s.workers[0], signal, outage, func() {})
		})
		add("API % in a repair", onAPI, 0, injector.interruptRepair)
		add("Worker % in a rebuild", onWorkers|onRedis, losesRedisWrites, injector.interruptRebuild)
		add("API % in a migration", onAPI|onWorkers|onMySQL, 0, injector.interruptMigration)
	}
	return all
}

// markDown excuses a process from responding, until the returned function is called.
func (s injector) markDown(n *harness.Node) (markUp func()) {
	from := time.Now()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.downtimes = append(s.downtimes, downtime{n, span{from, time.Now()}})
	}
}

// signal kills, stops or freezes a process for the outage, and brings it back.
func (s injector) signal(n *harness.Node, signal syscall.Signal, outage time.Duration, meanwhile func()) {
	checkAliveAndSmall(s.t, n)
	markUp := s.markDown(n)
	defer markUp()
	began := time.Now()
	switch signal {
	case syscall.SIGKILL:
		n.Process.Kill()
	case syscall.SIGTERM:
		assert.True(s.t, n.Process.Stop(), "the exit was not clean")
		assert.Less(s.t, time.Since(began), maxDrain)
	default:
		n.Process.Signal(signal)
	}
	meanwhile()
	time.Sleep(outage - time.Since(began))
	if signal == syscall.SIGSTOP {
		n.Process.Signal(syscall.SIGCONT)
	} else {
		require.NoError(s.t, n.Process.Launch())
	}
	require.NoError(s.t, n.Process.AwaitReady(s.t.Context()))
}

// withoutWorkers kills both workers for a while. It waits for any rebuild first, or nothing would be sold meanwhile.
func (s injector) withoutWorkers(meanwhile func()) {
	s.Audit(s.hot)
	s.Audit(s.ample)
	s.signal(s.workers[0], syscall.SIGKILL, 0, func() { s.signal(s.workers[1], syscall.SIGKILL, 0, meanwhile) })
}

func (s injector) awaitRebuilding() {
	harness.Eventually(s.t, "a rebuild has closed the gate", func() bool {
		return s.Redis.HExists(s.t.Context(), s.keyPrefix+":{"+s.ample+"}:state", "loading_on").Val()
	})
}

func (s injector) interruptRepair(signal syscall.Signal, outage time.Duration) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	url := s.apis[0].URL + "/v1/admin/sales/" + s.ample + "/repair"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	require.NoError(s.t, err)
	request.Header = harness.Bearer(s.Config.AdminKey)
	go func() {
		// The request is repeated, because another fault may make it fail.
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			if response, err := harness.HTTPClient.Do(request); err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	s.awaitRebuilding()
	cancel()
	s.signal(s.apis[0], signal, outage, func() {})
}

// interruptRebuild leaves one worker to begin the rebuild, and the other to finish it.
func (s injector) interruptRebuild(signal syscall.Signal, outage time.Duration) {
	require.True(s.t, s.workers[1].Process.Stop())
	s.flushRedis(0)
	s.awaitRebuilding()
	s.signal(s.workers[0], signal, outage, func() {
		require.NoError(s.t, s.workers[1].Process.Start(s.t.Context()))
		if started := time.Now(); s.singleFault && signal == syscall.SIGSTOP {
			harness.Eventually(s.t, "the other has taken over", func() bool {
				_, resumed := s.resumedAfter(started)
				return resumed
			})
		}
	})
}

// interruptMigration makes the last migration pending again, and signals the process that holds the lock to apply it.
// Another process must then be able to start.
func (s injector) interruptMigration(signal syscall.Signal, outage time.Duration) {
	victim, other := s.apis[0], s.workers[0]
	markUp := s.markDown(victim)
	defer markUp()
	victim.Process.Kill()
	s.Exec("DELETE FROM goose_db_version ORDER BY version_id DESC LIMIT 1")

	release := make(chan struct{})
	// A migration's file is sent whole.
	s.proxies.MySQL.Apply(&harness.Rule{On: "-- +goose Up", Times: 1, HoldReply: release})
	defer s.proxies.MySQL.Restore()
	before := s.proxies.MySQL.MatchCount()
	require.NoError(s.t, victim.Process.Launch())
	harness.Eventually(s.t, "it is in the migration", func() bool { return s.proxies.MySQL.MatchCount() > before })
	s.signal(victim, signal, outage, func() {
		close(release)
		s.signal(other, syscall.SIGTERM, 0, func() {})
	})
}

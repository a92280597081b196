package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"seckill/app/dev/crowd"
	"seckill/app/dev/servers"
)

// maxRecording bounds the wait for the last row, so that a lost order ends the run.
const maxRecording = 3 * time.Minute

// A result is one run's figures. Only 202 and 409 sold_out count as answers.
type result struct {
	accepted, recorded, answered float64 // a second
	p99                          time.Duration
	peakBytes                    int64
	// cpu is each part's microseconds for one request, from the first request to the last row.
	cpu [len(cpuParts)]float64
}

func (b *bench) measure(ctx context.Context, scenario string, s subject, shoppers, stock int) (r result, err error) {
	err = b.withTrial(ctx, s, shoppers, stock, func(t *trial) error {
		if _, profiles := s.(*product); profiles {
			b.profile(t)
		}
		cpuBefore := b.cpuTimes(t)
		tally, err := crowd.Send(ctx, t.target, b.Connections, t.requests)
		if err != nil {
			return err
		}
		answeredAt, counts := time.Now(), tally.Counts()
		accepted := counts["202"]
		if err := awaitRows(ctx, t.db, s.soldQuery(t), accepted); err != nil {
			return err
		}
		recording := tally.Elapsed + time.Since(answeredAt)
		cpuAfter := b.cpuTimes(t)
		if err := errors.Join(checkRows(ctx, t.db, accepted, stock), s.audit(ctx, t)); err != nil {
			return fmt.Errorf("%s: %w", s.name(), err)
		}

		r = result{
			accepted: float64(accepted) / tally.Elapsed.Seconds(),
			recorded: float64(accepted) / recording.Seconds(),
			answered: float64(accepted+counts["409 sold_out"]) / tally.Elapsed.Seconds(),
			p99:      tally.Percentile(99), peakBytes: t.process.PeakMemory(),
		}
		for i := range r.cpu {
			r.cpu[i] = 1000 * millis(cpuAfter[i]-cpuBefore[i]) / float64(shoppers)
		}
		fmt.Printf("%-12s %-9s %6.0f answers/s %6.0f rows/s  p99 %5.1f ms  %4d MB  µs %4.1f  checked  [%s]\n",
			scenario, s.name(), r.answered, r.recorded, millis(r.p99), r.peakBytes/1e6, r.cpu, tally)
		return nil
	})
	return r, err
}

var cpuParts = [...]string{"service", "Redis", "RabbitMQ", "MySQL", "load driver"}

func (b *bench) cpuTimes(t *trial) [len(cpuParts)]time.Duration {
	return [...]time.Duration{t.process.CPUTime(), b.stack.Redis.CPUTime(), b.stack.RabbitMQ.CPUTime(), b.stack.MySQL.CPUTime(), servers.CPUTimeOf(os.Getpid())}
}

func awaitRows(ctx context.Context, db *sql.DB, soldQuery string, accepted int) error {
	ctx, cancel := context.WithTimeout(ctx, maxRecording)
	defer cancel()
	for began := time.Now(); ; {
		var sold int
		if err := db.QueryRowContext(ctx, soldQuery).Scan(&sold); err != nil || sold >= accepted {
			return err
		}
		// Often at first, for precision; then seldom, so as not to slow a long recording.
		time.Sleep(min(5*time.Millisecond+time.Since(began)/20, 100*time.Millisecond))
	}
}

func checkRows(ctx context.Context, db *sql.DB, accepted, stock int) error {
	var rows int
	err := db.QueryRowContext(ctx, "SELECT COUNT(*) FROM orders").Scan(&rows)
	if err == nil && (rows != accepted || rows > stock) {
		err = fmt.Errorf("%d orders were accepted for %d units, and MySQL has %d", accepted, stock, rows)
	}
	return err
}

func (b *bench) profile(t *trial) {
	if b.Profile != "" {
		go saveProfile(t.opsListen, filepath.Join(b.Profile, t.Name+".pprof"))
	}
}

func saveProfile(opsAddr, path string) {
	response, err := http.Get("http://" + opsAddr + "/debug/pprof/profile?seconds=2")
	if err == nil {
		defer response.Body.Close()
		var profile []byte
		if profile, err = io.ReadAll(response.Body); err == nil {
			err = os.WriteFile(path, profile, 0o600)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "no profile; was the run shorter than two seconds?", err)
	}
}

func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}

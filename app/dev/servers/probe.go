package servers

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// AwaitReady waits until the probe passes.
func (p *Process) AwaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := p.Probe(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.Exited():
			return fmt.Errorf("%s exited while starting; the end of %s:\n%s", p.Name, p.LogFile, p.LogTail())
		case <-ctx.Done():
			return fmt.Errorf("%s did not come up (see %s): %w", p.Name, p.LogFile, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// ProbeHTTP passes once a URL responds with 200.
func ProbeHTTP(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s responded with %s", url, response.Status)
		}
		return nil
	}
}

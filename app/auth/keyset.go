package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"seckill/app/platform/clock"
	"seckill/app/platform/readcache"
)

const (
	refreshInterval = time.Minute
	// minOnDemandInterval keeps a flood of bad tokens from reaching the provider.
	minOnDemandInterval = 3 * time.Second
	maxAbsentKeyIDs     = 100
)

var errTooSoon = errors.New("the keys were fetched a moment ago")

// A keySet is the latest copy of a provider's JWKS. The copy stays in use while the provider is down.
type keySet struct {
	url string
	log *slog.Logger
	// current is nil until the first fetch succeeds.
	current atomic.Pointer[keyList]
	// absentIDs are the key ids that the provider is known not to have.
	absentIDs readcache.Store[string, struct{}]

	// fetches runs one fetch at a time, and so guards the two fields below it.
	fetches      singleflight.Group
	lastOnDemand time.Time
	lastErr      error
}

type keyList []*publicKey

// first returns the first key that matches, or nil. The list may be nil.
func (l *keyList) first(matches func(*publicKey) bool) *publicKey {
	if l == nil {
		return nil
	}
	if i := slices.IndexFunc(*l, matches); i >= 0 {
		return (*l)[i]
	}
	return nil
}

func newKeySet(url string, log *slog.Logger) *keySet {
	absentIDs := otter.Must(&otter.Options[string, struct{}]{MaximumSize: maxAbsentKeyIDs})
	return &keySet{url: url, log: log, absentIDs: absentIDs}
}

func (s *keySet) refreshPeriodically(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.startFetch(s.refresh):
		}
		if err := clock.System.Sleep(ctx, refreshInterval); err != nil {
			return
		}
	}
}

// startFetch runs fetch in the background, or joins the fetch that is running already.
func (s *keySet) startFetch(fetch func() error) <-chan singleflight.Result {
	return s.fetches.DoChan("", func() (any, error) { return nil, fetch() })
}

// find returns the key that matches. If none does, it fetches the keys again, because the provider
// may have just rotated them.
func (s *keySet) find(ctx context.Context, keyID string, matches func(*publicKey) bool) (*publicKey, error) {
	tried := s.current.Load()
	if key := tried.first(matches); key != nil {
		return key, nil
	}
	var err error
	select {
	case <-ctx.Done():
		return nil, errNoKeys
	case fetched := <-s.startFetch(s.refreshOnDemand):
		err = fetched.Err
	}
	// A key with a new id may have been published since the last fetch. Its tokens get 503 and not
	// 401, which would sign their shoppers out.
	if err != nil && (!errors.Is(err, errTooSoon) || s.isNewID(keyID)) {
		return nil, fmt.Errorf("%w: %w", errNoKeys, err)
	}
	if keys := s.current.Load(); keys != tried {
		if key := keys.first(matches); key != nil {
			return key, nil
		}
	}
	s.absentIDs.Set(keyID, struct{}{})
	return nil, errSignature
}

// isNewID reports whether a key id is neither listed nor known to be absent.
func (s *keySet) isNewID(keyID string) bool {
	_, absent := s.absentIDs.GetIfPresent(keyID)
	if keyID == "" || absent {
		return false
	}
	return s.current.Load().first(func(key *publicKey) bool { return key.id == keyID }) == nil
}

func (s *keySet) refreshOnDemand() error {
	if time.Since(s.lastOnDemand) < minOnDemandInterval {
		return cmp.Or(s.lastErr, errTooSoon)
	}
	err := s.refresh()
	s.lastOnDemand = time.Now()
	return err
}

func (s *keySet) refresh() error {
	keys, err := fetchKeys(s.url)
	if err != nil && s.lastErr == nil {
		s.log.Warn("cannot read the identity provider's keys; any that are known stay in use", "error", err)
	}
	s.lastErr = err
	if err != nil {
		return err
	}
	previous := s.current.Load()
	if len(keys) == 0 && (previous == nil || len(*previous) > 0) {
		s.log.Warn("the identity provider lists no RS256 or ES256 signing key, so all its tokens are refused")
	}
	if previous != nil {
		s.carryOver(*previous, keys)
	}
	s.current.Store(&keys)
	return nil
}

// carryOver puts each previous key that is still listed into the new list, because cached tokens
// point to it. It marks the other previous keys as withdrawn.
func (s *keySet) carryOver(previous, keys keyList) {
	for _, old := range previous {
		if i := slices.IndexFunc(keys, old.equal); i >= 0 {
			keys[i] = old
			continue
		}
		old.withdrawn.Store(true)
		s.absentIDs.Set(old.id, struct{}{})
	}
}

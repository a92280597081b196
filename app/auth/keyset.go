package auth

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"seckill/app/pause"
	"seckill/app/sale"
)

const (
	refetchEvery = time.Minute
	// minRefetchGap keeps a flood of bad tokens from reaching the provider.
	minRefetchGap  = 3 * time.Second
	fetchTimeout   = 5 * time.Second
	maxKeySetBytes = 1 << 20
	minRSABits     = 2048
)

var (
	errNoKeys  = sale.Refuse(sale.CodeUnavailable, "the identity provider's keys cannot be read just now")
	errTooSoon = errors.New("they were read a moment ago")
)

type publicKey struct {
	id, algorithm string
	public        interface{ Equal(crypto.PublicKey) bool }
	// withdrawn is set once the provider no longer lists it.
	withdrawn atomic.Bool
}

// A keySet is a provider's JWKS as last read. While it cannot be read, that copy stands.
type keySet struct {
	url     string
	log     *slog.Logger
	current atomic.Pointer[[]*publicKey]

	fetches singleflight.Group
	// absent holds the names of keys that the provider is known not to have.
	absent *otter.Cache[string, struct{}]
	// askedAt is when a token last made us look, and failure why the last fetch failed.
	askedAt time.Time
	failure error
}

func (s *keySet) follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.fetches.DoChan("", s.refresh):
		}
		if pause.For(ctx, refetchEvery) != nil {
			return
		}
	}
}

// find returns the key that fits. If none does it looks for new ones, since the provider may have just rotated.
func (s *keySet) find(ctx context.Context, keyID string, fits func(*publicKey) bool) (*publicKey, error) {
	tried := s.current.Load()
	if key := pick(tried, fits); key != nil {
		return key, nil
	}
	select {
	case <-ctx.Done():
		return nil, errNoKeys
	case fetched := <-s.fetches.DoChan("", s.refreshUnlessRecent):
		// A key of a new name may have come since the last look, and a 401 would sign its shopper out.
		_, isAbsent := s.absent.GetIfPresent(keyID)
		isNew := keyID != "" && !isAbsent && pick(s.current.Load(), func(k *publicKey) bool { return k.id == keyID }) == nil
		if fetched.Err != nil && (isNew || !errors.Is(fetched.Err, errTooSoon)) {
			return nil, fmt.Errorf("%w: %w", errNoKeys, fetched.Err)
		}
	}
	if keys := s.current.Load(); keys != tried {
		if key := pick(keys, fits); key != nil {
			return key, nil
		}
	}
	s.absent.Set(keyID, struct{}{})
	return nil, errSignature
}

func pick(keys *[]*publicKey, fits func(*publicKey) bool) *publicKey {
	if keys != nil {
		if i := slices.IndexFunc(*keys, fits); i >= 0 {
			return (*keys)[i]
		}
	}
	return nil
}

// The fetches take turns, which is all the guard that askedAt and failure need.
func (s *keySet) refreshUnlessRecent() (any, error) {
	if time.Since(s.askedAt) < minRefetchGap {
		return nil, cmp.Or(s.failure, errTooSoon)
	}
	defer func() { s.askedAt = time.Now() }()
	return s.refresh()
}

func (s *keySet) refresh() (any, error) {
	keys, err := fetchKeys(s.url)
	if err != nil && s.failure == nil {
		s.log.Warn("cannot read the identity provider's keys; any that are known stay in use", "error", err)
	}
	if s.failure = err; err != nil {
		return nil, err
	}
	if before := s.current.Load(); len(keys) == 0 && (before == nil || len(*before) > 0) {
		s.log.Warn("the identity provider lists no RS256 or ES256 signing key, so none of its tokens will hold")
	}
	// A key that stays keeps its identity, and with that the tokens remembered under it.
	if before := s.current.Load(); before != nil {
		for _, old := range *before {
			if i := slices.IndexFunc(keys, func(k *publicKey) bool { return k.id == old.id && k.public.Equal(old.public) }); i >= 0 {
				keys[i] = old
			} else {
				old.withdrawn.Store(true)
				s.absent.Set(old.id, struct{}{})
			}
		}
	}
	s.current.Store(&keys)
	return nil, nil
}

// fetchKeys follows no redirect, which could lead away from TLS.
func fetchKeys(url string) (keys []*publicKey, err error) {
	client := http.Client{Timeout: fetchTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %d", response.StatusCode)
	}
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxKeySetBytes), &set); err != nil {
		return nil, err
	}
	if set.Keys == nil {
		return nil, errors.New(`its answer has no "keys"`)
	}
	for _, text := range set.Keys {
		if key := usableKey(text); key != nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// usableKey returns nil for a key of another kind or purpose, which a set may well hold.
func usableKey(text []byte) *publicKey {
	var jwk jose.JSONWebKey
	if jwk.UnmarshalJSON(text) != nil || jwk.Use != "" && jwk.Use != "sig" {
		return nil
	}
	key := &publicKey{id: jwk.KeyID}
	if public, ok := jwk.Key.(*rsa.PublicKey); ok && public.N.BitLen() >= minRSABits {
		key.algorithm, key.public = "RS256", public
	} else if public, ok := jwk.Key.(*ecdsa.PublicKey); ok && public.Curve == elliptic.P256() {
		key.algorithm, key.public = "ES256", public
	}
	if key.public == nil || jwk.Algorithm != "" && jwk.Algorithm != key.algorithm {
		return nil
	}
	return key
}

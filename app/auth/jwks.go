package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	fetchTimeout = 5 * time.Second
	maxJWKSBytes = 1 << 20
	minRSABits   = 2048
)

type publicKey struct {
	id, algorithm string
	public        interface{ Equal(crypto.PublicKey) bool }
	// withdrawn is set once the provider no longer lists the key.
	withdrawn atomic.Bool
}

func (k *publicKey) equal(other *publicKey) bool {
	return k.id == other.id && k.public.Equal(other.public)
}

// jwksClient follows no redirect, because a redirect could lead away from TLS.
var jwksClient = &http.Client{
	Timeout:       fetchTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func fetchKeys(url string) (keyList, error) {
	response, err := jwksClient.Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the response has status %d", response.StatusCode)
	}
	var jwks struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxJWKSBytes), &jwks); err != nil {
		return nil, err
	}
	if jwks.Keys == nil {
		return nil, errors.New(`the response has no "keys"`)
	}
	var keys keyList
	for _, text := range jwks.Keys {
		if key, usable := parseKey(text); usable {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// parseKey reports no error, because a JWKS may well hold keys of other types or for other uses.
func parseKey(text []byte) (key *publicKey, usable bool) {
	var jwk jose.JSONWebKey
	if err := jwk.UnmarshalJSON(text); err != nil {
		return nil, false
	}
	switch public := jwk.Key.(type) {
	case *rsa.PublicKey:
		key = &publicKey{id: jwk.KeyID, algorithm: "RS256", public: public}
		usable = public.N.BitLen() >= minRSABits
	case *ecdsa.PublicKey:
		key = &publicKey{id: jwk.KeyID, algorithm: "ES256", public: public}
		usable = public.Curve == elliptic.P256()
	default:
		return nil, false
	}
	forSigning := jwk.Use == "" || jwk.Use == "sig"
	forAlgorithm := jwk.Algorithm == "" || jwk.Algorithm == key.algorithm
	return key, usable && forSigning && forAlgorithm
}

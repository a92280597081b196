package auth

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json"

	"seckill/app/sale"
)

// A splitJWT is a token and its three segments, still in base64.
type splitJWT struct {
	whole                      string
	header, payload, signature string
	// signed is the header and the payload, with the dot between them.
	signed string
}

func splitToken(token string) (splitJWT, error) {
	header, rest, _ := strings.Cut(token, ".")
	payload, signature, complete := strings.Cut(rest, ".")
	if !complete {
		return splitJWT{}, errMalformed
	}
	signed := token[:len(header)+1+len(payload)]
	return splitJWT{whole: token, header: header, payload: payload, signature: signature, signed: signed}, nil
}

// A tokenHeader is the first segment of a JWT, which decides the keys that the token is checked with.
type tokenHeader struct {
	encoded   string
	algorithm string
	keyID     string
	source    sale.Source
}

func (v *Verifier) parseHeader(encoded string) (*tokenHeader, error) {
	if last := v.lastHeader.Load(); last != nil && last.encoded == encoded {
		return last, nil
	}
	var fields struct {
		Algorithm string   `json:"alg"`
		KeyID     string   `json:"kid"`
		Critical  []string `json:"crit"`
	}
	if _, err := decodeSegment(encoded, &fields); err != nil {
		return nil, errMalformed
	}
	header := &tokenHeader{encoded: encoded, algorithm: fields.Algorithm, keyID: fields.KeyID}
	switch {
	case fields.Critical != nil:
		return nil, errAlgorithm
	case v.provider != nil && (fields.Algorithm == "RS256" || fields.Algorithm == "ES256"):
		header.source = sale.SourceJWKS
	case fields.Algorithm != "HS256":
		return nil, errAlgorithm
	case fields.KeyID == testKeyID:
		header.source = sale.SourceTest
	default:
		header.source = sale.SourceJWT
	}
	v.lastHeader.Store(header)
	return header, nil
}

// decodeSegment reads a segment's JSON into a value, and also returns that JSON. It refuses invalid
// UTF-8, which encoding/json would replace with U+FFFD, so that two shoppers got the same id.
func decodeSegment[T any](segment string, into *T) ([]byte, error) {
	text, err := base64.RawURLEncoding.DecodeString(segment)
	if err != nil {
		return nil, err
	}
	return text, json.Unmarshal(text, into)
}

package api

import (
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"

	"seckill/app/ledger"
	"seckill/app/sale"
)

const maxIdempotencyKeyBytes = 255

func checkIdempotencyKey(key *string) error {
	if len(valueOf(key)) > maxIdempotencyKeyBytes {
		return sale.Invalid("Idempotency-Key", fmt.Sprintf("must be at most %d bytes long", maxIdempotencyKeyBytes))
	}
	return nil
}

// idempotencyOf encodes the request again for its digest, so that a repeat may differ in its spacing and in the
// order of its fields.
func idempotencyOf[Request any](key *string, request *Request) (ledger.Idempotency, error) {
	if err := checkIdempotencyKey(key); err != nil {
		return ledger.Idempotency{}, err
	}
	canonical, err := json.Marshal(request)
	if err != nil {
		return ledger.Idempotency{}, err
	}
	digest := sha256.Sum256(canonical)
	return ledger.Idempotency{Key: valueOf(key), Digest: digest[:]}, nil
}

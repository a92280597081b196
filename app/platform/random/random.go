// Package random has the sources of randomness that use cases are given: one for real use, and one for tests.
package random

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"math/rand/v2"
	"sync"
)

// Secure cannot be predicted, so it suits order ids, tickets and the seed of a draw. It is safe for concurrent use.
var Secure rand.Source = secure{}

type secure struct{}

func (secure) Uint64() uint64 {
	var bits [8]byte
	_, _ = cryptorand.Read(bits[:]) // crypto/rand never fails.
	return binary.LittleEndian.Uint64(bits[:])
}

// Text has the form of crypto/rand.Text, 26 characters of base32, but draws on the given source.
func Text(source rand.Source) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	var text [26]byte
	for i := range text {
		text[i] = alphabet[source.Uint64()%uint64(len(alphabet))]
	}
	return string(text[:])
}

// Seeded gives the same numbers for the same seed. It is safe for concurrent use.
func Seeded(seed uint64) rand.Source { return &seeded{source: rand.NewPCG(seed, 0)} }

type seeded struct {
	mu     sync.Mutex
	source rand.Source
}

func (s *seeded) Uint64() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.source.Uint64()
}

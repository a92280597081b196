package sale

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// fillRandom fills a slice whose length is a multiple of eight.
func fillRandom(bytes []byte, random rand.Source) {
	for word := range slices.Chunk(bytes, 8) {
		binary.BigEndian.PutUint64(word, random.Uint64())
	}
}

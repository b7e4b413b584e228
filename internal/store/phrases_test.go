package store_test

import (
	"hash/adler32"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
)

func TestThePhrasesAreThoseThatPackedStoredBodies(t *testing.T) {
	if sum := adler32.Checksum([]byte(store.Phrases)); sum != 0xb08973da {
		t.Errorf("the checksum is %#x: other phrases need a file of their own, and these must stay to be read with", sum)
	}
}

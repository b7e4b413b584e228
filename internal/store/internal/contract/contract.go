// Package contract holds the rules of ledger.Store that do not depend on the store, so that all
// stores refuse the same things in the same words.
package contract

import (
	"fmt"
	"unicode/utf8"

	"github.com/driftledger/driftledger/internal/store"
)

const longestKeyPart = 1000

// Format refuses a ledger that a later release wrote.
func Format(found int64) error {
	if found > store.Format {
		return fmt.Errorf("it has format %d, and this driftledger reads up to %d: upgrade driftledger", found, store.Format)
	}
	return nil
}

// Keys checks the arguments of Get.
func Keys(keys ...store.Key) error {
	for _, key := range keys {
		if !validPart(key.Partition) || !validPart(key.Sort) {
			return fmt.Errorf("key %.80q %.80q: each part must be 1 to %d bytes of UTF-8", key.Partition, key.Sort, longestKeyPart)
		}
	}
	return nil
}

func validPart(s string) bool { return s != "" && len(s) <= longestKeyPart && utf8.ValidString(s) }

// Query checks the argument of Query.
func Query(q store.Query) error {
	if q.Index >= store.IndexCount {
		return fmt.Errorf("there is no index %d", q.Index)
	}
	if !validPart(q.Partition) {
		return fmt.Errorf("partition %.80q must be 1 to %d bytes of UTF-8", q.Partition, longestKeyPart)
	}
	return nil
}

// Put checks the arguments of Put.
func Put(writes []store.Write) error {
	seen := make(map[store.Key]bool, len(writes))
	for i := range writes {
		w := &writes[i]
		if err := Keys(w.Key); err != nil {
			return err
		}
		if seen[w.Key] {
			return fmt.Errorf("item %q %q is written twice", w.Partition, w.Sort)
		}
		seen[w.Key] = true
		if w.Version < 1 && (!w.Delete || w.If != store.Always) {
			return fmt.Errorf("item %q %q has version %d: versions start at 1", w.Partition, w.Sort, w.Version)
		}
		if err := indexKeys(w.Indexed); err != nil {
			return fmt.Errorf("item %q %q: index %w", w.Partition, w.Sort, err)
		}
	}
	return nil
}

func indexKeys(keys store.IndexKeys) error {
	last := store.Primary
	for _, key := range keys {
		if key.Index <= last || key.Index >= store.IndexCount {
			return fmt.Errorf("%d is unknown or out of order", key.Index)
		}
		if err := Keys(key.Key); err != nil {
			return err
		}
		last = key.Index
	}
	return nil
}

// Commit checks the arguments of Commit.
func Commit(writes []store.Write) error {
	if len(writes) > store.MaxCommit {
		return fmt.Errorf("%d writes are more than the %d that one commit takes", len(writes), store.MaxCommit)
	}
	return Put(writes)
}

package store

import (
	"fmt"
	"unicode/utf8"
)

// Every store checks its arguments with these, so that all refuse the same things in the same words.

const longestKey = 1000

// CheckFormat refuses a ledger that a later release wrote.
func CheckFormat(found int64) error {
	if found > Format {
		return fmt.Errorf("it has format %d, and this driftledger reads up to %d: upgrade driftledger", found, Format)
	}
	return nil
}

// CheckKeys checks the arguments of Get.
func CheckKeys(keys ...Key) error {
	for _, key := range keys {
		if !validPart(key.Partition) || !validPart(key.Sort) {
			return fmt.Errorf("key %.80q %.80q: each part must be 1 to %d bytes of UTF-8", key.Partition, key.Sort, longestKey)
		}
	}
	return nil
}

func validPart(s string) bool { return s != "" && len(s) <= longestKey && utf8.ValidString(s) }

// CheckQuery checks the argument of Query.
func CheckQuery(q Query) error {
	if q.Index >= IndexCount {
		return fmt.Errorf("there is no index %d", q.Index)
	}
	if !validPart(q.Partition) {
		return fmt.Errorf("partition %.80q must be 1 to %d bytes of UTF-8", q.Partition, longestKey)
	}
	return nil
}

// CheckPut checks the arguments of Put.
func CheckPut(writes []Write) error {
	seen := make(map[Key]bool, len(writes))
	for i := range writes {
		w := &writes[i]
		if err := CheckKeys(w.Key); err != nil {
			return err
		}
		if seen[w.Key] {
			return fmt.Errorf("item %q %q is written twice", w.Partition, w.Sort)
		}
		seen[w.Key] = true
		if w.Version < 1 && (!w.Delete || w.If != Always) {
			return fmt.Errorf("item %q %q has version %d: versions start at 1", w.Partition, w.Sort, w.Version)
		}
		if err := indexKeys(w.Indexed); err != nil {
			return fmt.Errorf("item %q %q: index %w", w.Partition, w.Sort, err)
		}
	}
	return nil
}

func indexKeys(keys IndexKeys) error {
	last := Primary
	for _, key := range keys {
		if key.Index <= last || key.Index >= IndexCount {
			return fmt.Errorf("%d is unknown or out of order", key.Index)
		}
		if err := CheckKeys(key.Key); err != nil {
			return err
		}
		last = key.Index
	}
	return nil
}

// CheckCommit checks the arguments of Commit.
func CheckCommit(writes []Write) error {
	if len(writes) > MaxCommit {
		return fmt.Errorf("%d writes are more than the %d that one commit takes", len(writes), MaxCommit)
	}
	return CheckPut(writes)
}

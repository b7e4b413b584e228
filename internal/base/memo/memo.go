// Package memo remembers what was worked out from a name, such as a call's or a key's.
package memo

import (
	"strings"
	"sync"
)

// Names come from input, so a table bounds both how many it keeps and how long they are.
const (
	maxEntries = 1 << 13
	maxName    = 512 // bytes
)

// Table holds the answers of one pure function. Its zero value is ready, and it is safe for
// concurrent use. It starts afresh when full, so a flood of names that never recur costs the
// common ones only one more computation each.
type Table[V any] struct {
	mu     sync.RWMutex
	values map[string]V
}

// Get returns compute(name). The name may be a slice of a large text, which the table does not keep alive.
func (t *Table[V]) Get(name string, compute func(string) V) V {
	if len(name) > maxName {
		return compute(name)
	}
	t.mu.RLock()
	value, ok := t.values[name]
	t.mu.RUnlock()
	if !ok {
		name = strings.Clone(name)
		value = compute(name)
		t.keep(name, value)
	}
	return value
}

// GetPair is Get for a function of two names. A table is used with only one of the two.
func (t *Table[V]) GetPair(first, second string, compute func(first, second string) V) V {
	if len(first)+len(second) > maxName {
		return compute(first, second)
	}
	key := make([]byte, 0, 128)
	key = append(key, byte(len(first)>>8), byte(len(first)))
	key = append(append(key, first...), second...)
	t.mu.RLock()
	value, ok := t.values[string(key)]
	t.mu.RUnlock()
	if !ok {
		value = compute(strings.Clone(first), strings.Clone(second))
		t.keep(string(key), value)
	}
	return value
}

func (t *Table[V]) keep(key string, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil || len(t.values) >= maxEntries {
		t.values = map[string]V{}
	}
	t.values[key] = value
}

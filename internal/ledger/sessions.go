package ledger

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift/origin"
)

// longestDelay is how long a record can wait in a queue. A session is kept for that long after it
// expired by event time, or after it was stored if that is later, as when history is replayed.
const longestDelay = 14 * 24 * time.Hour

func sessionPartition(key string) string { return join("session", key) }

func sessionKey(key string) Key { return Key{sessionPartition(key), "session"} }

// Session finds a session by its access key.
func (l *Ledger) Session(ctx context.Context, key string) (origin.Session, bool, error) {
	found, err := get[origin.Session](ctx, l.store, sessionKey(key))
	return found.value, found.version > 0, err
}

// Sessions is Session for many access keys in one read. It leaves out those that have none.
func (l *Ledger) Sessions(ctx context.Context, accessKeys []string) (map[string]origin.Session, error) {
	keys := make([]Key, len(accessKeys))
	for i, key := range accessKeys {
		keys[i] = sessionKey(key)
	}
	found, err := getAll[origin.Session](ctx, l.store, keys)
	sessions := map[string]origin.Session{}
	for i, key := range keys {
		if found[key].version > 0 {
			sessions[accessKeys[i]] = found[key].value
		}
	}
	return sessions, err
}

// AddSession stores a session, or what it adds to the stored view of it.
func (l *Ledger) AddSession(ctx context.Context, s origin.Session) error {
	return Contend(ctx, func() error {
		old, err := get[origin.Session](ctx, l.store, sessionKey(s.Key))
		if err != nil {
			return err
		}
		merged := s
		if old.version > 0 {
			if merged = origin.MergeSessions(old.value, s); bytes.Equal(encode(merged), encode(old.value)) {
				return nil
			}
		}
		w := old.next(merged)
		w.Indexed.Set(Pending, Key{"session", join(stamp(slices.MaxFunc([]time.Time{merged.Expires, l.now()}, time.Time.Compare)), s.Key)})
		return l.putOne(ctx, w)
	})
}

// ForgetSessions removes the sessions that no record still to come can use, with their lists of
// waiting changes. A change keeps its own copy of those that it used.
func (l *Ledger) ForgetSessions(ctx context.Context) error {
	for session, err := range l.store.Query(ctx, Query{Index: Pending, Partition: "session", To: stamp(l.now().Add(-longestDelay))}) {
		if err != nil {
			return err
		}
		var writes []Write
		for item, err := range l.store.Query(ctx, Query{Partition: session.Partition}) {
			if err != nil {
				return err
			}
			writes = append(writes, remove(item.Key))
		}
		if _, err := l.store.Put(ctx, writes...); err != nil {
			return err
		}
	}
	return nil
}

// putOne makes a conditional write at half the price of a transaction.
func (l *Ledger) putOne(ctx context.Context, w Write) error {
	conflicts, err := l.store.Put(ctx, w)
	if err == nil && len(conflicts) > 0 {
		return ErrConflict
	}
	return err
}

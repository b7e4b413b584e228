package ledger

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/store"
)

// longestDelay is how long a record can wait in a queue. A session is kept for that long after it
// expired by event time, or after it was stored if that is later, as when history is replayed.
const longestDelay = 14 * 24 * time.Hour

func sessionPartition(key string) string { return store.Join("session", key) }

func sessionKey(key string) store.Key { return store.At(sessionPartition(key), "session") }

// Session finds a session by its access key.
func (l *Ledger) Session(ctx context.Context, key string) (origin.Session, bool, error) {
	found, err := store.Read[origin.Session](ctx, l.Store, sessionKey(key))
	return found.Value, found.Version > 0, err
}

// AddSession stores a session, or what it adds to the stored view of it.
func (l *Ledger) AddSession(ctx context.Context, s origin.Session) error {
	return store.Contend(ctx, func() error {
		old, err := store.Read[origin.Session](ctx, l.Store, sessionKey(s.Key))
		if err != nil {
			return err
		}
		merged := s
		if old.Version > 0 {
			merged = origin.MergeSessions(old.Value, s)
			if bytes.Equal(store.Encode(merged), store.Encode(old.Value)) {
				return nil
			}
		}
		w := old.Next(merged)
		w.Indexed.Set(store.Pending, store.At("session", store.Join(store.Stamp(slices.MaxFunc([]time.Time{merged.Expires, l.Now()}, time.Time.Compare)), s.Key)))
		return store.PutAll(ctx, l.Store, w)
	})
}

// ForgetSessions removes the sessions that no record still to come can use, with their lists of
// waiting changes. A change keeps its own copy of those that it used.
func (l *Ledger) ForgetSessions(ctx context.Context) error {
	for session, err := range l.Store.Query(ctx, store.Query{Index: store.Pending, Partition: "session", To: store.Stamp(l.Now().Add(-longestDelay))}) {
		if err != nil {
			return err
		}
		if err := store.Clear(ctx, l.Store, store.Query{Partition: session.Partition}); err != nil {
			return err
		}
	}
	return nil
}
